from django.conf import settings
from django.db import models
from django.utils import timezone

from catalog import limits
from catalog.models.imports import Import
from catalog.models.offers import Offer, Product
from catalog.models.photos import Photo


class Choice(models.Model):
    """A curator's value for a product's field. An offer carries it through merges and splits.

    Of those for one field that a product's offers carry and that have not ended, the newest counts.
    """

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="choices")
    # As `catalog.products.choices` names them.
    field = models.CharField(max_length=limits.NAME_LENGTH, default="title")
    # Empty for a photo, and for a field that is left out.
    value = models.TextField(blank=True)
    # What the field showed without a choice. An undo goes back to it, unless another is better.
    replaced = models.TextField(blank=True, default="", db_default="")
    # No offer said it, so in a split it stays with the product.
    is_typed = models.BooleanField(default=False, db_default=False)
    search_text = models.TextField(blank=True)  # of a title
    photo = models.ForeignKey(Photo, models.PROTECT, null=True, blank=True, related_name="+")
    curator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    # Ended by nobody, it was about a product that the offer's id no longer names.
    ended_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, related_name="+"
    )
    ended_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = (models.Index(fields=("field",), name="choices_by_field"),)

    def __str__(self) -> str:
        return f"{self.field}: {self.value or self.photo_id}"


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
