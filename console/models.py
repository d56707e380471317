from uuid import uuid4

from django.db import models
from django.utils import timezone


def _storage_name(instance: models.Model, given: str) -> str:
    return f"offer-files/{uuid4().hex}"


class OfferFile(models.Model):
    """A file of offers that an admin sent from the browser. It is kept until it is imported."""

    name = models.CharField(max_length=255)
    file = models.FileField(upload_to=_storage_name, blank=True)
    seller = models.TextField(blank=True, help_text="Of the rows that name none.")
    attempts = models.PositiveSmallIntegerField(default=0)
    report = models.JSONField(default=dict)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return self.name
