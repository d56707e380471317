from django.db import models
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from common.wording import MessageField
from jobs.registry import KINDS
from jobs.tracing import REQUEST_ID_LENGTH, current_request_id


class Job(models.Model):
    """One run of background work. This row is the truth; a message only wakes a worker."""

    class Status(models.TextChoices):
        WAITING = "waiting", pgettext_lazy("job", "Waiting")
        RUNNING = "running", pgettext_lazy("job", "Running")
        DONE = "done", pgettext_lazy("job", "Done")
        FAILED = "failed", pgettext_lazy("job", "Failed")

    kind = models.CharField(max_length=50)
    payload = models.JSONField(default=dict)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    stage = MessageField(blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(null=True)
    note = MessageField(blank=True)
    error = MessageField(blank=True)
    # What it could not save when it last tried. It starts again once there is room for that.
    needs_bytes = models.PositiveBigIntegerField(default=0, db_default=0)
    request_id = models.CharField(
        max_length=REQUEST_ID_LENGTH, blank=True, default=current_request_id, db_default=""
    )
    created_at = models.DateTimeField(default=timezone.now)
    run_after = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        indexes = [models.Index(fields=["status", "kind"])]

    def __str__(self) -> str:
        return f"{self.label} ({self.status})"

    @property
    def label(self) -> str:
        return str(KINDS[self.kind].label) if self.kind in KINDS else self.kind

    @property
    def percent(self) -> int | None:
        return min(100, 100 * self.done // self.total) if self.total else None


class Event(models.Model):
    """News of a change, written in the transaction that made it."""

    topic = models.CharField(max_length=50)
    payload = models.JSONField(default=dict)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.topic


class Delivery(models.Model):
    """An event that one consumer has yet to handle. Handling it deletes the row."""

    consumer = models.CharField(max_length=50)
    event = models.ForeignKey(Event, on_delete=models.CASCADE, related_name="deliveries")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["consumer", "event"], name="one_delivery_per_consumer")
        ]

    def __str__(self) -> str:
        return f"Event {self.event_id} for {self.consumer}"
