from uuid import uuid4

from django.db import models
from django.utils.translation import gettext_lazy

from catalog import limits
from catalog.models import Offer

MICROSECONDS = 1_000_000


class Shopper(models.Model):
    """Someone whom the storefront calls a user. Nothing else holds their name."""

    name = models.CharField(max_length=limits.NAME_LENGTH, unique=True)

    def __str__(self) -> str:
        return self.name


class Action(models.TextChoices):
    VIEW = "view", gettext_lazy("viewed")
    CLICK = "click", gettext_lazy("clicked")
    CART = "cart", gettext_lazy("put in the cart")
    PURCHASE = "purchase", gettext_lazy("bought")


class ShopperEvent(models.Model):
    """Kept by offer, so that it follows the offer from product to product."""

    # The unique constraint's index begins with the shopper.
    shopper = models.ForeignKey(Shopper, models.CASCADE, related_name="events", db_index=False)
    offer = models.ForeignKey(Offer, models.CASCADE, related_name="shopper_events")
    action = models.CharField(max_length=10, choices=Action)
    at = models.BigIntegerField(help_text="Microseconds since 1970. The key orders equal times.")

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=("shopper", "at", "offer", "action"), name="event_is_stored_once"
            ),
        )

    def __str__(self) -> str:
        return f"shopper {self.shopper_id}: {self.action} of offer {self.offer_id}"


class Relation(models.Model):
    """A link of a knowledge graph. It counts wherever both names are tags."""

    head = models.CharField(max_length=limits.NAME_LENGTH)
    relation = models.CharField(max_length=limits.NAME_LENGTH)
    tail = models.CharField(max_length=limits.NAME_LENGTH)
    weight = models.FloatField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("head", "relation", "tail"), name="one_weight_each"),
        )

    def __str__(self) -> str:
        return f"{self.head} {self.relation} {self.tail}"


class TermBlock(models.Model):
    """The terms that a batch of offers mentioned when it was read. Any may be deleted."""

    # Packed arrays: the offers with the stamps of their wordings, and their mentions.
    contents = models.BinaryField()
    mentions = models.BinaryField()

    def __str__(self) -> str:
        return f"block {self.pk}"


class OfferRange(models.Model):
    """The offers with neighbouring keys, as the index has seen them."""

    number = models.BigIntegerField(unique=True)
    checksum = models.CharField(max_length=16)
    offers = models.BinaryField()

    def __str__(self) -> str:
        return f"range {self.number}"


class IndexPatch(models.Model):
    """Products that changed after a build, as packed arrays. They are laid over its index."""

    file = models.CharField(max_length=200, help_text="The build's.")
    offers = models.PositiveIntegerField()
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"patch {self.pk}"


class Build(models.Model):
    """The one index in use. It is derived, so a new one replaces it and its file."""

    file = models.CharField(max_length=200)
    checksum = models.CharField(max_length=64)
    # Fingerprints of what it was built from: the offers alone, and everything.
    catalog = models.CharField(max_length=64)
    fingerprint = models.CharField(max_length=64)
    # Of all but the offers, and the categories after this one. While it stands, a patch will do.
    basis = models.CharField(max_length=64, default="")
    last_category = models.BigIntegerField(default=0)
    metrics = models.JSONField(default=dict)
    built_at = models.DateTimeField()
    stamp = models.UUIDField(default=uuid4, help_text="Changes with whatever changes an answer.")

    def __str__(self) -> str:
        return self.file
