"""What Prometheus reads. All but request times is alike on every web server."""

import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime

from django.db import Error
from django.db.models import Count, Max, Min
from django.utils import timezone
from kombu.exceptions import OperationalError
from prometheus_client import CollectorRegistry, Histogram, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from feeds.models import Upload
from jobs.broker import waiting_messages
from jobs.models import Delivery, Job
from jobs.outbox import SUBSCRIPTIONS
from jobs.presence import live_workers
from jobs.registry import KINDS
from jobs.selectors import failed_jobs
from matcher.runs.selectors import awaiting_approval
from publishing.models import Backlog, Change
from publishing.triggers import JOB as PUBLISHING_JOB
from reviews.models import ReviewItem, Status

logger = logging.getLogger(__name__)

QUEUES = ("cpu", "gpu")

REQUEST_SECONDS = Histogram(
    "sortiment_request_seconds",
    "Time until a response began.",
    ("method", "route", "status"),
    buckets=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60),
    registry=None,
)


def exposition() -> bytes:
    registry = CollectorRegistry()
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        MultiProcessCollector(registry)
    else:
        registry.register(REQUEST_SECONDS)
    registry.register(_Installation())
    return generate_latest(registry)


class _Installation(Collector):
    def collect(self) -> list[Metric]:
        try:
            gauges = [*_jobs(), *_workers(), *_waiting_work(), *_approval(), *_feed()]
        except Error as error:
            logger.warning("The metrics lack what the database knows: %s", error)
            gauges = []
        return [_gauge("database_up", "Whether the database answered.", bool(gauges)), *gauges]


def _jobs() -> Iterator[Metric]:
    none = dict.fromkeys(KINDS, 0)
    due = Job.objects.filter(status=Job.Status.WAITING, run_after__lte=timezone.now())
    running = Job.objects.filter(status=Job.Status.RUNNING)
    for name, jobs, since in (("waiting", due, "run_after"), ("running", running, "started_at")):
        rows = list(jobs.values_list("kind").annotate(Count("pk"), Min(since)))
        counts = {kind: count for kind, count, _ in rows}
        ages = {kind: _age(oldest) for kind, _, oldest in rows}
        yield _gauges(f"jobs_{name}", f"Jobs that are {name}.", "kind", none | counts)
        yield _gauges(f"job_{name}_seconds", f"Longest time {name}.", "kind", none | ages)
    failed = dict(failed_jobs().order_by().values_list("kind").annotate(Count("pk")))
    yield _gauges("jobs_failed", "Failed jobs that have not run since.", "kind", none | failed)


def _workers() -> Iterator[Metric]:
    workers = live_workers()
    serving = {queue: sum(queue in worker.queues for worker in workers) for queue in QUEUES}
    yield _gauges("workers", "Workers that answer.", "queue", serving)
    with suppress(OperationalError):  # the rest is worth reading while the queue is down
        waiting = {queue: count for queue, count in waiting_messages().items() if queue in QUEUES}
        yield _gauges("parts_waiting", "Chunks that no worker has taken.", "queue", waiting)


def _waiting_work() -> Iterator[Metric]:
    uploads = Upload.objects.filter(status__in=Upload.UNFINISHED).aggregate(
        count=Count("pk"), oldest=Min("arrived_at")
    )
    yield _gauge("uploads_unfinished", "Uploads that wait or are being read.", uploads["count"])
    yield _gauge("upload_waiting_seconds", "Age of the oldest of them.", _age(uploads["oldest"]))
    events = dict(Delivery.objects.values_list("consumer").annotate(Count("pk")))
    undelivered = dict.fromkeys(SUBSCRIPTIONS, 0) | events
    yield _gauges("outbox_events", "Events not yet delivered.", "consumer", undelivered)
    items = ReviewItem.objects.filter(status=Status.OPEN).order_by()
    open_items = dict(items.values_list("kind").annotate(Count("pk")))
    yield _gauges("review_items_open", "Items that wait for a curator.", "kind", open_items)


def _approval() -> Iterator[Metric]:
    run = awaiting_approval()
    since, products = (run.waiting_since, run.at_stake) if run else (None, 0)
    yield _gauge("runs_awaiting_approval", "Matching runs that await approval.", bool(run))
    yield _gauge("approval_waiting_seconds", "How long an admin has been awaited.", _age(since))
    yield _gauge("approval_products", "Published products that the run would change.", products)


def _feed() -> Iterator[Metric]:
    last = Change.objects.aggregate(last=Max("pk"))["last"] or 0
    yield _gauge("feed_last_change", "The number of the newest published change.", last)
    yield _gauge("feed_backlog", "Batches that wait to be published.", Backlog.objects.count())
    unheard = Delivery.objects.filter(consumer="publishing").aggregate(at=Min("event__created_at"))
    unfinished = Job.objects.filter(kind=PUBLISHING_JOB, finished_at=None)
    unpublished = unfinished.aggregate(at=Min("created_at"))
    lag = max(_age(unheard["at"]), _age(unpublished["at"]))
    yield _gauge("feed_lag_seconds", "How long the publisher has had work undone.", lag)


def _age(moment: datetime | None) -> float:
    return max((timezone.now() - moment).total_seconds(), 0) if moment else 0


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"sortiment_{name}", meaning, value=value)


def _gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"sortiment_{name}", meaning, labels=[label])
    for key, value in sorted(values.items()):
        family.add_metric([key], value)
    return family
