from django.db import models
from django.utils import timezone

from catalog.models import Offer, Photo
from jobs.registry import KINDS


class SetAside(models.Model):
    """An engine crashed on this revision of an offer, or on its photo, and goes on without it."""

    engine = models.CharField(max_length=50, help_text="The kind of its job.")
    offer = models.ForeignKey(Offer, models.CASCADE, related_name="+")
    revision = models.PositiveIntegerField()
    # If there is one, every engine goes on with the offer and without the photo.
    photo = models.ForeignKey(Photo, models.CASCADE, null=True, related_name="+")
    error = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("engine", "offer"), name="aside_once"),)

    def __str__(self) -> str:
        return f"offer {self.offer_id}, set aside by {self.engine}"

    @property
    def engine_label(self) -> str:
        return str(KINDS[self.engine].label)


class Notice(models.Model):
    """Offers and products that an engine has heard of, and has yet to look at."""

    engine = models.CharField(max_length=50, help_text="The kind of its job.")
    offer_ids = models.JSONField(default=list)
    product_ids = models.JSONField(default=list)
    size = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"notice {self.pk} for {self.engine}"


class Survey(models.Model):
    """An engine's last look at every offer."""

    engine = models.CharField(max_length=50, unique=True, help_text="The kind of its job.")
    context = models.CharField(max_length=64, blank=True)
    since = models.PositiveIntegerField(help_text="The size of the notices that it has had since.")

    def __str__(self) -> str:
        return f"survey by {self.engine}"
