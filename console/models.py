from uuid import uuid4

from django.db import models
from django.utils import timezone

from catalog.models import Category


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


class Census(models.Model):
    """The latest count of a catalog that is too large to count for each page. There is one."""

    metrics = models.JSONField()
    counted_at = models.DateTimeField()

    class Meta:
        verbose_name_plural = "censuses"

    def __str__(self) -> str:
        return f"counted at {self.counted_at}"


class ShadowReport(models.Model):
    """What going live would publish in a category, or without one in the whole catalog."""

    category = models.ForeignKey(Category, models.CASCADE, null=True, related_name="+")
    metrics = models.JSONField()
    # Every difference, as gzipped CSV.
    file = models.FileField()
    begun_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.category or 'the whole catalog'} at {self.begun_at}"


class Estimates(models.Model):
    """The one row with the matcher's last report on quality."""

    report = models.JSONField()
    made_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"the estimates of {self.made_at}"
