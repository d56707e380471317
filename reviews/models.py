from django.db import models
from django.utils import timezone

from access.models import User
from catalog.models import Category, Offer

# The verdict of a decision that only undoes the one it supersedes.
UNDONE = "undone"
# The detail of an undo that is no act of its own, but makes way for another answer.
SET_ASIDE = "set_aside"
ANY_FILTERS = "*"
# The values with which an update ends a lease.
UNLEASED = {"leased_to": None, "leased_until": None}


class Status(models.TextChoices):
    OPEN = "open"
    DECIDED = "decided"
    WITHDRAWN = "withdrawn"


class Source(models.TextChoices):
    CURATOR = "curator"
    FILE = "file"
    SYSTEM = "system"
    APPEAL = "appeal"  # by a curator, who decided one
    SECOND = "second"  # a blind second answer, which is never carried out


class ReviewItem(models.Model):
    """One question for the curators. Only the queue of its kind can read the key and payload."""

    kind = models.CharField(max_length=40)
    key = models.TextField()
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    priority = models.FloatField(default=0)
    score = models.FloatField(default=0)
    category = models.ForeignKey(Category, null=True, on_delete=models.SET_NULL, related_name="+")
    # The offers that it is about, if any.
    first_offer = models.ForeignKey(Offer, null=True, on_delete=models.SET_NULL, related_name="+")
    second_offer = models.ForeignKey(Offer, null=True, on_delete=models.SET_NULL, related_name="+")
    # One of its queue's `reasons`. Curators filter by it, so it must not give an audit away.
    reason = models.CharField(max_length=40, default="", db_default="")
    traffic = models.BigIntegerField(default=0, db_default=0)
    # Only the queue reads it, but for "blind": the item is shown without its score.
    payload = models.JSONField(default=dict)
    leased_to = models.ForeignKey(User, null=True, on_delete=models.SET_NULL, related_name="+")
    leased_until = models.DateTimeField(null=True)
    # The filters of the tab that leased it, or ANY_FILTERS.
    leased_for = models.TextField(default=ANY_FILTERS, db_default=ANY_FILTERS)
    # Loaded in advance, or shown with another item: it is not the question on screen.
    leased_ahead = models.BooleanField(default=False, db_default=False)
    # It waits for an admin, and is served to no one. Its latest referral says why.
    is_passed_on = models.BooleanField(default=False, db_default=False)
    # How many answers were undone before they arrived. It outdates the stamp that they bring.
    cancellations = models.PositiveIntegerField(default=0, db_default=0)
    # Set on a twin: a copy of a decided item, for a second review by anyone but `barred`.
    first_answer = models.OneToOneField(
        "Decision", null=True, on_delete=models.PROTECT, related_name="twin"
    )
    barred = models.ForeignKey(
        User, null=True, on_delete=models.PROTECT, related_name="+", db_index=False
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (
            models.UniqueConstraint(
                fields=["kind", "key"],
                condition=models.Q(first_answer=None),
                name="review_item_key",
            ),
        )
        indexes = (
            models.Index(fields=["kind", "key"], name="review_item_by_key"),
            models.Index(fields=["kind", "status", "-priority", "id"], name="review_item_order"),
            models.Index(
                fields=["kind", "-traffic", "-priority", "id"],
                condition=models.Q(status="open"),
                name="open_items_by_traffic",
            ),
            models.Index(
                fields=["kind", "created_at", "id"],
                condition=models.Q(status="open"),
                name="open_items_by_age",
            ),
            models.Index(
                fields=["kind", "score"],
                condition=models.Q(status="open"),
                name="open_items_by_score",
            ),
            models.Index(
                fields=["kind", "reason", "-priority", "id"],
                condition=models.Q(status="open") & ~models.Q(reason=""),
                name="open_items_by_reason",
            ),
        )

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"

    @property
    def offers(self) -> tuple[int, ...]:
        return tuple(pk for pk in (self.first_offer_id, self.second_offer_id) if pk)


class OfferTraffic(models.Model):
    """Shoppers' recent events on an offer's product. An item's traffic is that of its offers."""

    offer = models.OneToOneField(Offer, models.CASCADE, related_name="+")
    events = models.BigIntegerField()

    def __str__(self) -> str:
        return f"{self.events} events for offer {self.offer_id}"


class Decision(models.Model):
    """An answer. Never changed or deleted: a later decision supersedes it."""

    item = models.ForeignKey(ReviewItem, on_delete=models.PROTECT, related_name="decisions")
    curator = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="decisions")
    verdict = models.CharField(max_length=40)
    # What the verdict alone does not say, such as where to. Only the item's queue can read it.
    detail = models.JSONField(default=dict)
    # Shared by the decisions that were given as one answer, and so are undone as one.
    batch = models.UUIDField(null=True, db_index=True)
    source = models.CharField(max_length=10, choices=Source, default=Source.CURATOR)
    # Given on the desk or its grid, whose undo reaches no other decision.
    at_desk = models.BooleanField(default=False, db_default=False)
    supersedes = models.OneToOneField(
        "self", null=True, on_delete=models.PROTECT, related_name="superseded_by"
    )
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        indexes = (models.Index(fields=["curator", "created_at"], name="decisions_by_curator"),)

    def __str__(self) -> str:
        return f"{self.verdict} for item {self.item_id}"


class Skip(models.Model):
    """One curator's "not now": the item waits for them until the rest is done."""

    item = models.ForeignKey(ReviewItem, on_delete=models.CASCADE, related_name="skips")
    curator = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["item", "curator"], name="one_skip_each"),)

    def __str__(self) -> str:
        return f"skip of item {self.item_id}"


class Referral(models.Model):
    """An item was passed to the admins, with a note."""

    item = models.ForeignKey(ReviewItem, on_delete=models.CASCADE, related_name="referrals")
    curator = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    note = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
    # An admin who sends it back to the curators may say how to answer it.
    returned_by = models.ForeignKey(User, null=True, on_delete=models.PROTECT, related_name="+")
    returned_at = models.DateTimeField(null=True)
    reply = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"referral of item {self.item_id}"


class Resolution(models.Model):
    """An admin's choice between a first and a second answer that differ."""

    first = models.OneToOneField(Decision, on_delete=models.PROTECT, related_name="ruled_on")
    second = models.OneToOneField(Decision, on_delete=models.PROTECT, related_name="resolution")
    admin = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    kept_first = models.BooleanField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"resolution of decisions {self.first_id} and {self.second_id}"


class BulkUndo(models.Model):
    """An admin's order to undo a person's decisions, and what came of it."""

    person = models.ForeignKey(User, on_delete=models.PROTECT, related_name="bulk_undos")
    admin = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    since = models.DateTimeField()
    up_to = models.BigIntegerField()  # the key of the newest decision that it covers
    total = models.PositiveIntegerField()
    withdrawn = models.PositiveIntegerField(default=0)
    left_standing = models.PositiveIntegerField(default=0)
    hindrance = models.TextField(blank=True)  # why the oldest of those was left
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        db_table = "reviews_retraction"

    def __str__(self) -> str:
        return f"undo of user {self.person_id}'s decisions since {self.since}"
