"""Small uploads are matched beside a long run, which has the last word on them."""

import pytest
from django.utils import timezone

from common.progress import SILENT
from jobs.models import Job
from matcher import names
from matcher.models import OfferState
from matcher.pipeline.runs import run_fresh
from matcher.work import is_matched

KETTLE = "Zephra Aero ZA-7410 Cordless Kettle"


def kettles(*ids):
    return [{"seller": name, "id": name, "title": KETTLE, "gtin": "4006381333931"} for name in ids]


@pytest.fixture
def backfill(trained, monkeypatch):
    monkeypatch.setattr("engines.runs.fast_lane.MOST_FRESH_OFFERS", 2)
    trained.upload(*kettles("b1", "b2", "b3"))
    Job.objects.create(kind=names.JOB, status=Job.Status.RUNNING, started_at=timezone.now())


def test_a_small_upload_overtakes_a_backfill_and_meets_it_afterwards(trained, backfill):
    trained.upload(*kettles("f1", "f2"))

    run_fresh(progress=SILENT)

    assert trained.together("f1", "f2")
    assert is_matched(trained.offer("f1"))
    assert not is_matched(trained.offer("b1"))
    assert not trained.together("f1", "b1")
    assert Job.objects.filter(kind=names.JOB, status=Job.Status.WAITING).exists()

    trained.run()

    assert trained.together("f1", "b1")
    assert not OfferState.objects.filter(provisional=True).exists()


def test_with_no_run_under_way_the_upload_is_left_to_the_usual_one(trained):
    trained.upload(*kettles("f1", "f2"))

    run_fresh(progress=SILENT)

    assert not is_matched(trained.offer("f1"))
