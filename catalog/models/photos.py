from django.db import models

from catalog import limits
from common.wording import MessageField


class Photo(models.Model):
    """A picture, named by the hash of the file that it came in. The size is the stored copy's."""

    sha256 = models.CharField(max_length=64, unique=True)
    width = models.PositiveSmallIntegerField()
    height = models.PositiveSmallIntegerField()
    # When the clean-up first found that nothing names it.
    unused_since = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.sha256


class PhotoSource(models.Model):
    """A web address, or a local file as it was when read, and what came of it."""

    key = models.CharField(max_length=32, unique=True)
    address = models.TextField()
    host = models.CharField(max_length=limits.NAME_LENGTH, blank=True)
    photo = models.ForeignKey(Photo, models.PROTECT, null=True, blank=True, related_name="sources")
    note = MessageField(blank=True, help_text="Why there is no photo.")
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(
        null=True, blank=True, db_index=True, help_text="When to fetch it. Empty once settled."
    )

    class Meta:
        indexes = (models.Index(fields=("host", "due_at"), name="photos_due_by_host"),)

    def __str__(self) -> str:
        return self.address
