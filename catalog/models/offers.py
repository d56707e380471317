import secrets
from decimal import Decimal
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from catalog import limits
from catalog.models.categories import Category
from catalog.models.photos import Photo, PhotoSource
from catalog.models.sellers import Seller
from catalog.text import searchable
from common.wording import MessageField

_ID_LETTER_OF_BYTE = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ" * 8
# A curator has called its photo or its price wrong.
MARKED = models.Q(photo_is_wrong=True) | models.Q(price_is_wrong=True)
HAS_BARCODE = models.Q(gtin__gt="")


def new_public_id() -> str:
    """Sixty random bits, so that an id brought from another system cannot meet one by chance."""
    return "P-" + secrets.token_bytes(12).translate(_ID_LETTER_OF_BYTE).decode()


class Product(models.Model):
    """A public id. It either holds offers or redirects, in one hop, to a product that does."""

    public_id = models.CharField(max_length=limits.NAME_LENGTH, unique=True, default=new_public_id)
    imported = models.BooleanField(default=False)
    # The id goes wherever this offer goes. If the offer leaves the product, one that stays behind
    # takes its place. An imported id has none until it is split, and follows its imported offers.
    founder = models.ForeignKey(
        "Offer", models.PROTECT, null=True, blank=True, related_name="founded_products"
    )
    redirect_to = models.ForeignKey(
        "self", models.PROTECT, null=True, blank=True, related_name="redirects"
    )
    # How many offers it holds, unless it redirects. The catalog is listed in this order.
    size = models.PositiveIntegerField(default=1, db_default=1)

    class Meta:
        indexes = (
            models.Index(
                fields=("-size", "id"),
                condition=models.Q(redirect_to=None),
                name="products_by_size",
            ),
        )

    def __str__(self) -> str:
        return self.public_id


class Condition(models.TextChoices):
    """From best to worst. An offer that states none counts as new."""

    NEW = "new", pgettext_lazy("condition", "New")
    REFURBISHED = "refurbished", pgettext_lazy("condition", "Refurbished")
    USED = "used", pgettext_lazy("condition", "Used")
    OTHER = "other", pgettext_lazy("condition", "Other")


