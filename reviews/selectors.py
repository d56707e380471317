from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from access.models import User
from reviews.models import UNDONE, Decision, ReviewItem, Skip, Source, Status


@dataclass(frozen=True)
class Tally:
    open: int
    decided_today: int


def open_items(kind: str) -> QuerySet[ReviewItem]:
    """In the order in which a curator gets them."""
    return ReviewItem.objects.filter(kind=kind, status=Status.OPEN).order_by("-priority", "pk")


def open_counts() -> dict[str, int]:
    """By kind. A clear queue is left out."""
    items = ReviewItem.objects.filter(status=Status.OPEN)
    return dict(items.values_list("kind").annotate(total=Count("pk")).order_by())


def available_items(kind: str, curator: User) -> QuerySet[ReviewItem]:
    """The open items that no other curator holds."""
    return open_items(kind).filter(
        Q(leased_to=None) | Q(leased_to=curator) | Q(leased_until__lte=timezone.now())
    )


def next_item(kind: str, curator: User) -> ReviewItem | None:
    """What the curator holds, else the most useful item, else the one they skipped longest ago."""
    available = available_items(kind, curator)
    skipped = Skip.objects.filter(item=OuterRef("pk"), curator=curator)
    return (
        open_items(kind).filter(leased_to=curator).first()
        or available.filter(~Exists(skipped)).first()
        or available.filter(skips__curator=curator).order_by("skips__pk").first()
    )


def offered_with(item: ReviewItem, others: Sequence[ReviewItem]) -> list[ReviewItem]:
    """Those of the others that the item's curator may be shown with it.

    Not what someone else holds; nor what they have skipped, until they are back among their skips.
    """
    now, holder = timezone.now(), item.leased_to_id
    skips = Skip.objects.filter(curator=holder, item__kind=item.kind)
    skipped = set(skips.values_list("item", flat=True))
    left_out = {item.pk} if item.pk in skipped else {item.pk, *skipped}
    return [
        other
        for other in others
        if other.pk not in left_out
        and (other.leased_to_id in (None, holder) or (other.leased_until or now) <= now)
    ]


def standing_decisions(kind: str) -> QuerySet[Decision]:
    """The decisions in force: one for each decided item."""
    return standing_answers(kind).exclude(source=Source.SECOND)


def standing_answers(kind: str) -> QuerySet[Decision]:
    """The decisions in force, and the second answers that were not undone."""
    return Decision.objects.filter(item__kind=kind, superseded_by=None).exclude(verdict=UNDONE)


def given_with(decision: Decision) -> QuerySet[Decision]:
    """The decision and the rest of its batch, in the order in which they were given."""
    together = Q(batch=decision.batch) if decision.batch else Q(pk=decision.pk)
    return Decision.objects.filter(together).order_by("pk")


def last_step(kind: str, curator: User) -> Decision | Skip | None:
    """What undo would take back."""
    decision = _given_at_desk(kind, curator).order_by("created_at", "pk").last()
    skips = Skip.objects.filter(curator=curator, item__kind=kind, item__status=Status.OPEN)
    skip = skips.order_by("pk").last()
    if skip and (decision is None or skip.created_at > decision.created_at):
        return skip
    return decision


def has_skipped(item: ReviewItem, curator: User) -> bool:
    return item.skips.filter(curator=curator).exists()


def tally(kind: str, curator: User) -> Tally:
    today = _given_at_desk(kind, curator).filter(created_at__gte=_start_of_today())
    return Tally(open=open_items(kind).count(), decided_today=today.count())


def verdict_counts(kind: str) -> dict[str, int]:
    counts = standing_decisions(kind).values_list("verdict").annotate(total=Count("pk"))
    return dict(counts.order_by())


def _given_at_desk(kind: str, curator: User) -> QuerySet[Decision]:
    return standing_answers(kind).filter(curator=curator).exclude(source=Source.APPEAL)


def _start_of_today() -> datetime:
    return timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
