"""Changes to a queue.

Each takes the queue's lock first. That settles races on both databases, and a worker's bulk
write cannot deadlock with a curator's decision. Only answers may share it, through `answering`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar
from uuid import uuid4

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext

from access.models import User
from catalog.selectors import suspended_sellers
from common.bulk import BATCH_SIZE, batches, insert_rows, update_rows
from common.errors import Refused
from common.messages import sentences
from jobs.locks import lock, require_whole
from jobs.outbox import publish
from reviews.leases import bring_back
from reviews.models import SET_ASIDE, UNDONE, UNLEASED, Decision, ReviewItem, Skip, Source, Status
from reviews.registry import LocksInParts, Queue, queue_for, verdict_label
from reviews.second_review import opinions
from reviews.selectors import (
    given_with,
    hidden_from,
    open_items,
    standing_answers,
    standing_decisions,
)
from reviews.stamps import Stamp, require_unchanged
from reviews.traffic import traffic_of

T = TypeVar("T")

DECIDED_TOPIC = "review.decided"
_PROPOSED = (
    "status",
    "priority",
    "score",
    "category_id",
    "payload",
    "reason",
    "first_offer_id",
    "second_offer_id",
    "traffic",
)


@dataclass(frozen=True)
class Proposal:
    key: str
    priority: float
    score: float
    category_id: int | None = None
    payload: dict[str, Any] = field(default_factory=dict)
    offers: tuple[int, ...] = ()  # at most two
    reason: str = ""

    @classmethod
    def of(cls, item: ReviewItem) -> "Proposal":
        values = (item.priority, item.score, item.category_id, item.payload)
        return cls(item.key, *values, offers=item.offers, reason=item.reason)


class AlreadyDecided(Refused):
    """The item was settled while it was on the curator's screen."""


@transaction.atomic(savepoint=False)
def propose(*, kind: str, proposals: Iterable[Proposal]) -> None:
    """Open the items or bring them up to date. Decided items stay as they are."""
    lock_queue(kind)
    by_key = {proposal.key: proposal for proposal in proposals}
    for keys in batches(by_key):
        items = ReviewItem.objects.filter(kind=kind, key__in=keys, first_answer=None)
        known = {row[0]: row[1:] for row in items.values_list("key", "pk", *_PROPOSED)}
        traffic = traffic_of(offer for key in keys for offer in by_key[key].offers)
        new, changed, now = [], [], timezone.now()
        for key in keys:
            proposal = by_key[key]
            values = (
                Status.OPEN.value,
                proposal.priority,
                proposal.score,
                proposal.category_id,
                proposal.payload,
                proposal.reason,
                *(*proposal.offers, None, None)[:2],
                sum(traffic.get(offer, 0) for offer in proposal.offers),
            )
            if key not in known:
                new.append((kind, key, now, *values))
            elif known[key][1] != Status.DECIDED and known[key][1:] != values:
                changed.append((known[key][0], *values))
        insert_rows(ReviewItem, ["kind", "key", "created_at", *_PROPOSED], new)
        update_rows(ReviewItem, _PROPOSED, changed)


@transaction.atomic(savepoint=False)
def withdraw(*, kind: str, keys: Iterable[str]) -> None:
    """Stop asking about these items, where they are still open."""
    lock_queue(kind)
    for batch in batches(keys):
        items = open_items(kind).filter(key__in=batch)
        items.update(status=Status.WITHDRAWN, **UNLEASED)


@transaction.atomic
def withdraw_item(item: ReviewItem) -> None:
    """Like `withdraw`, but it reaches a second review too, which shares its key."""
    lock_queue(item.kind)
    still_open = ReviewItem.objects.filter(pk=item.pk, status=Status.OPEN)
    still_open.update(status=Status.WITHDRAWN, **UNLEASED)


def record_decision(
    *,
    item_id: int,
    curator: User,
    verdict: str,
    detail: dict[str, Any] | None = None,
    at_desk: bool = True,
) -> Decision:
    """Record and carry out an answer. Sent twice, it is recorded once."""
    return record_batch(
        item_ids=[item_id], curator=curator, verdict=verdict, detail=detail, at_desk=at_desk
    )[0]


def record_batch(
    *,
    item_ids: Sequence[int],
    curator: User,
    verdict: str,
    detail: dict[str, Any] | None = None,
    at_desk: bool = True,
    seen: Mapping[int, Stamp] | None = None,
) -> list[Decision]:
    """Give items of one queue the same answer, to be undone as one, if they are as `seen`.

    An item that was answered meanwhile keeps that answer, and is not among those returned.
    Sent twice, the batch is recorded once.
    """
    items = list(ReviewItem.objects.filter(pk__in=item_ids))
    if len({item.kind for item in items}) != 1:
        raise Refused(gettext("Choose one or more items of one queue."))
    queue = queue_for(items[0].kind)

    def record() -> list[Decision]:
        require_unchanged(item_ids, seen or {})
        return _record_batch(queue, item_ids, curator, verdict, detail or {}, at_desk=at_desk)

    return answering(queue, items, record)


