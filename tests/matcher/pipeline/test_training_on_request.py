from common.progress import SILENT
from engines.runs.training_requests import PAYLOAD, SAME_DATA
from engines.versions.selectors import active_version, versions
from engines.versions.services import choose
from jobs.models import Job
from jobs.services import run_now
from matcher.names import DECISION_MODEL, JOB


def train_now():
    run_now(kind=JOB, payload=PAYLOAD, progress=SILENT)
    return Job.objects.latest("pk").note


def test_request_trains_once_for_the_same_data(trained, right_answers):
    first = active_version(DECISION_MODEL)
    assert first.statistics["answers"] == 0
    assert train_now() == SAME_DATA
    choose(first)
    trained.label(*right_answers(trained.queue()[:30]))

    assert "waits to be activated" in train_now()
    assert train_now() == SAME_DATA
    trained.run()

    assert active_version(DECISION_MODEL) == first
    metrics = versions(DECISION_MODEL).first().metrics
    assert metrics["curve"][-1][0] == 1
    assert metrics["average_precision"] > metrics["curve"][-1][1]  # better than chance
