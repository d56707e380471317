import io
import random
from datetime import timedelta

import pytest
from django.utils import timezone
from PIL import Image

from catalog.corrections import save_marks
from catalog.models import Category, Import, ImportChunk, Offer, OfferPhoto, PhotoSource
from catalog.photos.linking import pass_to_offers
from catalog.selectors import resolve_product
from common.errors import Refused
from common.progress import SILENT
from feeds.importing import records
from feeds.importing.withdrawals import withdraw_offers
from feeds.reverts import services as reverting
from feeds.reverts.preview import preview_revert
from feeds.reverts.services import allow_again, order_revert, revert_import
from tests.support.pictures import store_photo
from tests.support.searching import search_products

HEAD = "id,title,price,availability,color,image_link,product_type\n"
BELL = "A,Brass bell,45.50 USD,7,red,https://example.com/a.jpg,Bikes > Bells\n"
PUMP = "B,Floor pump,30 USD,2,,,Bikes\n"
KETTLE = "A,Steel kettle,9 EUR,0,,https://example.com/k.jpg,Home\n"
BOOKKEEPING = {"revision", "repricings", "updated_at", "patched_at"}


def latest():
    return Import.objects.latest("pk")


def revert(record=None):
    return revert_import(import_id=(record or latest()).pk, admin=None)


def catalog(*ignored):
    offers = Offer.objects.filter(is_reverted=False).order_by("pk").values()
    links = OfferPhoto.objects.filter(offer__is_reverted=False).order_by("offer", "position")
    return (
        [{name: row[name] for name in row.keys() - {*BOOKKEEPING, *ignored}} for row in offers],
        list(links.values_list("offer", "source")),
    )


def photo_bytes():
    Image.new("RGB", (200, 200), "gold").save(file := io.BytesIO(), "JPEG")
    return file.getvalue()


def bell():
    return Offer.objects.get(external_id="A")


def test_revert_gives_back_values_photos_marks_and_withdrawn_offers(ingest):
    ingest(HEAD + BELL + PUMP)
    PhotoSource.objects.update(photo=store_photo(photo_bytes()), due_at=None)
    pass_to_offers(list(PhotoSource.objects.values_list("pk", flat=True)))
    marked = bell()
    marked.corrected_category, marked.price_is_wrong = Category.objects.get(path="Bikes"), True
    marked.photo_is_wrong = True
    save_marks([marked])
    before = catalog()
    ingest(HEAD + KETTLE + "C,Mug,3,1,,,\n", mode="replace")
    foreseen = preview_revert(latest()).counts

    outcome = revert().outcome

    assert catalog() == before
    assert outcome == foreseen == {"restored": 1, "removed": 1, "relisted": 1}
    assert sorted(product.title for product in search_products()) == ["Brass bell", "Floor pump"]
    assert ingest(HEAD + PUMP + BELL).unchanged == 2


@pytest.mark.parametrize("mode", ["update", "merge"])
def test_later_price_stays_while_the_rest_goes_back(ingest, mode):
    ingest(HEAD + BELL)
    ingest(HEAD + KETTLE)
    bad = latest()
    later = "id,price\nA,12 EUR\n" if mode == "update" else HEAD + KETTLE.replace("9", "12")
    ingest(later, mode=mode)

    assert revert(bad).outcome == {"partly": 1}
    offer = bell()
    assert (offer.title, offer.price, offer.currency) == ("Brass bell", 12, "EUR")
    assert (offer.sent["price"], offer.attributes) == ("12 EUR", {"color": "red"})


def test_offers_that_were_sent_anew_or_withdrawn_since_stay_so(ingest):
    ingest(HEAD + BELL + PUMP)
    ingest(HEAD + KETTLE + "B,Oops,1,1,,,\nC,Mug,3,1,,,\n")
    bad = latest()
    ingest(HEAD + KETTLE.replace("Steel", "Copper") + "C,Blue mug,3,1,,,\n")
    withdraw_offers(seller_id=bell().seller_id, ids=["B"])

    revert(bad)

    rows = Offer.objects.order_by("pk")
    assert [(o.title, o.price, o.withdrawn_at is None) for o in rows] == [
        ("Copper kettle", 9, True),
        ("Floor pump", 30, False),
        ("Blue mug", 3, True),
    ]


