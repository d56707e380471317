from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from catalog.models import Category, Offer
from engines.versions.models import ModelVersion
from matcher.names import REVERTED
from reviews.models import Decision, ReviewItem

LIKE_VARIANTS = Q(findings__gte=4096)  # as in `Finding`, whose module loads NumPy


class OfferPair(models.Model):
    """Two offers, the older on the left."""

    # The unique constraint's index begins with the left offer.
    left = models.ForeignKey(Offer, models.CASCADE, related_name="+", db_index=False)
    right = models.ForeignKey(Offer, models.CASCADE, related_name="+")

    class Meta:
        abstract = True
        constraints = (models.UniqueConstraint(fields=("left", "right"), name="one_%(class)s"),)

    def __str__(self) -> str:
        return f"offers {self.left_id} and {self.right_id}"

    @property
    def pair(self) -> tuple[int, int]:
        return self.left_id, self.right_id


class Pair(OfferPair):
    """A compared pair and its scores. Those of the networks and the model are log odds."""

    # Offers are never deleted, and checking for them would double the time it takes to store pairs.
    left = models.ForeignKey(
        Offer, models.CASCADE, related_name="+", db_index=False, db_constraint=False
    )
    right = models.ForeignKey(Offer, models.CASCADE, related_name="+", db_constraint=False)

    text = models.FloatField(null=True)  # empty while the model has no text network
    # Empty unless both offers have a photo.
    photo = models.FloatField(null=True)
    photo_cosine = models.FloatField(null=True)
    inliers = models.FloatField(null=True)
    joint = models.FloatField(null=True)
    evidence = models.FloatField()
    correction = models.FloatField()
    rivalry = models.FloatField()
    conflict = models.PositiveSmallIntegerField()
    findings = models.PositiveSmallIntegerField(default=0)  # the bits of `Finding`
    probability = models.FloatField()

    class Meta(OfferPair.Meta):
        abstract = False
        indexes = (
            models.Index(fields=("left",), condition=LIKE_VARIANTS, name="variants_by_left"),
            models.Index(fields=("right",), condition=LIKE_VARIANTS, name="variants_by_right"),
        )


class NamedProduct(models.Model):
    """An offer whose seller named its product, and the offer there that it is checked against."""

    offer = models.OneToOneField(Offer, models.CASCADE, primary_key=True, related_name="+")
    anchor = models.ForeignKey(Offer, models.CASCADE, related_name="+", db_index=False)

    def __str__(self) -> str:
        return f"offer {self.offer_id} names the product of offer {self.anchor_id}"


class Displacement(models.Model):
    """The decisions and questions that gave way to one answer. An undo brings them back.

    Like decisions, they are never changed or deleted.
    """

    def __str__(self) -> str:
        return f"displacement {self.pk}"


class JudgedPair(OfferPair):
    same = models.BooleanField()
    # Each offer's title and barcode as judged, to notice when an id is reused for another product.
    identity = models.JSONField()
    were_together = models.BooleanField()
    audited_probability = models.FloatField(null=True)
    displaced = models.ForeignKey(
        Displacement, models.PROTECT, null=True, related_name="+", db_index=False
    )

    class Meta(OfferPair.Meta):
        abstract = True


class Judgement(JudgedPair):
    """A decision in force. Its history is in `reviews`."""


class DisplacedJudgement(JudgedPair):
    displacement = models.ForeignKey(Displacement, models.CASCADE, related_name="judgements")
    decision = models.ForeignKey(Decision, models.PROTECT, related_name="+")

    class Meta:
        constraints = ()  # a pair can give way more than once


class DisplacedQuestion(OfferPair):
    """A reopened question or an audit. Ordinary ones come back by themselves, from the scores."""

    displacement = models.ForeignKey(Displacement, models.CASCADE, related_name="questions")
    reopened = models.BooleanField()
    vetoed = models.BooleanField()
    audited_probability = models.FloatField(null=True)

    class Meta:
        constraints = ()


class CannotLink(models.Model):
    """Two offers from either side of a "different" between whole products.

    While that judgement stands, the model may not merge them. They are no label.
    """

    left = models.ForeignKey(Offer, models.CASCADE, related_name="+")
    right = models.ForeignKey(Offer, models.CASCADE, related_name="+")
    judged_left = models.ForeignKey(Offer, models.CASCADE, related_name="+")
    judged_right = models.ForeignKey(Offer, models.CASCADE, related_name="+")

    class Meta:
        db_table = "matcher_bystanders"

    def __str__(self) -> str:
        return f"offers {self.left_id} and {self.right_id}"


