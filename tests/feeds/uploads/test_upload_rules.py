import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from catalog.models import Offer
from catalog.sellers import get_or_create_seller
from common.errors import Refused
from common.progress import SILENT, Progress
from feeds.batches import put_offers
from feeds.importing import report as report_module
from feeds.importing.report import OfferReport
from feeds.importing.requests import Mode
from feeds.importing.withdrawals import withdraw_offers
from feeds.models import Upload
from feeds.uploads import services, worker
from feeds.uploads.command_line import import_file
from feeds.uploads.mappings import preview_upload, save_mapping
from feeds.uploads.progress import upload_progress
from feeds.uploads.reports import report_file, report_of
from feeds.uploads.selectors import has_upload_work
from feeds.uploads.services import (
    UPLOAD_FINISHED,
    TooManyUploads,
    cancel_upload,
    confirm_upload,
    receive_upload,
    recheck_upload,
)
from jobs.models import Event


class Shop:
    def __init__(self, name):
        self.pk = get_or_create_seller(name).pk

    def send(self, text, **options):
        file = SimpleUploadedFile("offers.csv", text.encode())
        return receive_upload(seller_id=self.pk, file=file, **options)

    def load(self, text, **options):
        return worked(self.send(text, **options))

    def put(self, *objects, **options):
        return put_offers(seller_id=self.pk, objects=objects, **options)

    def listed(self, field="title"):
        offers = Offer.objects.filter(seller=self.pk, withdrawn_at=None)
        return dict(offers.values_list("external_id", field))


@pytest.fixture
def shop(db):
    return Shop("shop")


def worked(upload):
    worker.import_uploads(progress=SILENT)
    return Upload.objects.get(pk=upload.pk)


def titled(ids, title="Old"):
    return "id,title\n" + "".join(f"{name},{title}\n" for name in ids)


def report_rows(upload):
    return list(csv.reader(io.StringIO(b"".join(report_file(upload)).decode("utf-8-sig"))))[1:]


def test_dry_run_stores_nothing_and_arrives_when_confirmed(shop):
    checked = shop.load(titled("ab"), dry_run=True)
    assert (checked.status, checked.report["created"], shop.listed()) == ("checked", 2, {})
    shop.put({"id": "a", "title": "Between"})

    done = worked(confirm_upload(checked))

    assert (done.status, shop.listed()) == ("done", {"a": "Old", "b": "Old"})
    assert Event.objects.filter(topic=UPLOAD_FINISHED).count() == 2
    with pytest.raises(Refused, match="done"):
        confirm_upload(checked)


def test_file_refused_for_its_header_is_checked_again_under_a_mapping(shop):
    refused = shop.load("Nummer,Bezeichnung\n7,Glocke\n", dry_run=True)
    assert (refused.status, preview_upload(refused).missing) == ("refused", ["id", "title"])

    save_mapping(seller_id=shop.pk, mapping={"Nummer": "id", "Bezeichnung": "title"})
    checked = worked(recheck_upload(refused, mode="merge"))
    save_mapping(seller_id=shop.pk, mapping={})
    worked(confirm_upload(checked))

    assert shop.listed() == {"7": "Glocke"}


def test_uploads_apply_in_order_and_only_once(shop):
    for title in ("First", "Second", "Third"):
        last = shop.send(titled("a", title))
    worked(last)
    worked(last)

    assert list(Offer.objects.values_list("title", "revision")) == [("Third", 3)]


def test_waiting_upload_yields_to_what_was_put_or_withdrawn_since(shop):
    shop.load(titled("abcd"))
    waiting = shop.send(titled("abc", "Stale"), mode="replace")
    assert shop.put({"id": "a", "title": "Old"}, {"id": "d", "title": "Old"}).unchanged == 2
    withdraw_offers(seller_id=shop.pk, ids=["b"])

    report = worked(waiting).report

    assert shop.listed() == {"a": "Old", "c": "Stale", "d": "Old"}
    assert [entry["id"] for entry in report["warnings"]] == ["a", "b"]


