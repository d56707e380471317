from django.db import models
from django.utils.translation import gettext_lazy

from catalog import limits
from catalog.models import Category, Offer, Photo
from reviews.models import Decision


class Reason(models.TextChoices):
    CATEGORY = "category", gettext_lazy("Wrong category")
    PHOTO = "photo", gettext_lazy("Photo and title disagree")
    PRICE = "price", gettext_lazy("Price off by a factor")
    UNFILED = "unfiled", gettext_lazy("No category")


class Assessment(models.Model):
    """What the models made of one revision of an offer."""

    offer = models.OneToOneField(Offer, models.CASCADE, related_name="assessment")
    revision = models.PositiveIntegerField()
    # Without the repricings. While it stands, only the price has to be judged again.
    content_revision = models.PositiveIntegerField(default=0)
    # The models' versions, so that the work left to do is a query.
    scored_under = models.CharField(max_length=64)
    suspicion = models.FloatField(db_index=True)
    reason = models.CharField(max_length=10, choices=Reason)
    ensemble = models.FloatField()
    # How well it fits its own category, for choosing typical and untypical members.
    typicality = models.FloatField()
    # The likeliest other categories, best first, as [category id, likelihood].
    suggestions = models.JSONField()
    # The named numbers that were weighed into the suspicion.
    evidence = models.JSONField()
    # Its price over the usual one, which is its product's or else its category's.
    price_factor = models.FloatField(null=True)
    price_against_product = models.BooleanField()
    # How far from its category's log price its title leads one to expect it.
    expected_price_gap = models.FloatField(default=0)

    class Meta:
        indexes = (models.Index(fields=("-typicality", "offer"), name="most_typical_first"),)

    def __str__(self) -> str:
        return f"offer {self.offer_id}: suspicion {self.suspicion:.2f}"


class Finding(models.TextChoices):
    BELONGS = "belongs"
    REFERENCE = "reference"  # it belongs, and is a model member of its category
    MOVE = "move"
    STAYS = "stays"  # it is kept in its category, against its seller's wish
    WRONG_PHOTO = "wrong_photo"
    WRONG_PRICE = "wrong_price"


# The findings that choose or confirm a category.
FILINGS = (Finding.BELONGS, Finding.REFERENCE, Finding.MOVE, Finding.STAYS)


class Ruling(models.Model):
    """A decision in force. Its history is in `reviews`."""

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="rulings")
    finding = models.CharField(max_length=12, choices=Finding)
    # Where the curator left the offer.
    category = models.ForeignKey(Category, models.PROTECT, null=True, related_name="+")
    # The assessment's evidence when it was judged, from which the weighing learns.
    evidence = models.JSONField()
    # What it was asked about, if anything.
    reason = models.CharField(max_length=10, choices=Reason, blank=True)

    # The offer as the curator saw it. The ruling speaks of nothing else.
    title = models.CharField(max_length=limits.TITLE_LENGTH)
    photo = models.ForeignKey(Photo, models.PROTECT, null=True, related_name="+")
    price = models.DecimalField(
        max_digits=limits.PRICE_DIGITS, decimal_places=limits.PRICE_DECIMALS, null=True
    )

    decision = models.OneToOneField(Decision, models.PROTECT, null=True, related_name="+")
    # What an undo puts back: the offer's earlier correction or mark, and its assessment.
    before = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"offer {self.offer_id}: {self.finding}"
