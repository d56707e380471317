from datetime import timedelta

import pytest
from django.utils import timezone

from common.errors import Refused
from common.progress import SILENT
from jobs.runner import run_next
from reviews import selectors
from reviews.apps import RETRACTION_JOB
from reviews.history import retractions
from reviews.models import UNDONE, Decision
from reviews.services import record_decision


@pytest.fixture
def order(ana, admin):
    def request():
        since = timezone.now() - timedelta(days=1)
        _, up_to = retractions.preview(person=ana, since=since)
        return retractions.request_retraction(person=ana, since=since, up_to=up_to, admin=admin)

    return request


def decide(items, curator):
    return [record_decision(item_id=item.pk, curator=curator, verdict="ripe") for item in items]


def standing():
    return set(selectors.standing_decisions("toy").values_list("item__key", flat=True))


def test_only_what_was_counted_goes_and_the_newest_first(
    ask, toy, ana, ben, admin, order, monkeypatch
):
    monkeypatch.setattr(retractions, "BATCH_SIZE", 2)
    [old] = decide(ask("old"), ana)
    Decision.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=2))
    decide(ask("fig", "plum", "pear"), ana)
    decide(ask("other's"), ben)
    retraction = order()
    decide(ask("later"), ana)

    assert run_next(kind=RETRACTION_JOB)
    retractions.retract(progress=SILENT, retraction=retraction.pk)

    retraction.refresh_from_db()
    assert (retraction.total, retraction.withdrawn) == (3, 3)
    assert [key for key, _ in toy.reverted] == ["pear", "plum", "fig"]
    assert standing() == {"old", "other's", "later"}
    assert selectors.open_items("toy").count() == 3
    assert {undo.curator for undo in Decision.objects.filter(verdict=UNDONE)} == {admin}


def test_job_goes_on_after_a_crash_and_past_a_refusal(ask, toy, ana, order, monkeypatch):
    monkeypatch.setattr(retractions, "BATCH_SIZE", 1)
    decide(ask("fig", "plum", "pear"), ana)
    retraction, crashes = order(), [MemoryError]

    def revert(decision):
        if decision.item.key == "plum":
            raise crashes.pop() if crashes else Refused("It was eaten.")

    toy.revert = revert
    with pytest.raises(MemoryError):
        retractions.retract(progress=SILENT, retraction=retraction.pk)
    retractions.retract(progress=SILENT, retraction=retraction.pk)

    retraction.refresh_from_db()
    assert (retraction.withdrawn, retraction.left_standing) == (2, 1)
    assert retraction.hindrance == "It was eaten."
    assert standing() == {"plum"}