@pytest.mark.parametrize("mode", ["merge", "update"])
def test_later_change_of_price_costs_a_waiting_upload_only_its_price(shop, mode):
    shop.put({"id": "a", "title": "Old", "price": "5 USD"})
    waiting = shop.send("id,title,price\na,New,6 USD\n", mode=mode)
    shop.put({"id": "a", "price": 7, "title": None}, partial=True)

    assert "price" in report_of(worked(waiting))["warnings"][0]["reason"]
    assert Offer.objects.values_list("title", "price", "currency").get() == ("New", 7, "USD")


def test_held_upload_blocks_nothing_and_undoes_no_later_upload(shop):
    shop.load(titled("abcd"))
    held = shop.load(titled("a", "Stale"), mode="replace")
    assert (held.status, held.report["withdrawn"], len(shop.listed())) == ("held", 3, 4)
    assert shop.load(titled("ab")).report["unchanged"] == 2

    done = worked(confirm_upload(held))

    assert (done.report["withdrawn"], shop.listed()) == (2, {"a": "Old", "b": "Old"})


def test_a_later_price_does_not_save_an_offer_from_a_confirmed_replacement(shop):
    shop.load(titled("abcd"))
    held = shop.load(titled("a"), mode="replace")
    shop.put({"id": "b", "price": 7}, partial=True)

    assert worked(confirm_upload(held)).report["withdrawn"] == 3


def test_confirming_a_dry_run_does_not_waive_the_hold(shop):
    shop.load(titled("abc"))
    checked = shop.load(titled("a"), mode="replace", dry_run=True)
    assert checked.report["hold"]

    assert worked(confirm_upload(checked)).status == "held"


def test_later_replacement_cancels_a_held_one_but_a_dry_run_does_not(shop):
    shop.load(titled("abc"))
    held = shop.load(titled(""), mode="replace")
    shop.load(titled("abc"), mode="replace", dry_run=True)
    assert worked(held).status == "held"

    shop.load(titled("abc"), mode="replace")
    assert worked(held).status == "cancelled"


def test_admins_file_uses_the_saved_mapping_and_cancels_a_held_upload(shop, tmp_path):
    shop.load(titled("a"))
    held = shop.load(titled(""), mode="replace")
    save_mapping(seller_id=shop.pk, mapping={"Nummer": "id", "Wort": "brand"})
    (path := tmp_path / "offers.csv").write_text("Nummer,Wort\na,Glocke\n")

    import_file(
        path,
        seller="shop",
        mode=Mode.REPLACE,
        dry_run=False,
        confirmed=False,
        mapping={"WORT": "title"},
        report=OfferReport(),
        progress=SILENT,
    )

    assert (shop.listed(), worked(held).status) == ({"a": "Glocke"}, "cancelled")


def test_cancelled_upload_is_never_imported_and_a_done_one_cannot_be_cancelled(shop):
    cancelled = worked(cancel_upload(shop.send(titled("a"))))
    assert (cancelled.status, shop.listed()) == ("cancelled", {})

    with pytest.raises(Refused, match="done"):
        cancel_upload(shop.load(titled("a")))


def test_report_file_has_every_row_as_plain_text(shop, monkeypatch):
    short = shop.load("id,title\n=1+1,\n")
    monkeypatch.setattr(report_module, "LISTED_ROWS", 2)
    long = shop.load("id,title\n" + "=1+1,\n" * 5)

    assert report_rows(short) == [["2", "'=1+1", "refused", "The row has no title."]]
    assert (len(long.report["rejected"]), long.report["rejected_count"]) == (2, 5)
    assert [row[:2] for row in report_rows(long)] == [[str(n), "'=1+1"] for n in range(2, 7)]