def answering(queue: Queue, items: Iterable[ReviewItem], work: Callable[[], T]) -> T:
    """Do `work` in a transaction, under the locks that an answer to these items needs."""
    if isinstance(queue, LocksInParts) and all(sides := [item.offers for item in items]):
        return queue.lock_around({offer for offers in sides for offer in offers}, work)
    with transaction.atomic():
        lock(queue.lock)
        return work()


def _record_batch(
    queue: Queue,
    item_ids: Sequence[int],
    curator: User,
    verdict: str,
    detail: dict[str, Any],
    *,
    at_desk: bool,
) -> list[Decision]:
    items = ReviewItem.objects.filter(pk__in=item_ids)
    _check_verdict(queue, verdict)
    earlier = list(standing_answers(queue.kind).filter(item__in=item_ids).order_by("pk"))
    unanswered = items.exclude(pk__in=[decision.item_id for decision in earlier]).in_bulk()
    batch = uuid4() if len(unanswered) > 1 else None
    given = {"curator": curator, "verdict": verdict, "detail": detail, "at_desk": at_desk}
    if decisions := [
        Decision(item=unanswered[pk], batch=batch, **given)
        for pk in dict.fromkeys(item_ids)
        if pk in unanswered
    ]:
        return settle(queue, decisions)
    answer = (curator.pk, verdict, detail)
    if repeated := [old for old in earlier if (old.curator_id, old.verdict, old.detail) == answer]:
        return repeated
    if hidden_from(curator).filter(pk=earlier[0].pk).exists():
        raise AlreadyDecided(gettext("It has been answered, and awaits a second review."))
    told = _already_answered(queue, earlier[0], curator)
    raise AlreadyDecided(sentences(told, gettext("That answer stands.")))


@transaction.atomic
def record_decisions(
    *, kind: str, answers: Sequence[tuple[Proposal, str]], source: str
) -> list[Decision]:
    """Record many answers as one, creating missing items. Returns those that were new."""
    queue = lock_queue(kind)
    decisions = []
    verdicts: dict[str, str] = {}
    for batch in batches(answers):
        items = get_or_create_items(kind, [proposal for proposal, _ in batch])
        earlier = standing_decisions(kind).filter(item__in=items.values())
        earlier = earlier.exclude(verdict__in=_abstentions(queue))
        verdicts.update(earlier.values_list("item__key", "verdict"))
        for proposal, verdict in batch:
            _check_verdict(queue, verdict)
            if proposal.key not in verdicts:
                verdicts[proposal.key] = verdict
                decisions.append(Decision(item=items[proposal.key], verdict=verdict, source=source))
            elif verdicts[proposal.key] != verdict:
                label = verdict_label(queue, verdicts[proposal.key])
                raise AlreadyDecided(f"{proposal.key} was already answered “{label}”.")
    return settle(queue, decisions) if decisions else []


@transaction.atomic
def undo_decision(*, decision_id: int, curator: User) -> Decision:
    """Undo the curator's own decision, with the rest of its batch, and hand them its item.

    Returns the superseding decision.
    """
    own = Decision.objects.filter(pk=decision_id, curator=curator).exclude(verdict=UNDONE)
    decision = own.select_related("item").first()
    if decision is None:
        raise Refused(gettext("You can undo only your own decisions."))
    if decision.source == Source.APPEAL:
        raise Refused(gettext("That answer came from an appeal. Undo it among the appeals."))
    queue = lock_queue(decision.item.kind)
    given = given_with(decision).select_related("item")
    if standing := list(given.filter(superseded_by=None)):
        _supersede(queue, standing, curator=curator, source=Source.CURATOR)
    bring_back(item=given[0].item, curator=curator)
    return Decision.objects.get(supersedes=decision)


@transaction.atomic
def take_up(*, kind: str, proposal: Proposal, curator: User) -> None:
    """Put a question of the curator's own choosing on their desk."""
    queue = lock_queue(kind)
    if earlier := standing_decisions(kind).filter(item__key=proposal.key).first():
        told = _already_answered(queue, earlier, curator)
        raise AlreadyDecided(sentences(told, gettext("Take that answer back to give another.")))
    if not open_items(kind).filter(key=proposal.key).exists():
        propose(kind=kind, proposals=[proposal])
    if not bring_back(item=open_items(kind).get(key=proposal.key), curator=curator):
        raise Refused(gettext("Another curator has this question on their screen just now."))


@transaction.atomic
def undo_and_ask(*, decision: Decision, curator: User) -> None:
    """Set anyone's answer aside, as this curator's act, and put its question on their desk."""
    queue = lock_queue(decision.item.kind)
    if standing_answers(queue.kind).filter(pk=decision.pk).exists():
        _supersede(queue, [decision], curator=curator, source=Source.CURATOR)
    if not bring_back(item=decision.item, curator=curator):
        raise Refused(gettext("That answer had already been undone."))


