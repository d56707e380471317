"""A file of several batches, beside other writers and through crashes."""

import io
import random

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.utils import timezone

from anomalies.models import Assessment
from catalog import topics
from catalog.extent import sparingly
from catalog.models import Import, Offer
from catalog.products import membership
from catalog.selectors import unfinished_imports
from catalog.sellers import get_or_create_seller
from common.errors import Refused
from common.progress import SILENT, Progress
from engines.versions.models import ModelVersion
from feeds.batches import put_offers
from feeds.importing import records
from feeds.importing.groups import import_groups
from feeds.importing.offers import import_offers
from feeds.models import Upload
from feeds.reverts import services as reverts
from feeds.uploads import worker
from feeds.uploads.services import receive_upload
from jobs.locks import lock
from jobs.models import Event, Job
from jobs.services import run_now
from tests.support.threads import PATIENCE, in_thread

pytestmark = [pytest.mark.django_db(transaction=True), pytest.mark.concurrency]

ROWS = 30
IN_BATCHES = connection.vendor == "postgresql"


@pytest.fixture(autouse=True)
def batches_of_ten(monkeypatch):
    for module in ("intake", "offers", "storing", "groups"):
        monkeypatch.setattr(f"feeds.importing.{module}.BATCH_SIZE", 10)


class Meanwhile(Progress):
    """Calls `act` once, after the first batch that other writers could follow."""

    def __init__(self, act, stage="Storing offers" if IN_BATCHES else "Checking the file"):
        self.act, self.wanted, self.current = act, stage, ""

    def stage(self, name, total=None):
        self.current = name

    def advance(self, amount=1):
        if self.current == self.wanted and self.act:
            act, self.act = self.act, None
            act()


def backfill(title="Old", rows=ROWS):
    return "id,title\n" + "".join(f"{number},{title} bell\n" for number in range(rows))


def send(seller, text, **options):
    file = SimpleUploadedFile("offers.csv", text.encode())
    return receive_upload(seller_id=get_or_create_seller(seller).pk, file=file, **options)


def status(upload):
    return Upload.objects.get(pk=upload.pk).status


def titles():
    return dict(Offer.objects.filter(seller__name="shop").values_list("external_id", "title"))


def announced():
    events = Event.objects.filter(topic=topics.OFFERS_STORED)
    return sorted(pk for event in events for pk in event.payload["offer_ids"])


def crash():
    raise MemoryError


def crashing():
    return Meanwhile(crash, "Storing offers")


def test_requests_and_curators_go_ahead_of_a_backfill_and_what_they_set_stands():
    import_offers(io.BytesIO(backfill(rows=20).encode()), seller="shop")
    large = send("shop", backfill("New"))

    def others():
        with transaction.atomic():
            lock(membership.LOCK)
        put = [{"id": name, "title": "Put"} for name in ("0", "15", "25")]
        put_offers(seller_id=large.seller_id, objects=put)

    worker.import_uploads(progress=Meanwhile(lambda: in_thread(others).result(PATIENCE)))

    assert {name for name, title in titles().items() if title != "New bell"} == {"0", "15", "25"}
    assert (status(large), len(titles())) == ("done", ROWS)


def test_small_uploads_are_imported_during_a_backfill_unless_they_depend_on_it():
    large, small = send("shop", backfill()), []

    def arrive():
        small.append(send("shop", "id,title\n28,Fresh\n"))
        small.append(send("shop", "id,title\n29,Patched\n", mode="update"))
        small.append(send("shop", "id,title\n29,Last\n"))
        small.append(send("rival", "id,title\nA,Pump\n", mode="replace"))

    worker.import_uploads(progress=Meanwhile(arrive))

    finished = list(Upload.objects.filter(status="done").order_by("finished_at"))
    assert finished == [small[0], small[3], large, small[1], small[2]]
    assert [titles()[name] for name in ("27", "28", "29")] == ["Old bell", "Fresh", "Last"]


