from django.db import models
from django.utils import timezone

from catalog.models import Seller


class IdempotencyRecord(models.Model):
    """The first answer to a request that came with an `Idempotency-Key`."""

    # The unique constraint's index begins with the seller. None is the platform.
    seller = models.ForeignKey(
        Seller, models.CASCADE, null=True, blank=True, related_name="+", db_index=False
    )
    key = models.CharField(max_length=255)
    fingerprint = models.CharField(max_length=64)
    status = models.PositiveSmallIntegerField()
    location = models.TextField(blank=True)
    # JSON as text, which keeps the order of its keys.
    answer = models.TextField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("seller", "key"), name="one_answer_per_key"),
        )

    def __str__(self) -> str:
        return f"key {self.key} of seller {self.seller_id}"
