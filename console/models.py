from django.db import models

from catalog.models import Category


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
