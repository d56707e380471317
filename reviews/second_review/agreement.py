"""How often a first and a second answer agree, and an admin's ruling where they do not."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Q, QuerySet
from django.utils.translation import gettext as _

from access.models import User
from common.errors import Refused
from reviews import services
from reviews.models import UNDONE, Decision, Resolution, ReviewItem, Source
from reviews.registry import queue_for, queues

TAIL = 0.025  # on either side of an interval


@dataclass
class Agreement:
    """Counts of pairs of answers, by queue."""

    pairs: dict[str, Counter[tuple[str, str]]] = field(default_factory=lambda: defaultdict(Counter))

    @property
    def total(self) -> int:
        return sum(counts.total() for counts in self.pairs.values())

    @property
    def agreed(self) -> int:
        counted = (pair for counts in self.pairs.values() for pair in counts.items())
        return sum(count for (one, other), count in counted if one == other)

    @property
    def share(self) -> float:
        return self.agreed / self.total

    @property
    def interval(self) -> tuple[float, float]:
        return share_interval(self.agreed, self.total)

    @property
    def kappa(self) -> float | None:
        """Cohen's; None while everyone has given one and the same answer.

        Chance is reckoned within each queue: nobody earns credit for being in the same queue.
        """
        by_chance = 0.0
        for counts in self.pairs.values():
            firsts, seconds = Counter[str](), Counter[str]()
            for (one, other), count in counts.items():
                firsts[one] += count
                seconds[other] += count
            by_chance += sum(firsts[answer] * seconds[answer] for answer in firsts) / counts.total()
        chance = by_chance / self.total
        return None if chance == 1 else (self.share - chance) / (1 - chance)


@dataclass(frozen=True)
class Agreements:
    overall: Agreement
    by_queue: dict[str, Agreement]
    # Each person's answers against the other's, whoever came first.
    by_person: dict[int, Agreement]


def agreements() -> Agreements:
    """Of the pairs that stand, and those that an admin has ruled on."""
    ruled_on = Decision.objects.filter(resolution__isnull=False)
    rows = (
        (_standing_seconds() | ruled_on)
        .values_list(
            "item__kind",
            *(f"item__first_answer__{name}" for name in ("curator", "verdict", "detail")),
            "curator",
            "verdict",
            "detail",
        )
        .annotate(count=Count("pk"))
        .order_by()
    )
    overall = Agreement()
    by_queue: dict[str, Agreement] = defaultdict(Agreement)
    by_person: dict[int, Agreement] = defaultdict(Agreement)
    for kind, author, verdict, detail, checker, second_verdict, second_detail, count in rows:
        first, second = _answer(kind, verdict, detail), _answer(kind, second_verdict, second_detail)
        for agreement in (overall, by_queue[kind], by_person[author]):
            agreement.pairs[kind][first, second] += count
        by_person[checker].pairs[kind][second, first] += count
    return Agreements(overall, dict(by_queue), dict(by_person))


def disagreements() -> QuerySet[Decision]:
    """The second answers that differ from the first and wait for an admin, oldest first."""
    return _standing_seconds().filter(~_alike(), item__first_answer__ruled_on=None).order_by("pk")


def agreed_items(kind: str) -> QuerySet[ReviewItem]:
    """Those whose answer a second person agreed with, or an admin ruled on."""
    agreeing = _standing_seconds().filter(_alike()).values("item__first_answer__item")
    ruled = Resolution.objects.values("first__item")
    return ReviewItem.objects.filter(Q(pk__in=agreeing) | Q(pk__in=ruled), kind=kind)


def _alike() -> Q:
    alike = Q(verdict=F("item__first_answer__verdict"), detail=F("item__first_answer__detail"))
    for queue in queues():
        for both in ((v.name, v.agrees_with) for v in queue.verdicts if v.agrees_with):
            alike |= Q(
                item__kind=queue.kind, verdict__in=both, item__first_answer__verdict__in=both
            )
    return alike


def _standing_seconds() -> QuerySet[Decision]:
    abstaining = [each.name for queue in queues() for each in queue.verdicts if each.abstains]
    return Decision.objects.filter(
        source=Source.SECOND, superseded_by=None, item__first_answer__superseded_by=None
    ).exclude(verdict__in=[UNDONE, *abstaining])


def _answer(kind: str, verdict: str, detail: dict[str, Any]) -> str:
    """Two moves to different places are different answers."""
    plainer = {each.name: each.agrees_with for each in queue_for(kind).verdicts}
    return repr((plainer.get(verdict) or verdict, sorted(detail.items())))


@transaction.atomic
def resolve(*, second: Decision, admin: User, keep_first: bool) -> Resolution:
    """Keep the first answer, or give the second in its place, as the admin's own."""
    queue = services.lock_queue(second.item.kind)
    if earlier := Resolution.objects.filter(second=second, admin=admin, kept_first=keep_first):
        return earlier[0]
    if not disagreements().filter(pk=second.pk).exists():
        raise Refused(_("That disagreement was settled, or one of its answers undone, meanwhile."))
    first = Decision.objects.select_related("item").get(twin=second.item)
    if not keep_first:
        services.overrule(queue, first, admin=admin)
        answer = Decision(
            item=first.item, curator=admin, verdict=second.verdict, detail=second.detail
        )
        services.settle(queue, [answer], is_final=True)
    return Resolution.objects.create(first=first, second=second, admin=admin, kept_first=keep_first)


def share_interval(hits: int, total: int) -> tuple[float, float]:
    """For a share counted on few answers: Clopper and Pearson's exact 95% interval."""
    from scipy.special import betaincinv  # slow to import, and few pages need it

    misses = total - hits
    low = betaincinv(hits, misses + 1, TAIL) if hits else 0
    high = betaincinv(hits + 1, misses, 1 - TAIL) if misses else 1
    return float(low), float(high)