def test_kept_files_are_deleted_when_they_expire(
    shop, settings, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(report_module, "LISTED_ROWS", 1)
    checked = shop.load("id,title\na,\nb,\nc,\n", dry_run=True)
    folder = settings.MEDIA_ROOT / "uploads"
    assert (len(list(folder.iterdir())), has_upload_work()) == (2, False)
    Upload.objects.update(expires_at=timezone.now())
    assert has_upload_work()

    with django_capture_on_commit_callbacks(execute=True):
        expired = worked(checked)

    assert (expired.status, list(folder.iterdir()), has_upload_work()) == ("cancelled", [], False)
    assert report_rows(expired)[-1][-1] == "2 more are no longer kept."


def test_seller_has_only_so_many_waiting_and_kept_uploads(shop, monkeypatch):
    monkeypatch.setattr(services, "MOST_UNFINISHED", 2)
    monkeypatch.setattr(services, "MOST_KEPT", 1)
    first, second = (shop.send(titled("a"), dry_run=True) for _ in range(2))
    with pytest.raises(TooManyUploads):
        shop.send(titled("a"))
    Shop("rival").send(titled("a"))

    assert (worked(first).status, worked(second).status) == ("cancelled", "checked")


def test_progress_can_be_read_while_the_import_runs(shop):
    upload, seen = shop.send(titled("abc")), []

    class Watcher(Progress):
        def advance(self, amount=1):
            seen.append(upload_progress(Upload.objects.get()))

    worker.import_uploads(progress=Watcher())

    assert (seen, upload_progress(worked(upload))) == ([(3, 3)], None)


def test_upload_whose_worker_died_is_taken_up_again(shop):
    upload = shop.send(titled("a"))
    Upload.objects.update(status=Upload.Status.IMPORTING, attempts=1)
    assert has_upload_work()

    assert worked(upload).report["created"] == 1


def test_broken_upload_holds_up_only_its_own_seller_and_not_for_ever(shop):
    broken = shop.send(titled("a", "Lost"))
    broken.file.storage.delete(broken.file.name)
    shop.send(titled("a", "Later"))
    Shop("rival").send(titled("a", "Rival"))

    for _ in range(worker.MAX_ATTEMPTS):
        with pytest.raises(FileNotFoundError):
            worked(broken)
        assert [offer.title for offer in Offer.objects.all()] == ["Rival"]

    assert (worked(broken).status, shop.listed()) == ("failed", {"a": "Later"})


def test_putting_many_offers_takes_the_queries_of_putting_one(shop):
    def queries(ids, title):
        objects = [{"id": name, "title": title, "product_type": "Bikes"} for name in ids]
        with CaptureQueriesContext(connection) as captured:
            shop.put(*objects)
        return len(captured)

    queries("z", "Bell")
    for title in ("Bell", "Gong"):
        assert queries("a", title) == queries("bcdefgh", title) <= 20


def test_checked_file_is_imported_as_it_was_shown_whatever_is_mapped_meanwhile(shop):
    save_mapping(seller_id=shop.pk, mapping={"A": "price"})
    checked = shop.load("id,title,A,B\nx,Bell,5,9\n", dry_run=True)
    save_mapping(seller_id=shop.pk, mapping={"B": "price"})

    assert [column.field for column in preview_upload(checked).columns][2:] == [
        "price",
        "attribute",
    ]
    worked(confirm_upload(checked))
    assert shop.listed("price") == {"x": 5}


@pytest.mark.parametrize("dry_run", [True, False], ids=["checked", "held"])
def test_confirmed_replacement_withdraws_only_what_it_announced(shop, dry_run):
    shop.load(titled("abc"))
    waiting = shop.load(titled("ab" if dry_run else "a"), mode="replace", dry_run=dry_run)
    shop.put({"id": "late", "title": "Late"})

    done = worked(confirm_upload(waiting))

    assert set(shop.listed()) == {"late", *("ab" if dry_run else "a")}
    assert (done.status, done.report["withdrawn"]) == ("done", 1 if dry_run else 2)
    assert done.announced is None


def test_file_that_would_erase_most_prices_waits_and_says_so(shop):
    shop.load("id,title,Preço\na,A,1\nb,B,2\nc,C,3\n")

    held = shop.load(titled("abc"))

    assert (held.status, held.error.code) == ("held", "would_blank")
    assert held.report["changes"]["price"]["removed"] == 3
    assert shop.listed("price") == {"a": 1, "b": 2, "c": 3}
    assert worked(confirm_upload(held)).status == "done"
    assert set(shop.listed("price").values()) == {None}


def test_report_of_an_earlier_release_is_still_read(shop):
    upload = shop.load("id,title\na,\n")
    upload.report["rejected"] = [{"row": 2, "id": "a", "reason": "The row has no title."}]

    assert report_rows(upload) == [["2", "a", "refused", "The row has no title."]]
    assert "A linha não tem título." in b"".join(report_file(upload, "pt-br")).decode()
