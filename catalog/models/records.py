"""What the publisher has worked out across products. It alone writes these.

They name other rows by plain numbers, so that it never makes a writer wait.
"""

from django.db import models

from catalog import limits


class BrandSpelling(models.Model):
    """One seller's way to write a brand."""

    brand = models.CharField(max_length=limits.NAME_LENGTH)  # its key
    spelling = models.CharField(max_length=limits.NAME_LENGTH)
    seller_key = models.BigIntegerField()

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=("brand", "spelling", "seller_key"), name="brand_spelled_once"
            ),
        )

    def __str__(self) -> str:
        return self.spelling


class GroupedOffer(models.Model):
    """An offer with an `item_group_id`, which can be too long to index. Its key is the offer's."""

    id = models.BigIntegerField(primary_key=True)
    group = models.BigIntegerField(db_index=True)  # a hash of the seller and that id

    def __str__(self) -> str:
        return f"offer {self.pk} in group {self.group}"


class Variant(models.Model):
    """A product that is, was or might be in a family. Its key is the product's."""

    id = models.BigIntegerField(primary_key=True)
    family = models.CharField(max_length=20, blank=True)
    # It comes back if a join or a parting is undone.
    former_family = models.CharField(max_length=20, blank=True)
    # Each by name, as [key, text]. With them, a change to one variant need not read the others.
    attributes = models.JSONField(default=dict)
    axes = models.JSONField(default=dict)

    class Meta:
        indexes = (models.Index(fields=("family",), name="variants_by_family"),)

    def __str__(self) -> str:
        return f"product {self.pk} in family {self.family}"