@transaction.atomic
def reopen(*, kind: str, keys: Iterable[str]) -> None:
    """Send decided items back to review, because what they were about has changed."""
    queue = lock_queue(kind)
    standing = standing_decisions(kind).select_related("item")
    for batch in batches(keys):
        if decisions := list(standing.filter(item__key__in=batch)):
            _supersede(queue, decisions, curator=None, source=Source.SYSTEM)


def announce(kind: str) -> None:
    publish(DECIDED_TOPIC, {"kind": kind})


def overrule(queue: Queue, decision: Decision, *, admin: User) -> None:
    """Undo a standing answer, and leave its item to anyone. The caller holds the lock."""
    _supersede(queue, [decision], curator=admin, source=Source.CURATOR)


def settle(queue: Queue, decisions: list[Decision], *, is_final: bool = False) -> list[Decision]:
    """Final decisions get no second review."""
    firsts = opinions.set_seconds_apart(queue, decisions)
    _end_abstentions(queue, firsts)
    Decision.objects.bulk_create(decisions, batch_size=BATCH_SIZE)
    # Moves name a batch by its first and last key, so no other answer's may lie between.
    if decisions[-1].pk - decisions[0].pk >= len(decisions):
        require_whole(queue.lock)
    set_status([decision.item for decision in decisions], Status.DECIDED)
    if firsts:
        queue.apply(firsts)
        announce(queue.kind)
    if not is_final:
        opinions.ask_again(queue, firsts)
    return decisions


def _abstentions(queue: Queue) -> list[str]:
    return [verdict.name for verdict in queue.verdicts if verdict.abstains]


def _end_abstentions(queue: Queue, decisions: list[Decision]) -> None:
    if not (verdicts := _abstentions(queue)):
        return
    later = {decision.item_id: decision for decision in decisions}
    ended = standing_decisions(queue.kind).filter(item__among=list(later), verdict__in=verdicts)
    Decision.objects.bulk_create(
        setting_aside(old, later[old.item_id].curator, later[old.item_id].source) for old in ended
    )


def setting_aside(old: Decision, curator: User | None, source: str) -> Decision:
    undo = {"verdict": UNDONE, "detail": {SET_ASIDE: True}, "supersedes": old}
    return Decision(item_id=old.item_id, curator=curator, source=source, **undo)


def _supersede(
    queue: Queue, decisions: list[Decision], *, curator: User | None, source: str
) -> None:
    Decision.objects.bulk_create(
        Decision(item=old.item, curator=curator, verdict=UNDONE, source=source, supersedes=old)
        for old in decisions
    )
    set_status([decision.item for decision in decisions], Status.OPEN)
    for decision in decisions:
        if decision.source != Source.SECOND:
            queue.revert(decision)
    announce(queue.kind)


def set_status(items: list[ReviewItem], status: Status) -> None:
    for item in items:
        item.status = status
    for ids in batches(item.pk for item in items):
        ReviewItem.objects.filter(pk__in=ids).update(status=status, **UNLEASED)
        Skip.objects.filter(item__in=ids).delete()
    if status != Status.DECIDED:
        opinions.lapse(items)


def lock_queue(kind: str) -> Queue:
    queue = queue_for(kind)
    lock(queue.lock)
    return queue


def _check_verdict(queue: Queue, verdict: str) -> None:
    names = [known.name for known in queue.verdicts]
    if verdict not in names:
        raise Refused(
            gettext("The answer must be one of: %(names)s.") % {"names": ", ".join(names)}
        )


def _already_answered(queue: Queue, decision: Decision, reader: User) -> str:
    if decision.curator is None:
        name = gettext("An imported file") if decision.source == Source.FILE else "Sortiment"
    else:
        name = gettext("You") if decision.curator == reader else decision.curator.get_username()
    said = gettext("%(name)s had already answered “%(answer)s”.")
    return said % {"name": name, "answer": verdict_label(queue, decision.verdict)}


def _new_item(kind: str, proposal: Proposal) -> ReviewItem:
    values = dict(vars(proposal))
    first, second = (*values.pop("offers"), None, None)[:2]
    return ReviewItem(kind=kind, first_offer_id=first, second_offer_id=second, **values)


def get_or_create_items(kind: str, proposals: list[Proposal]) -> dict[str, ReviewItem]:
    known = ReviewItem.objects.filter(kind=kind, first_answer=None)
    items = {item.key: item for item in known.filter(key__in=[each.key for each in proposals])}
    missing = {new.key: _new_item(kind, new) for new in proposals if new.key not in items}
    ReviewItem.objects.bulk_create(missing.values())
    return items | missing


@transaction.atomic
def follow_standing(*, kind: str, keys: Iterable[str]) -> None:
    """For items that are still to be answered: open, unless an offer's seller is suspended."""
    lock_queue(kind)
    sellers = suspended_sellers()
    suspended = Q(first_offer__seller__in=sellers) | Q(second_offer__seller__in=sellers)
    for batch in batches(keys):
        items = ReviewItem.objects.filter(kind=kind, key__in=batch, first_answer=None)
        items.filter(suspended, status=Status.OPEN).update(status=Status.WITHDRAWN, **UNLEASED)
        items.filter(status=Status.WITHDRAWN).exclude(suspended).update(status=Status.OPEN)
