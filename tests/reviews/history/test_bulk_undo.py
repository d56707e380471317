from datetime import timedelta

import pytest
from django.utils import timezone

from common.errors import Refused
from common.progress import SILENT
from jobs.runner import run_next
from reviews import selectors
from reviews.apps import BULK_UNDO_JOB
from reviews.history import undoing
from reviews.models import UNDONE, Decision
from reviews.services import record_decision


@pytest.fixture
def order(ana, admin):
    def request():
        since = timezone.now() - timedelta(days=1)
        _, up_to = undoing.preview(person=ana, since=since)
        return undoing.request_bulk_undo(person=ana, since=since, up_to=up_to, admin=admin)

    return request


def decide(items, curator):
    return [record_decision(item_id=item.pk, curator=curator, verdict="ripe") for item in items]


def standing():
    return set(selectors.standing_decisions("toy").values_list("item__key", flat=True))


def test_only_what_was_counted_goes_and_the_newest_first(
    ask, toy, ana, ben, admin, order, monkeypatch
):
    monkeypatch.setattr(undoing, "BATCH_SIZE", 2)
    [old] = decide(ask("old"), ana)
    Decision.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=2))
    decide(ask("fig", "plum", "pear"), ana)
    decide(ask("other's"), ben)
    bulk = order()
    decide(ask("later"), ana)

    assert run_next(kind=BULK_UNDO_JOB)
    undoing.undo_in_bulk(progress=SILENT, retraction=bulk.pk)

    bulk.refresh_from_db()
    assert (bulk.total, bulk.withdrawn) == (3, 3)
    assert [key for key, _ in toy.reverted] == ["pear", "plum", "fig"]
    assert standing() == {"old", "other's", "later"}
    assert selectors.open_items("toy").count() == 3
    assert {undo.curator for undo in Decision.objects.filter(verdict=UNDONE)} == {admin}


def test_job_goes_on_after_a_crash_and_past_a_refusal(ask, toy, ana, order, monkeypatch):
    monkeypatch.setattr(undoing, "BATCH_SIZE", 1)
    decide(ask("fig", "plum", "pear"), ana)
    bulk, crashes = order(), [MemoryError]

    def revert(decision):
        if decision.item.key == "plum":
            raise crashes.pop() if crashes else Refused("It was eaten.")

    toy.revert = revert
    with pytest.raises(MemoryError):
        undoing.undo_in_bulk(progress=SILENT, retraction=bulk.pk)
    undoing.undo_in_bulk(progress=SILENT, retraction=bulk.pk)

    bulk.refresh_from_db()
    assert (bulk.withdrawn, bulk.left_standing) == (2, 1)
    assert bulk.hindrance == "It was eaten."
    assert standing() == {"plum"}