class MustLink(models.Model):
    """An offer that a curator saw when answering "same". It is no label.

    Those of one item stay together, whatever the scores and policies, until an answer parts them.
    """

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="+")
    item = models.ForeignKey(ReviewItem, models.CASCADE, related_name="+")
    # The product that it was shown in.
    side = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"offer {self.offer_id} in the answer to item {self.item_id}"


class Question(OfferPair):
    """A pair that is worth asking about. Only the most valuable are open in the review queue."""

    is_open = models.BooleanField(default=True, db_default=True)
    # What its item in the queue is made from.
    priority = models.FloatField(default=0, db_default=0)
    score = models.FloatField(default=0, db_default=0)
    category = models.ForeignKey(
        Category, models.SET_NULL, null=True, related_name="+", db_index=False
    )
    department = models.PositiveBigIntegerField(default=0, db_default=0)
    reason = models.CharField(max_length=40, default="", db_default="")
    sides = models.JSONField(null=True)

    # Its decision was undone, so it stays open whatever the model says...
    reopened = models.BooleanField(default=False)
    # ...and the model may not merge it meanwhile.
    vetoed = models.BooleanField(default=False)
    audited_probability = models.FloatField(null=True)

    class Meta(OfferPair.Meta):
        abstract = False
        indexes = (
            models.Index(
                fields=("id",),
                condition=Q(vetoed=True) | Q(reopened=True) | Q(audited_probability__isnull=False),
                name="special_questions",
            ),
            models.Index(fields=("is_open", "-priority", "id"), name="questions_by_value"),
            models.Index(
                fields=("department", "-priority", "id"),
                condition=Q(is_open=False),
                name="waiting_questions",
            ),
        )


class Merge(models.Model):
    """An offer's part in an automatic merge.

    Offers with one label stay together, whatever their scores, for as long as they share a product.
    """

    # In place of `merge_at=auto`. It is above every number, so no change of policy lapses it.
    AUTOMATIC = 2.0
    # Below every number, for a merge that rested on answers which have been undone.
    LAPSED = -1.0
    UNCHECKED = 0

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="+")
    label = models.PositiveBigIntegerField(db_index=True)
    # The offer's policy at the time. The merge lapses under a higher one.
    merge_at = models.FloatField()
    made_at = models.DateTimeField(default=timezone.now, db_index=True)
    # The decision during which it formed, if no run made it. Undoing that ends it.
    answer = models.ForeignKey(Decision, models.PROTECT, null=True, related_name="+")

    # As the last run saw the offer, to tell a seller's edit from a new model's opinion:
    # its revision without repricings, and whether a pair within the merge was vetoed...
    content = models.PositiveIntegerField()
    vetoed = models.BooleanField()
    # ...and a fingerprint of what the price and attribute checks went by.
    checks = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"offer {self.offer_id} in merge {self.label}"


class OfferState(models.Model):
    """What an offer was like when it was last scored. The work to do follows from it."""

    offer = models.OneToOneField(Offer, models.CASCADE, related_name="match_state")
    revision = models.PositiveIntegerField()
    text_digest = models.CharField(max_length=32)
    identity = models.JSONField()
    grouped = models.BooleanField(db_index=True)
    # No run has yet placed it, or counted it into one that awaits approval.
    is_new = models.BooleanField(default=True, db_default=True)
    # As the queue last heard. Nobody is asked about a withdrawn offer.
    withdrawn = models.BooleanField(default=False, db_default=False)
    # Scored beside a run over the whole catalog, which scores it again when it ends.
    provisional = models.BooleanField(default=False, db_default=False)

    class Meta:
        indexes = (
            models.Index(fields=("id",), condition=Q(provisional=True), name="provisional_states"),
            models.Index(
                fields=("offer",), condition=Q(text_digest=REVERTED), name="reverted_states"
            ),
        )

    def __str__(self) -> str:
        return f"offer {self.offer_id} at revision {self.revision}"


class OfferTerms(models.Model):
    """What the candidate search knows of an offer, so that no run reads every title."""

    offer = models.OneToOneField(Offer, models.CASCADE, primary_key=True, related_name="terms")
    packed = models.BinaryField(help_text="See `core.candidates.pack_terms`.")
    # The last `IndexBuild` that had begun when it was stored. Later ones hold it.
    after_build = models.PositiveBigIntegerField(default=0, db_default=0, db_index=True)

    def __str__(self) -> str:
        return f"the terms of offer {self.offer_id}"


