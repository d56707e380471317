"""Results first, networks after."""

import pytest

from common.progress import SILENT
from engines.encoders.core import gains
from engines.encoders.core.gains import FEWEST_TO_MEASURE
from engines.runs.foreground import run_with_networks
from engines.runs.training_requests import request_training
from engines.versions.selectors import active_version, versions
from feeds.reports import Report
from jobs.models import Job
from jobs.selectors import active_jobs
from matcher.engine import ENGINE
from matcher.evaluation.groups import evaluate_groups
from matcher.evaluation.results import Options
from matcher.models import Pair
from matcher.names import DECISION_MODEL, JOB, NETWORKS_JOB, TEXT_MODEL
from matcher.pipeline import networks
from matcher.pipeline.runs import run
from matcher.runs.approval import going_ahead
from tests.support.matching import csv_file


@pytest.fixture
def labelled(trained, sample, monkeypatch):
    """The sample with its true groups imported, which count as labels enough."""
    monkeypatch.setattr(networks, "FEWEST_LABELS", 50)
    trained.adopt(**{name: truth for name, (_, truth) in sample.items()})
    with going_ahead():
        yield trained


def test_without_labels_no_network_is_trained_or_asked_for(trained):
    run(progress=SILENT)

    assert trained.queue()
    assert not versions(TEXT_MODEL).exists()
    assert not Job.objects.filter(kind=NETWORKS_JOB).exists()


def test_network_that_pays_joins_after_the_first_results(labelled, work_off, monkeypatch):
    monkeypatch.setattr(gains, "LEAST_GAIN", -10)

    run(progress=SILENT)
    assert not active_version(DECISION_MODEL).parts.exists()
    assert active_jobs().filter(kind=NETWORKS_JOB).exists()
    work_off()

    text = active_version(DECISION_MODEL).parts.get()
    assert text.metrics["gains"][TEXT_MODEL]["examples"] >= FEWEST_TO_MEASURE
    assert not Pair.objects.filter(text=None).exists()

    request_training(job_kind=JOB)
    work_off()
    assert versions(TEXT_MODEL).get() == text


def test_network_that_adds_nothing_is_never_run_nor_trained_again(labelled, monkeypatch):
    monkeypatch.setattr(gains, "LEAST_GAIN", 1)

    run_with_networks(ENGINE, SILENT)
    run(progress=SILENT)

    assert TEXT_MODEL in versions(TEXT_MODEL).get().metrics["gains"]
    assert not active_version(DECISION_MODEL).parts.exists()
    assert not Pair.objects.exclude(text=None).exists()
    assert not active_jobs().filter(kind=NETWORKS_JOB).exists()


def test_published_rule_can_be_tried_and_groups_only_once_it_has_its_networks(
    trained, sample, work_off
):
    before = trained.product_ids()
    rows = [(*trained.named([name]), truth) for name, (_, truth) in sample.items()]
    trial = Options(merge_at=["0.5"], policies={"decide_by": "siamese"})
    truth = csv_file(("seller", "id", "product"), rows)
    tried = evaluate_groups(truth, trial, Report(), SILENT).metrics["results"][-1]
    assert tried["f1"] > 0.5
    versions(TEXT_MODEL).delete()
    Pair.objects.update(text=None)

    trained.set(decide_by="siamese", merge_at=0.5)
    with going_ahead():
        run(progress=SILENT)
        assert trained.product_ids() == before
        work_off()

    assert active_version(TEXT_MODEL).statistics["in_full"]
    assert trained.product_ids() != before
