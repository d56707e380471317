from django.conf import settings
from django.db import models
from django.utils import timezone


class Import(models.Model):
    """A file that was stored. Its chunks say what it replaced, while it can be reverted."""

    class Kind(models.TextChoices):
        OFFERS = "offers"
        GROUPS = "groups"

    class Channel(models.TextChoices):
        SELLER = "seller"
        PLATFORM = "platform"
        CONSOLE = "console"
        COMMAND = "command"

    kind = models.CharField(max_length=10, choices=Kind)
    channel = models.CharField(max_length=10, choices=Channel)
    file_name = models.TextField(blank=True)
    seller_name = models.TextField(blank=True)
    # The id of the upload that brought it.
    reference = models.CharField(max_length=36, blank=True, db_index=True)
    # Of the file. While a reverted import has one, the same file is refused.
    fingerprint = models.CharField(max_length=64, blank=True, db_index=True)
    arrived_at = models.DateTimeField()
    created_at = models.DateTimeField(default=timezone.now)
    created = models.PositiveIntegerField(default=0)
    updated = models.PositiveIntegerField(default=0)
    withdrawn = models.PositiveIntegerField(default=0)
    # Its own moves have keys above the first of these, up to the second.
    moves_after = models.BigIntegerField(default=0)
    moves_until = models.BigIntegerField(default=0)
    # While it is stored a batch at a time: when the latest batch was.
    storing_at = models.DateTimeField(null=True, blank=True)
    # It never ended, and so is reverted without anybody's order.
    was_interrupted = models.BooleanField(default=False, db_default=False)
    revert_ordered_at = models.DateTimeField(null=True, blank=True)
    # Without one, a command ordered it.
    reverted_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )
    reverted_at = models.DateTimeField(null=True, blank=True)
    # How many offers the revert did what to.
    outcome = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return f"import {self.pk}"


class ImportChunk(models.Model):
    """What one batch of an import replaced, as JSON. One row a batch keeps imports fast."""

    class Kind(models.TextChoices):
        CREATED = "created"
        CHANGED = "changed"
        WITHDRAWN = "withdrawn"
        GROUPED = "grouped"

    record = models.ForeignKey(Import, models.CASCADE, related_name="chunks")
    kind = models.CharField(max_length=10, choices=Kind)
    size = models.PositiveIntegerField()
    entries = models.TextField()
    # Set once its offers have their values back: those whose products are to follow.
    restored = models.JSONField(null=True, blank=True)
    is_regrouped = models.BooleanField(default=False)

    class Meta:
        db_table = "catalog_importpart"

    def __str__(self) -> str:
        return f"import {self.record_id}: {self.size} {self.kind}"


class HeldNews(models.Model):
    """Offers that an unfinished import has stored. The engines hear of them when it ends."""

    record = models.ForeignKey(Import, models.CASCADE, related_name="held_news")
    topic = models.TextField(default="")
    offer_ids = models.JSONField()

    class Meta:
        verbose_name_plural = "held news"

    def __str__(self) -> str:
        return f"import {self.record_id}: {len(self.offer_ids)} offers"