@pytest.mark.parametrize("seed", range(6))
def test_reverting_all_later_imports_in_any_order_restores_the_first(ingest, seed):
    chance = random.Random(seed)
    ingest(HEAD + BELL + PUMP)
    before = catalog("digest", "set_at")
    for turn in range(1, 4):
        mode = chance.choice(["merge", "update", "replace"])
        names = chance.sample("ABC", chance.randint(1, 2))
        if mode == "update":
            ingest("id,price\n" + "".join(f"{name},{turn}\n" for name in names), mode=mode)
        else:
            rows = "".join(f"{name},Thing {turn},{turn},1,c{turn},,Misc\n" for name in names)
            ingest(HEAD + rows, mode=mode, confirmed=True)
    later = list(Import.objects.order_by("pk"))[1:]

    for record in chance.sample(later, len(later)):
        revert(record)

    assert catalog("digest", "set_at") == before
    assert ingest(HEAD + PUMP + BELL).unchanged == 2


def test_groups_go_back_and_the_ids_that_they_brought_redirect(offers, ingest_groups, product_ids):
    ingest_groups(a="X", b="X")
    before = product_ids()
    ingest_groups(b="Y", c="Y", a="Z", d=before["e"], e=before["e"])

    revert()

    assert product_ids() == before
    assert resolve_product("Z").public_id == "X"
    assert resolve_product("Y").offers.exists()
    assert Offer.objects.exclude(imported_product=None).count() == 2


def test_reverted_file_is_refused_until_an_admin_allows_it(ingest):
    ingest(HEAD + BELL)
    record = revert()

    with pytest.raises(Refused, match="This very file was reverted"):
        ingest(HEAD + BELL)
    with pytest.raises(Refused, match="reverted already"):
        revert(record)
    assert ingest(HEAD + BELL, seller="other").created == 1
    allow_again(import_id=record.pk)
    ingest(HEAD + BELL)
    assert not Offer.objects.filter(is_reverted=True).exists()


def test_interrupted_revert_is_finished_by_the_job(ingest, admin, monkeypatch):
    ingest(HEAD + BELL + PUMP)
    before = catalog()
    ingest(HEAD + KETTLE + "C,Mug,3,1,,,\n")
    record = order_revert(import_id=latest().pk, admin=admin)
    with monkeypatch.context() as patch:
        patch.setattr(reverting, "_regroup", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            reverting.work(progress=SILENT)
    assert records.has_work()

    reverting.work(progress=SILENT)

    record.refresh_from_db()
    assert (catalog(), record.outcome) == (before, {"restored": 1, "removed": 1})
    assert not records.has_work()


def test_old_import_is_final_and_what_it_replaced_is_forgotten(ingest):
    ingest(HEAD + BELL)
    Import.objects.update(created_at=timezone.now() - timedelta(days=31))
    assert records.has_work()

    reverting.work(progress=SILENT)

    assert not ImportChunk.objects.exists()
    with pytest.raises(Refused, match="30 days"):
        revert()


def test_dry_runs_and_held_files_leave_no_record(ingest):
    ingest(HEAD + BELL + PUMP)
    ingest(HEAD + KETTLE, dry_run=True)
    assert ingest(HEAD + "C,Mug,3,1,,,\n", mode="replace").hold
    assert Import.objects.count() == 1


def test_revert_takes_no_query_per_offer(ingest, django_assert_max_num_queries):
    ingest("id,title\n" + "".join(f"{n},Bell {n}\n" for n in range(150)))
    ingest("id,title\n" + "".join(f"{n},Kettle {n}\n" for n in range(300)))

    with django_assert_max_num_queries(100):
        assert revert().outcome == {"restored": 150, "removed": 150}
