"""Only the publisher writes these, but for the backlog.

They name the working catalog's rows by plain numbers: what was published must outlast whatever
happens there, and must never make a writer there wait.
"""

from django.db import models


class ChangeType(models.TextChoices):
    CREATED = "product.created"
    MERGED = "product.merged"
    SPLIT = "product.split"
    REDIRECTED = "product.redirected"
    REMOVED = "product.removed"
    OFFERS_ADDED = "offers.added"
    OFFERS_WITHDRAWN = "offers.withdrawn"
    OFFERS_MOVED = "offers.moved"
    OFFERS_CHANGED = "offers.changed"
    CATEGORY_CHANGED = "category.changed"
    TITLE_CHANGED = "title.changed"
    PHOTO_CHANGED = "photo.changed"
    BEST_OFFER_CHANGED = "best_offer.changed"
    # The description, brand, barcodes, attributes or gallery.
    DETAILS_CHANGED = "details.changed"
    FAMILY_CHANGED = "family.changed"


class Version(models.Model):
    """What was published under one product id, from one change until another."""

    # The number of the change that began it.
    id = models.BigIntegerField(primary_key=True)
    until = models.BigIntegerField(null=True)
    product_key = models.BigIntegerField()
    public_id = models.TextField()
    redirect_key = models.BigIntegerField(null=True)
    # None once removed. The row stays, so that the id can redirect if it is merged later.
    # Read it with `load_records`.
    record = models.JSONField(null=True)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=("product_key",), condition=models.Q(until=None), name="one_current_version"
            ),
        )
        indexes = (
            models.Index(
                fields=("redirect_key",),
                condition=models.Q(redirect_key__isnull=False),
                name="published_redirects",
            ),
            models.Index(
                fields=("until",), condition=models.Q(until__isnull=False), name="ended_versions"
            ),
        )

    def __str__(self) -> str:
        return f"{self.public_id} since change {self.pk}"


class OfferVersion(models.Model):
    """A part that a product's versions share, from one until another. See `stored_records`."""

    product_key = models.BigIntegerField()
    offer_key = models.BigIntegerField()
    since = models.BigIntegerField()
    until = models.BigIntegerField(null=True)
    terms = models.JSONField()

    class Meta:
        indexes = (
            models.Index(fields=("product_key", "until"), name="offer_versions_of_product"),
            models.Index(
                fields=("until",),
                condition=models.Q(until__isnull=False),
                name="ended_offer_versions",
            ),
        )

    def __str__(self) -> str:
        return f"offer {self.offer_key} since change {self.since}"


class PublishedOffer(models.Model):
    """Where the storefront has an offer now. Its key is the offer's."""

    id = models.BigIntegerField(primary_key=True)
    product_key = models.BigIntegerField(db_index=True)
    category_key = models.BigIntegerField(null=True, db_index=True)

    def __str__(self) -> str:
        return f"offer {self.pk} in product {self.product_key}"


class Change(models.Model):
    """One entry of the feed. Its key is its number: from 1, without gaps, in commit order."""

    id = models.BigIntegerField(primary_key=True)
    type = models.CharField(max_length=20, choices=ChangeType)
    version_key = models.BigIntegerField()
    details = models.JSONField(default=dict)
    # The last of the changes that must reach a reader together. Only here can a page end.
    closes_group = models.BooleanField()
    published_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.pk}: {self.type}"


class Backlog(models.Model):
    """A part of the catalog that may differ from what is published."""

    class Scope(models.TextChoices):
        OFFERS = "offers"
        PRODUCTS = "products"
        SELLERS = "sellers"
        CATEGORIES = "categories"
        BRANDS = "brands"  # its keys are those of their spellings
        EVERYTHING = "everything"

    scope = models.CharField(max_length=10, choices=Scope)
    keys = models.JSONField(default=list)
    # The key of the last offer or product that was compared.
    position = models.BigIntegerField(default=0)
    # Small ones go first, so that a new price does not wait behind an import.
    size = models.PositiveIntegerField(db_index=True)

    def __str__(self) -> str:
        return f"{self.scope} after {self.position}"


class Upkeep(models.Model):
    """One row. The table is also the publisher's lock."""

    done_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"done at {self.done_at}"
