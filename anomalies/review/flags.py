"""Keeps the queue in step with the assessments, the rulings and `flag_at`."""

from collections.abc import Collection, Iterable, Iterator
from itertools import count
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, Q

from anomalies import names
from anomalies.models import Assessment, Reason
from anomalies.selectors import FLAG_PRIORITY, settled_reasons
from catalog.models import Category
from catalog.policies.services import PolicyBook, load_policies
from catalog.products import membership
from catalog.selectors import suspended_sellers
from catalog.taxonomy.category_names import own_category_ids
from common.bulk import BATCH_SIZE, batches
from jobs.locks import lock
from jobs.outbox import publish
from reviews.models import Decision, ReviewItem, Status
from reviews.services import Proposal, propose, withdraw

OFFERS_AT_ONCE = 2000


class _Doubt(NamedTuple):
    offer: int
    category: int | None
    reason: str
    suspicion: float
    suggestions: list[list[float]]
    is_current: bool


class FlagPlan(NamedTuple):
    proposals: list[Proposal]
    new_flags: list[tuple[int, str]]  # offer, reason
    ended: dict[str, int]  # the key of an open item, and its offer


def key_of(offer: int, asked_before: int) -> str:
    return f"{offer}:{asked_before}" if asked_before else str(offer)


class Keys:
    """An offer can be asked about many times, each under a key of its own, but one at a time."""

    def __init__(self, offer_ids: Collection[int] | None = None) -> None:
        items = ReviewItem.objects.filter(kind=names.QUEUE, first_answer=None).exclude(
            status=Status.WITHDRAWN
        )
        if offer_ids is not None:
            items = items.filter(first_offer__among=offer_ids)
        self._decided: set[str] = set()
        self.open: dict[str, int] = {}
        for key, status in items.values_list("key", "status").iterator(BATCH_SIZE):
            if status == Status.DECIDED:
                self._decided.add(key)
            else:
                self.open[key] = int(key.partition(":")[0])

    def next_for(self, offer: int) -> str:
        keys = (key_of(offer, asked) for asked in count())
        return next(key for key in keys if key not in self._decided)


def asked_again() -> list[int]:
    """The offers whose questions an undo has reopened."""
    reopened = Decision.objects.filter(item__kind=names.QUEUE, item__status=Status.OPEN)
    return [int(key.partition(":")[0]) for key in reopened.values_list("item__key", flat=True)]


def refresh_flags(
    offer_ids: Iterable[int] | None = None, *, own: Collection[int] | None = None
) -> None:
    """Open, update and withdraw the questions about these offers, or about all.

    `own` are the `own_category_ids`, from a caller that has them.
    """
    if offer_ids is None:
        doubts = _doubts(None, least=min(_thresholds(load_policies()).values()))
        offer_ids = [*(doubt.offer for doubt in doubts), *Keys().open.values()]
    # Curators wait for the lock, so it is let go between batches.
    for batch in batches(sorted({int(pk) for pk in offer_ids}), OFFERS_AT_ONCE):
        own = own_category_ids() if own is None else own
        _refresh(set(batch), own)


@transaction.atomic
def _refresh(wanted: set[int], own: Collection[int]) -> None:
    lock(membership.LOCK)
    proposals, new_flags, ended = plan_flags(load_policies(), wanted, own)
    propose(kind=names.QUEUE, proposals=proposals)
    for batch in batches(new_flags):
        publish(names.FLAGGED_TOPIC, {"flags": batch})
    withdraw(kind=names.QUEUE, keys=ended)


def plan_flags(
    policies: PolicyBook, wanted: Collection[int] | None = None, own: Collection[int] | None = None
) -> FlagPlan:
    own = own_category_ids() if own is None else own
    settled, keys = settled_reasons(wanted), Keys(wanted)
    flag_at = _thresholds(policies)

    proposals, kept, new_flags = [], set(), []
    for doubt in _doubts(wanted, least=min(flag_at.values())):
        if doubt.category in own or doubt.reason in settled.get(doubt.offer, ()):
            continue
        key = keys.next_for(doubt.offer)
        if not doubt.is_current:
            # The offer changed after it was assessed. The next run says what becomes of it.
            kept.add(key)
        elif (priority := _priority(doubt, flag_at[doubt.category])) is not None:
            kept.add(key)
            about = ({"offer": doubt.offer}, (doubt.offer,), doubt.reason)
            proposals.append(Proposal(key, priority, doubt.suspicion, doubt.category, *about))
            if key not in keys.open and doubt.reason != Reason.UNFILED:
                new_flags.append((doubt.offer, doubt.reason))
    ended = {
        key: offer
        for key, offer in keys.open.items()
        if key not in kept and (wanted is None or offer in wanted)
    }
    return FlagPlan(proposals, new_flags, ended)


def _thresholds(policies: PolicyBook) -> dict[int | None, float]:
    categories = [None, *Category.with_retired.values_list("pk", flat=True)]
    return {category: policies.value("flag_at", category) for category in categories}


def _priority(doubt: _Doubt, flag_at: float) -> float | None:
    if doubt.reason != Reason.UNFILED:
        return doubt.suspicion if doubt.suspicion >= flag_at else None
    if doubt.category is None and doubt.suggestions:
        # After every flag, the surest suggestion first.
        return FLAG_PRIORITY - 2 + doubt.suggestions[0][1]
    return None


def _doubts(offer_ids: Collection[int] | None, *, least: float) -> Iterator[_Doubt]:
    rows = (
        Assessment.objects.filter(Q(suspicion__gte=least) | Q(reason=Reason.UNFILED))
        .filter(offer__withdrawn_at=None)
        .exclude(offer__seller__in=suspended_sellers())
        .exclude(reason=Reason.PHOTO, offer__photo_is_wrong=True)
        .exclude(reason=Reason.PRICE, offer__price_is_wrong=True)
        .annotate(is_current=Q(revision=F("offer__revision")))
        .order_by("offer")
        .values_list("offer", "offer__category", "reason", "suspicion", "suggestions", "is_current")
    )
    if offer_ids is not None:
        rows = rows.filter(offer__among=offer_ids)
    return map(_Doubt._make, rows.iterator(BATCH_SIZE))
