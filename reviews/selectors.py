from collections.abc import Collection, Sequence
from operator import attrgetter

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from access.models import User
from common.bulk import count_each
from reviews.filters import ORDERS, UNFILTERED, Filters, with_those_below
from reviews.models import ANY_FILTERS, UNDONE, Decision, Referral, ReviewItem, Skip, Source, Status

# Counting stops here, so that a long queue makes no answer slower.
MOST_COUNTED = 999


def open_items(kind: str) -> QuerySet[ReviewItem]:
    """In the order in which a curator gets them. Second reviews are no concern of an engine's."""
    items = ReviewItem.objects.filter(kind=kind, status=Status.OPEN, first_answer=None)
    return items.order_by("-priority", "pk")


def free_items(kind: str, curator: User) -> QuerySet[ReviewItem]:
    """The open items that the curator may answer and no other has leased, in any department."""
    return _answerable(curator).filter(
        Q(leased_to=None) | Q(leased_to=curator) | Q(leased_until__lte=timezone.now()), kind=kind
    )


def available_items(kind: str, curator: User) -> QuerySet[ReviewItem]:
    """The free items of the curator's departments."""
    return free_items(kind, curator).filter(_in_departments(curator), is_passed_on=False)


def next_item(
    kind: str, curator: User, filters: Filters = UNFILTERED, without: Sequence[int] = ()
) -> ReviewItem | None:
    """What the curator has leased, else the first in order, else what they skipped longest ago.

    Always within the filters.
    """
    leased = filters.apply(free_items(kind, curator)).filter(
        leased_to=curator, leased_for__in=(filters.query, ANY_FILTERS)
    )
    leased = leased.exclude(pk__in=without).order_by("leased_ahead", *ORDERS[filters.order])
    if item := leased.first():
        return item
    available = filters.apply(available_items(kind, curator)).exclude(pk__in=without)
    skipped = Skip.objects.filter(item=OuterRef("pk"), curator=curator)
    return (
        available.filter(~Exists(skipped)).first()
        or available.filter(skips__curator=curator).order_by("skips__pk").first()
    )


def waiting_for(kind: str, curator: User, filters: Filters = UNFILTERED) -> QuerySet[ReviewItem]:
    """The open items that could come to this curator, whoever has leased them."""
    return _waiting_in_any_queue(curator, filters).filter(kind=kind)


def _waiting_in_any_queue(curator: User, filters: Filters) -> QuerySet[ReviewItem]:
    items = _answerable(curator).filter(_in_departments(curator), is_passed_on=False)
    return filters.apply(items)


def backlog(kind: str, curator: User, filters: Filters = UNFILTERED) -> str:
    """How many wait for the curator, as "12" or "999+"."""
    return backlogs([kind], curator, filters)[kind]


def backlogs(kinds: Sequence[str], curator: User, filters: Filters = UNFILTERED) -> dict[str, str]:
    """In one query: every answer shows them all."""
    waiting = _waiting_in_any_queue(curator, filters).values("pk")
    parts = [waiting.filter(kind=kind)[: MOST_COUNTED + 1] for kind in kinds]
    return {
        kind: f"{MOST_COUNTED}+" if count > MOST_COUNTED else str(count)
        for kind, count in zip(kinds, count_each(parts), strict=True)
    }


def leased_to_others(kind: str, curator: User, filters: Filters) -> int:
    leased = waiting_for(kind, curator, filters).filter(leased_to__isnull=False)
    return leased.exclude(leased_to=curator).count()


def offered_with(item: ReviewItem, others: Sequence[ReviewItem]) -> list[ReviewItem]:
    """Those of the others that the item's curator may be shown with it.

    Not what another has leased; nor what they have skipped, until they are back among their skips.
    """
    now, holder = timezone.now(), item.leased_to_id
    skips = Skip.objects.filter(curator=holder, item__kind=item.kind)
    skipped = set(skips.values_list("item", flat=True))
    left_out = {item.pk} if item.pk in skipped else {item.pk, *skipped}
    return [
        other
        for other in others
        if other.pk not in left_out
        and not other.is_passed_on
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


def given_at_desk(kind: str, curator: User) -> QuerySet[Decision]:
    return standing_answers(kind).filter(curator=curator, at_desk=True)


def last_step(kind: str, curator: User) -> Decision | Skip | Referral | None:
    """What the undo key would undo."""
    decision = given_at_desk(kind, curator).order_by("created_at", "pk").last()
    skips = Skip.objects.filter(curator=curator, item__kind=kind, item__status=Status.OPEN)
    passed = Referral.objects.filter(
        curator=curator, returned_at=None, item__kind=kind, item__status=Status.OPEN
    )
    steps = (decision, skips.order_by("-created_at", "pk").first(), passed.order_by("pk").last())
    return max((step for step in steps if step), key=attrgetter("created_at"), default=None)


def decided_today(kind: str, curator: User) -> int:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    return given_at_desk(kind, curator).filter(created_at__gte=midnight).count()


def verdict_counts(kind: str) -> dict[str, int]:
    counts = standing_decisions(kind).values_list("verdict").annotate(total=Count("pk"))
    return dict(counts.order_by())


def _answerable(curator: User) -> QuerySet[ReviewItem]:
    items = ReviewItem.objects.filter(status=Status.OPEN)
    if not curator.is_admin:
        items = items.filter(is_passed_on=False)
    return items.exclude(barred=curator).order_by(*ORDERS[""])


def _in_departments(curator: User) -> Q:
    if not curator.departments:
        return Q()
    return Q(category=None) | Q(category__in=with_those_below(curator.departments))


def hidden_from(reader: User) -> QuerySet[Decision]:
    """Others' answers whose second review is open. Anyone may get it, admins too."""
    return Decision.objects.filter(twin__status=Status.OPEN).exclude(curator=reader)


def misfiled_among(offer_ids: Collection[int]) -> set[int]:
    """The offers whose category an open question doubts."""
    items = ReviewItem.objects.filter(first_offer__among=offer_ids, status=Status.OPEN)
    return set(
        items.filter(kind="anomalies", reason="category").values_list("first_offer", flat=True)
    )