class IndexBuild(models.Model):
    """A file of the candidate index. It can be built again from the terms, so no backup has it."""

    file = models.CharField(max_length=100, blank=True)  # empty until it is written
    checksum = models.PositiveBigIntegerField(default=0)
    layout = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"build {self.pk} of the candidate index"


class CatalogState(models.Model):
    """The one row that says which models, answers and policies the stored results follow."""

    networks = models.PositiveBigIntegerField(null=True)
    scored_under = models.CharField(max_length=64, blank=True)
    weighed_under = models.CharField(max_length=64, blank=True)  # what the evidence follows
    scored_answers = models.BinaryField(default=b"", help_text="As `Material.judged` has them.")
    titles_under = models.JSONField(default=list)
    grouped_under = models.CharField(max_length=64, blank=True)
    # Those of the last run that went ahead: the policies, as [name, category, value], and model.
    accepted_policies = models.JSONField(default=list)
    accepted_version = models.PositiveBigIntegerField(null=True)
    # Kept here so that a curator's decision can regroup without opening a model.
    relisting = models.JSONField(default=dict)
    automation = models.JSONField(default=dict)
    # It is another whenever terms are stored, so that a process knows when to open the index anew.
    terms_stamp = models.CharField(max_length=32, blank=True)
    census = models.JSONField(default=dict)  # a large catalog's sizes, as last counted
    # The merges that are next to be audited, so that a small run need not read all.
    next_audits = models.JSONField(default=dict, db_default={})

    def __str__(self) -> str:
        return "the state of matching"

    @classmethod
    def load(cls) -> "CatalogState":
        return cls.objects.defer("scored_answers").first() or cls(pk=1)

    @classmethod
    def note(cls, **facts: object) -> None:
        cls.objects.update_or_create(pk=cls.load().pk, defaults=facts)


class Run(models.Model):
    """A run's grouping step. It leaves a record if it moved an offer or awaited approval."""

    class Status(models.TextChoices):
        APPLIED = "applied", pgettext_lazy("run", "Applied")
        AWAITS_APPROVAL = "held", pgettext_lazy("run", "Awaits approval")
        APPROVED = "approved", pgettext_lazy("run", "Approved")
        DISCARDED = "discarded", pgettext_lazy("run", "Discarded")
        OVERTAKEN = "overtaken", pgettext_lazy("run", "Overtaken")
        REVERTING = "reverting", pgettext_lazy("run", "Being reverted")
        REVERTED = "reverted", pgettext_lazy("run", "Reverted")

    status = models.CharField(max_length=10, choices=Status, db_index=True)
    version = models.ForeignKey(ModelVersion, models.PROTECT, null=True, related_name="+")
    # The matching policies that were set, as [name, category path, value].
    policies = models.JSONField(default=list)
    policies_fingerprint = models.CharField(max_length=64)
    # Offers with a higher key arrived after it.
    newest_offer = models.PositiveBigIntegerField(default=0)
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)
    offers_moved = models.PositiveIntegerField(default=0)
    products_changed = models.PositiveIntegerField(default=0)

    # Of a run that awaited approval: since when, and the published products that it would change,
    # of how many.
    waiting_since = models.DateTimeField(null=True)
    at_stake = models.PositiveIntegerField(default=0)
    published = models.PositiveIntegerField(default=0)
    examples = models.JSONField(default=list)
    offers_at_stake = models.BinaryField(default=b"", help_text="Their keys, as 64-bit integers.")

    # Who last approved, discarded or reverted it. No name stands for the command line.
    ruled_by = models.TextField(blank=True)
    ruled_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"run {self.pk}"

    @classmethod
    def waiting(cls) -> "models.QuerySet[Run]":
        """Those that await approval, or have it and have not yet begun."""
        waiting = cls.objects.filter(status__in=(cls.Status.AWAITS_APPROVAL, cls.Status.APPROVED))
        return waiting.defer("offers_at_stake").order_by("pk")

    @property
    def share_at_stake(self) -> float:
        return self.at_stake / max(self.published, 1)


class FrozenOffer(models.Model):
    """A run was reverted or discarded, so scores leave this offer in its product."""

    offer = models.ForeignKey(Offer, models.CASCADE, related_name="+", db_index=False)
    run = models.ForeignKey(Run, models.CASCADE, related_name="frozen_offers")

    class Meta:
        db_table = "matcher_pin"
        constraints = (models.UniqueConstraint(fields=("offer", "run"), name="pinned_once"),)

    def __str__(self) -> str:
        return f"offer {self.offer_id} after run {self.run_id}"
