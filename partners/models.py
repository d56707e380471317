import uuid

from django.db import models
from django.utils import timezone

from catalog import limits
from catalog.models import Seller


def stored_name(upload: "Upload", sent_name: str) -> str:
    # The name that the seller chose never reaches the file system.
    return f"uploads/{upload.public_id}"


class Upload(models.Model):
    """A file of offers from one seller, and what became of it. Keys give the order of arrival."""

    class Status(models.TextChoices):
        WAITING = "waiting"
        IMPORTING = "importing"
        DONE = "done"
        REFUSED = "refused"
        FAILED = "failed"

    UNFINISHED = (Status.WAITING, Status.IMPORTING)

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    seller = models.ForeignKey(Seller, models.PROTECT, related_name="uploads")
    file_name = models.CharField(max_length=limits.NAME_LENGTH)
    # Deleted once the upload is finished: each offer keeps the row that it came from.
    file = models.FileField(upload_to=stored_name, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    report = models.JSONField(null=True, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.file_name} ({self.status})"