def test_upload_that_crashed_half_way_is_reported_announced_and_reverted_as_one():
    import_offers(io.BytesIO(b"id,title\n0,Old bell\n1,Before\ngone,Gone\n"), seller="shop")
    Event.objects.all().delete()
    large = send("shop", backfill(), mode="replace")

    with pytest.raises(MemoryError):
        worker.import_uploads(progress=crashing())
    assert len(titles()) == (11 if IN_BATCHES else 3)
    assert announced() == []
    assert sparingly(lambda: True)() is not IN_BATCHES
    worker.import_uploads(progress=SILENT)

    report = Upload.objects.get(pk=large.pk).report
    counts = [report[name] for name in ("created", "updated", "unchanged", "withdrawn")]
    assert counts == [ROWS - 2, 1, 1, 1]
    assert len(announced()) == len(set(announced())) == ROWS - 1
    reverts.revert_import(import_id=Import.objects.get(reference=large.public_id).pk, admin=None)
    listed = Offer.objects.filter(withdrawn_at=None).values_list("title", flat=True)
    assert sorted(listed) == ["Before", "Gone", "Old bell"]


def listed():
    return dict(Offer.objects.filter(withdrawn_at=None).values_list("external_id", "title"))


def test_upload_that_keeps_failing_is_reverted():
    send("shop", backfill())
    for _ in range(worker.MAX_ATTEMPTS):
        with pytest.raises(MemoryError):
            worker.import_uploads(progress=crashing())
        assert not records.has_work()
    worker.import_uploads(progress=SILENT)
    reverts.work(progress=SILENT)

    assert "nothing of it is kept" in Upload.objects.get(status="failed").error
    assert listed() == {}
    assert not unfinished_imports().exists()


def test_interrupted_command_is_reverted_and_listed_so_and_its_file_can_be_sent_again():
    import_offers(io.BytesIO(b"id,title\n1,Before\n"), seller="shop")
    Event.objects.all().delete()

    def crash_after_a_look():
        assert not in_thread(records.has_work).result(PATIENCE)
        crash()

    with pytest.raises(MemoryError):
        import_offers(
            io.BytesIO(backfill().encode()),
            seller="shop",
            progress=Meanwhile(crash_after_a_look, "Storing offers"),
        )
    assert not Event.objects.exists()
    assert records.has_work() is IN_BATCHES
    reverts.work(progress=SILENT)

    assert listed() == {"1": "Before"}
    states = [records.state_of(each) for each in records.imports()]
    assert states == ["interrupted"] * IN_BATCHES + ["revertible"]
    assert not records.has_work()
    assert not unfinished_imports().exists()
    import_offers(io.BytesIO(backfill().encode()), seller="shop")
    assert len(listed()) == ROWS


@pytest.mark.parametrize("engine", ["anomalies", "recall"])
def test_no_engine_starts_on_half_a_file(engine):
    import_offers(io.BytesIO(backfill().encode()), seller="shop")
    Import.objects.update(storing_at=timezone.now())

    run_now(kind=engine, progress=SILENT)

    ended, waiting = Job.objects.filter(kind=engine).order_by("finished_at", "pk").reverse()[:2]
    assert {ended.status, waiting.status} == {"done", "waiting"}
    assert "A file is being imported" in ended.note + waiting.note
    assert not ModelVersion.objects.exists()
    assert not Assessment.objects.exists()


def test_large_file_that_is_damaged_or_changes_nothing_leaves_no_record():
    with pytest.raises(Refused, match="cut short"):
        import_offers(io.BytesIO((backfill() + 'X,"Cut sho').encode()), seller="shop")
    assert not Offer.objects.exists()

    for _ in range(2):
        import_offers(io.BytesIO(backfill().encode()), seller="shop")

    assert Import.objects.get().created == ROWS


def test_groups_stored_in_batches_end_as_those_stored_at_once():
    import_offers(io.BytesIO(backfill(rows=60).encode()), seller="shop")
    chance = random.Random(3)
    first = {number: number // 2 for number in range(60)}
    second = {n: n // 4 * 2 + chance.choice([0, 1, 100]) for n in chance.sample(range(60), 50)}

    def take_over(groups, **options):
        rows = "".join(f"shop,{offer},G{group}\n" for offer, group in groups.items())
        return import_groups(io.BytesIO(f"seller,id,product\n{rows}".encode()), **options).as_dict()

    def products_now():
        return dict(Offer.objects.values_list("external_id", "product__public_id"))

    take_over(first)
    before, forecast = products_now(), take_over(second, dry_run=True)
    with transaction.atomic(), pytest.MonkeyPatch.context() as patch:
        patch.setattr("feeds.importing.storing.BATCH_SIZE", 100)
        at_once = take_over(second), products_now()
        transaction.set_rollback(True)

    assert (take_over(second), products_now()) == at_once
    assert forecast == at_once[0]
    reverts.revert_import(import_id=Import.objects.latest("pk").pk, admin=None)
    assert products_now() == before != at_once[1]
