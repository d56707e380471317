from django.conf import settings
from django.db import models
from django.utils import timezone

from catalog import limits
from catalog.models.imports import Import
from catalog.models.offers import Offer, Product
from catalog.models.photos import Photo


class Choice(models.Model):
    """A curator's title or photo for a product. An offer carries it through merges and splits.

    Of those that a product's offers carry and that have not ended, the newest counts.
    """

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="choices")
    # Either a title or a photo.
    title = models.CharField(max_length=limits.TITLE_LENGTH, blank=True)
    search_text = models.TextField(blank=True)
    photo = models.ForeignKey(Photo, models.PROTECT, null=True, blank=True, related_name="+")
    curator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    # Ended by nobody, it was about a product that the offer's id no longer names.
    ended_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    ended_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.title or f"photo {self.photo_id}"


class Move(models.Model):
    """An offer changed product, and why. Append-only."""

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="moves")
    from_product = models.ForeignKey(Product, models.PROTECT, related_name="moves_out")
    to_product = models.ForeignKey(Product, models.PROTECT, related_name="moves_in")
    source = models.CharField(max_length=16)
    reference = models.TextField(blank=True)
    # The matcher's record of the run that made the move, or whose revert did.
    run = models.PositiveBigIntegerField(null=True, blank=True, db_index=True)
    # The decisions, given as one, that made it. Plain keys, because `reviews` is a layer above.
    first_decision = models.PositiveBigIntegerField(null=True, blank=True)
    last_decision = models.PositiveBigIntegerField(null=True, blank=True)
    reverted_import = models.ForeignKey(
        Import, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"offer {self.offer_id}: product {self.from_product_id} to {self.to_product_id}"
