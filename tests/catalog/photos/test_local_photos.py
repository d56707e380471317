import pytest

from catalog.models import Offer, Photo
from catalog.photos.addresses import photo_addresses
from catalog.photos.files import open_photo
from catalog.photos.work import has_due_photos
from feeds.importing.offers import import_offers
from jobs.models import Event
from tests.support.web import picture


@pytest.fixture
def folder(db, tmp_path):
    (tmp_path / "feed/photos").mkdir(parents=True)
    (tmp_path / "feed/photos/a.png").write_bytes(picture("red"))
    return tmp_path / "feed"


def load(folder, links, **options):
    file = folder / "offers.csv"
    file.write_text(f"id,title,image_link,additional_image_link\nA,Bell,{links}\n")
    return import_offers(file, seller="shop", **options)


@pytest.mark.parametrize("link", ["photos/a.png", "./photos/a.png", "photos\\a.png"])
def test_photo_is_copied_and_a_second_import_changes_nothing(folder, link):
    load(folder, link)
    report = load(folder, link)
    (folder / "photos/a.png").unlink()

    offer = Offer.objects.get()
    assert (report.unchanged, offer.revision, has_due_photos()) == (1, 1, False)
    assert open_photo(offer.photo.sha256).size == (60, 40)


def test_other_picture_under_the_same_name_is_a_change(folder):
    load(folder, "photos/a.png")
    (folder / "photos/a.png").write_bytes(picture("blue", (30, 30)))

    report = load(folder, "photos/a.png")

    offer = Offer.objects.get()
    assert (report.updated, offer.revision, offer.photo.width) == (1, 2, 30)
    assert Event.objects.filter(topic="offers.stored").count() == 2


def test_dry_run_warns_of_a_broken_file_and_stores_nothing(folder, settings):
    report = load(folder, "photos/a.png,offers.csv", dry_run=True)

    assert ["not a JPEG" in warning["reason"] for warning in report.warnings] == [True]
    assert not Photo.objects.exists()
    assert not settings.MEDIA_ROOT.exists()


@pytest.mark.parametrize("link", ["../out.png", "{}", "link.png", "loop", "none.png", "photos"])
def test_path_to_no_file_in_the_folder_is_noted_and_the_offer_stored(folder, link):
    outside = folder.parent / "out.png"
    outside.write_bytes(picture())
    (folder / "link.png").symlink_to(outside)
    (folder / "loop").symlink_to("loop")

    report = load(folder, link.format(outside))

    assert (report.created, Photo.objects.count()) == (1, 0)
    assert report.warnings[0]["reason"].endswith(Offer.objects.get().photo_note or "no note")


def test_sellers_upload_cannot_name_a_local_file_as_a_further_photo(folder):
    report = load(folder, ",photos/a.png", only_seller=True)

    assert (report.created, len(report.warnings), Photo.objects.count()) == (1, 1, 0)


def test_list_of_addresses_is_cut_between_them_only():
    row = {"additional_image_link": "http://a.test/w_9,h_9/1.jpg, http://a.test/2|http://a.test/2"}

    assert photo_addresses(row) == ["http://a.test/w_9,h_9/1.jpg", "http://a.test/2"]
