from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from jobs.models import Event, Job
from matcher.models import Run

TOKEN = "a-token-of-enough-length"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def scrape(db, client, settings):
    settings.METRICS_TOKEN = TOKEN

    def samples():
        text = client.get("/metrics", headers=BEARER).text
        return {
            (sample.name.removeprefix("sortiment_"), *sample.labels.values()): sample.value
            for family in text_string_to_metric_families(text)
            for sample in family.samples
        }

    return samples


def test_metrics_are_off_without_a_token_and_closed_to_all_who_lack_it(client, admin, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.METRICS_TOKEN = TOKEN
    client.force_login(admin)

    for header in ("", "Bearer wrong", "Bearer é", TOKEN):
        assert client.get("/metrics", headers={"Authorization": header}).status_code == 401


def test_metrics_show_what_waits_and_for_how_long(
    shop, scrape, announce_worker, django_assert_max_num_queries
):
    an_hour_ago = timezone.now() - timedelta(hours=1)
    Job.objects.create(kind="uploads", run_after=an_hour_ago)
    announce_worker("here", ["cpu"])
    Event.objects.update(created_at=an_hour_ago)

    with django_assert_max_num_queries(15):
        found = scrape()

    assert (found["jobs_waiting", "uploads"], found["jobs_running", "uploads"]) == (1, 0)
    assert (found["workers", "cpu"], found["workers", "gpu"]) == (1, 0)
    assert found["job_waiting_seconds", "uploads"] >= 3600
    assert found["feed_lag_seconds",] >= 3600


def test_metrics_show_a_run_that_awaits_approval(scrape):
    assert scrape()["runs_awaiting_approval",] == 0
    since = timezone.now() - timedelta(hours=1)
    Run.objects.create(status=Run.Status.AWAITS_APPROVAL, at_stake=120, waiting_since=since)

    found = scrape()

    assert (found["runs_awaiting_approval",], found["approval_products",]) == (1, 120)
    assert found["approval_waiting_seconds",] >= 3600


def test_request_times_are_reported_while_the_database_is_down(client, scrape):
    def fail(*_):
        raise OperationalError

    client.get("/sign-in")

    with connection.execute_wrapper(fail):
        found = scrape()

    assert found["database_up",] == 0
    assert found["request_seconds_count", "GET", "/sign-in", "200"] >= 1