class Offer(models.Model):
    """One seller's offer: the row as it was sent, and beside it the cleaned values."""

    # The unique constraint's index begins with the seller.
    seller = models.ForeignKey(Seller, models.PROTECT, related_name="offers", db_index=False)
    external_id = models.CharField(max_length=limits.NAME_LENGTH)
    title = models.CharField(max_length=limits.TITLE_LENGTH)
    description = models.TextField(blank=True)
    brand = models.TextField(blank=True)
    gtin = models.CharField(max_length=14, blank=True)
    mpn = models.TextField(blank=True)
    price = models.DecimalField(
        max_digits=limits.PRICE_DIGITS, decimal_places=limits.PRICE_DECIMALS, null=True, blank=True
    )
    currency = models.CharField(max_length=3, blank=True)
    # The one in force: a curator's correction, else what the sent name is mapped to, else as sent.
    category = models.ForeignKey(
        Category, models.PROTECT, null=True, blank=True, related_name="offers"
    )
    product_type = models.TextField(blank=True)
    image_link = models.TextField(blank=True)
    available = models.BooleanField(default=True)
    condition = models.CharField(max_length=16, choices=Condition, blank=True)
    shipping_price = models.DecimalField(
        max_digits=limits.PRICE_DIGITS, decimal_places=limits.PRICE_DECIMALS, null=True, blank=True
    )
    delivery_days = models.PositiveSmallIntegerField(null=True, blank=True)
    item_group_id = models.TextField(blank=True)
    product_kind = models.TextField(blank=True)
    # The id of the product that its seller says it is for.
    for_product = models.TextField(blank=True, default="", db_default="")
    tags = models.JSONField(default=list, blank=True)
    attributes = models.JSONField(default=dict, blank=True)
    sent = models.JSONField(default=dict, blank=True)
    # The start and end of a sale that are yet to come: [[Unix seconds, amount, as written], ...].
    later_prices = models.JSONField(null=True, blank=True)

    # Of everything above, so that an import knows an unchanged row without loading it.
    digest = models.CharField(max_length=32, blank=True)
    search_text = models.TextField(blank=True)
    # Rises with every change but one of stock, shipping or delivery alone.
    revision = models.PositiveIntegerField(default=1)
    # How many of those rises came of a new price alone: the rest changed the content.
    repricings = models.PositiveIntegerField(default=0, db_default=0)
    updated_at = models.DateTimeField(default=timezone.now)
    # A withdrawn offer is not available, stays in its product, and is listed again when sent again.
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    # It is withdrawn because the import that created it was reverted, and is no evidence.
    is_reverted = models.BooleanField(default=False, db_default=False)
    # When the first of `later_prices` takes effect, or the offer expires.
    price_due_at = models.DateTimeField(null=True, blank=True)
    # When the request arrived that last sent or withdrew the whole offer and, in Unix seconds by
    # column, those that changed a part since. An earlier request that is applied late yields.
    set_at = models.DateTimeField(null=True, blank=True)
    patched_at = models.JSONField(null=True, blank=True)

    # What came of the first of its photos, which is the one that matching uses.
    photo = models.ForeignKey(Photo, models.PROTECT, null=True, blank=True, related_name="offers")
    photo_note = MessageField(blank=True)

    sent_category = models.ForeignKey(
        Category, models.PROTECT, null=True, blank=True, related_name="+", db_index=False
    )
    corrected_category = models.ForeignKey(
        Category, models.PROTECT, null=True, blank=True, related_name="+"
    )
    # A curator's marks, which hold until the seller sends another photo or price.
    photo_is_wrong = models.BooleanField(default=False, db_default=False)
    price_is_wrong = models.BooleanField(default=False, db_default=False)
    # Remembered, because the same picture under a new address is no correction.
    rejected_photo = models.ForeignKey(
        Photo, models.PROTECT, null=True, blank=True, related_name="+"
    )
    # Its amount and currency. Remembered, because a change of a cent is no correction either.
    rejected_price = models.JSONField(null=True, blank=True)

    product = models.ForeignKey(Product, models.PROTECT, related_name="offers")
    imported_product = models.ForeignKey(
        Product, models.PROTECT, null=True, blank=True, related_name="imported_offers"
    )

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("seller", "external_id"), name="offer_name_is_unique"),
        )
        indexes = (
            models.Index(
                fields=("price_due_at",),
                condition=models.Q(price_due_at__isnull=False),
                name="offers_with_a_price_due",
            ),
            models.Index(fields=("sent_category", "seller"), name="senders_of_categories"),
            models.Index(
                fields=("seller", "external_id"),
                condition=models.Q(withdrawn_at__isnull=False),
                name="withdrawn_offers",
            ),
            models.Index(fields=("seller",), condition=MARKED, name="marked_offers"),
            models.Index(fields=("gtin",), condition=HAS_BARCODE, name="offers_by_barcode"),
        )

    def __str__(self) -> str:
        return self.title

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.search_text = searchable(self.title, self.brand, self.mpn, self.gtin, self.external_id)
        super().save(*args, **kwargs)

    @property
    def trusted_price(self) -> Decimal | None:
        return None if self.price_is_wrong else self.price

    @property
    def trusted_photo(self) -> Photo | None:
        return None if self.photo_is_wrong else self.photo


class SearchText(models.Model):
    """A copy of `Offer.search_text`, which PostgreSQL indexes. See `catalog.search.index`."""

    id = models.BigIntegerField(primary_key=True)  # the offer's
    text = models.TextField()

    def __str__(self) -> str:
        return self.text


class OfferPhoto(models.Model):
    """One of the photos that an offer names. The main one has position 0."""

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="photo_links", db_index=False)
    position = models.PositiveSmallIntegerField()
    source = models.ForeignKey(PhotoSource, models.PROTECT, related_name="links")

    class Meta:
        ordering = ("position",)
        constraints = (
            models.UniqueConstraint(fields=("offer", "position"), name="one_photo_per_position"),
        )

    def __str__(self) -> str:
        return f"offer {self.offer_id}: photo {self.position}"
