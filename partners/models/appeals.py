import uuid
from copy import copy

from django.db import models
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from catalog.models import Category, Offer, Product, Seller
from common.wording import MessageField
from matcher.models import Displacement


class Appeal(models.Model):
    """A seller's dispute of the product or the category of one of its offers."""

    class Kind(models.TextChoices):
        MATCH = "match"
        CATEGORY = "category"

    class Status(models.TextChoices):
        OPEN = "open", pgettext_lazy("appeal", "Open")
        UPHELD = "upheld", pgettext_lazy("appeal", "Upheld")
        DENIED = "denied", pgettext_lazy("appeal", "Denied")
        WITHDRAWN = "withdrawn", pgettext_lazy("appeal", "Withdrawn")

    public_id = models.UUIDField(default=uuid.uuid4, unique=True)
    seller = models.ForeignKey(Seller, models.PROTECT, related_name="appeals")
    offer = models.ForeignKey(Offer, models.CASCADE, related_name="appeals")
    kind = models.CharField(max_length=10, choices=Kind)
    note = models.TextField()
    # Where the seller wants the offer. A match appeal without a product only wants it taken out.
    product = models.ForeignKey(Product, models.PROTECT, null=True, blank=True, related_name="+")
    category = models.ForeignKey(Category, models.PROTECT, null=True, blank=True, related_name="+")
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN, db_index=True)
    # How it ended, in a sentence for the seller.
    outcome = MessageField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    decided_at = models.DateTimeField(null=True, blank=True)
    # It ended while its offer was in shadow, and reads as open until that goes live.
    is_withheld = models.BooleanField(default=False, db_default=False, db_index=True)

    # The other offers of its product when it was filed. A product's id can stay with either part.
    companion_ids = models.JSONField(default=list)
    # A digest of the offer as it was when decided, to tell a repeat from a new case.
    grounds = models.CharField(max_length=64, blank=True)

    # For an undo: the batch of the decisions that the outcome led to in an engine's queue...
    batch = models.UUIDField(null=True, blank=True)
    # ...of a match appeal, the offers that they were about and what gave way to them...
    placed = models.ManyToManyField(Offer, blank=True, related_name="+")
    displaced = models.ForeignKey(
        Displacement, models.PROTECT, null=True, blank=True, related_name="+"
    )
    # ...and of a category appeal, whether they closed a flag.
    was_flagged = models.BooleanField(default=False)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=("offer", "kind"), condition=models.Q(status="open"), name="one_open_appeal"
            ),
        )

    def __str__(self) -> str:
        return f"{self.kind} appeal for offer {self.offer_id} ({self.status})"

    def as_told(self) -> "Appeal":
        """As its seller may see it. Not for saving."""
        told = copy(self)
        if self.is_withheld:
            told.status, told.outcome, told.decided_at = self.Status.OPEN, "", None
        return told
