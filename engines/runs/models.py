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
