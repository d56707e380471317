"""What a person did with one press, however many decisions and moves record it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, When

from access.models import User
from catalog.models import Move
from reviews.history.words import Told, tell
from reviews.models import SET_ASIDE, UNDONE, Decision, ReviewItem, Source
from reviews.registry import APPEALS, verdict_label
from reviews.selectors import hidden_from
from reviews.summaries import Subject

PARTS_SHOWN = 36
MOVES_SHOWN = 6
# The detail by which the matcher marks the decisions of a merge or a split.
BY_HAND = "by_hand"


class Entry(NamedTuple):
    """A decision, with what tells which act it is part of."""

    pk: int
    at: datetime
    item: int
    kind: str
    first_offer: int | None
    second_offer: int | None
    curator: int | None
    verdict: str
    batch: Any
    supersedes: int | None
    superseded_batch: Any
    superseded_by: int | None
    by_hand: str | None
    appeal: int | None  # the decision on the appeal that it came of

    @property
    def act(self) -> Hashable:
        if self.superseded_batch:
            return UNDONE, self.superseded_batch, self.curator
        # A decision that was set aside is recorded anew under its own date.
        return self.batch or (self.item, self.at, self.verdict)

    @property
    def offers(self) -> set[int]:
        return {offer for offer in (self.first_offer, self.second_offer) if offer}


@dataclass(frozen=True)
class Act:
    parts: list[Told]  # the first few, beginning with those still in force
    verdicts: Counter[str]  # of the whole act, since its moves are
    size: int
    moves: list[Move]  # the first few
    moved_offers: set[int]
    # What an appeal led to that no move shows.
    led_to: list[str]
    # Any one answer of a batch would give the others away.
    is_hidden: bool

    @property
    def lead(self) -> Told:
        return self.parts[0]

    @property
    def arrangement(self) -> str:
        """Whether it is a "merge" or a "split", or the undoing of one."""
        decision = self.lead.decision
        return str((decision.supersedes or decision).detail.get(BY_HAND, ""))

    @property
    def is_mixed(self) -> bool:
        return not self.arrangement and (
            len(self.verdicts) > 1 or len({part.answer for part in self.parts}) > 1
        )

    @property
    def answer(self) -> str:
        if not self.is_mixed or UNDONE in self.verdicts:
            return ", ".join(dict.fromkeys(part.answer for part in self.parts))
        counts = self.verdicts.most_common()
        return ", ".join(f"{verdict_label(self.lead.queue, name)} ({n})" for name, n in counts)

    @property
    def unshown(self) -> int:
        return self.size - len(self.parts)

    @property
    def unshown_moves(self) -> int:
        return len(self.moved_offers) - len(self.moves)

    @property
    def stayed(self) -> Subject | None:
        """An offer of the product that the moved ones joined or left."""
        sides = (
            side
            for part in self.parts
            for side in zip(part.decision.item.offers, part.summary.subjects, strict=False)
        )
        return next((subject for offer, subject in sides if offer not in self.moved_offers), None)


def acts_by(curator: User, kind: str = "") -> QuerySet[Decision]:
    """One decision of each answer, newest first. An appeal stands for all that it led to."""
    later = Decision.objects.filter(pk__gt=OuterRef("pk"))
    anew = later.filter(item=OuterRef("item"), created_at=OuterRef("created_at"))
    given = Decision.objects.filter(
        ~Exists(later.filter(batch=OuterRef("batch"))),
        ~Exists(anew.exclude(verdict=UNDONE)),
        curator=curator,
    )
    given = given.exclude(verdict=UNDONE).exclude(source=Source.APPEAL)
    return (given.filter(item__kind=kind) if kind else given).order_by("-created_at", "-pk")


def acts_among(decisions: QuerySet[Decision], moves: QuerySet[Move]) -> list[tuple[datetime, int]]:
    """When each act behind these was, and the key of one of its decisions."""
    found = _entries(decisions)

    def add(keys: Iterable[int | None]) -> None:
        if missing := set(keys) - {None, *(each.pk for each in found)}:
            found.extend(_entries(Decision.objects.filter(pk__among=missing)))

    add(_causes(moves).values())
    add(each.appeal for each in found)
    latest = {each.act: (each.at, each.pk) for each in sorted(found) if not each.appeal}
    return list(latest.values())


def load_acts(keys: Sequence[int], *, reader: User, about: Collection[int] = ()) -> list[Act]:
    """The act of each decision. With `about`, a batch shows only its parts on those offers."""
    heads = {each.pk: each for each in _entries(Decision.objects.filter(pk__in=keys))}
    members = _members(heads.values())
    chosen = {pk: _parts(members[head.act], set(about)) for pk, head in heads.items()}
    offers = {offer for parts in chosen.values() for part in parts for offer in part.offers}

    of_appeals = _led_to([head for head in heads.values() if head.kind == APPEALS])
    owners = {each.pk: act for act, entries in members.items() for each in entries}
    owners |= {each.pk: owners[each.appeal] for each in of_appeals if each.appeal}
    moves = _moves({*offers, *about}, owners)
    loaded = Move.objects.select_related("offer__seller", "from_product", "to_product").in_bulk(
        [pk for own in moves.values() for pk in [*own.values()][:MOVES_SHOWN]]
    )

    filings = [each for each in of_appeals if not (each.second_offer or each.supersedes)]
    shown = [*filings, *(part for parts in chosen.values() for part in parts[:PARTS_SHOWN])]
    told = {t.decision.pk: t for t in tell(Decision.objects.filter(pk__in=[e.pk for e in shown]))}
    hidden = set(hidden_from(reader).filter(pk__among=owners).values_list("pk", flat=True))

    def act(head: Entry) -> Act:
        parts, moved = chosen[head.pk], moves[head.act]
        return Act(
            parts=[told[part.pk] for part in parts[:PARTS_SHOWN]],
            verdicts=Counter(part.verdict for part in _parts(members[head.act], set())),
            size=len({each.item for each in members[head.act]}),
            moves=[loaded[pk] for pk in [*moved.values()][:MOVES_SHOWN]],
            moved_offers=set(moved),
            led_to=[told[e.pk].place for e in filings if e.appeal == head.pk and told[e.pk].place],
            is_hidden=any(part.pk in hidden for part in parts),
        )

    return [act(heads[pk]) for pk in keys]


def _entries(decisions: QuerySet[Decision]) -> list[Entry]:
    """Without what only made way for a later answer: the answer that gave way tells of that."""
    # Appeals are decided one at a time, so what one leads to follows it directly.
    decided = Decision.objects.filter(
        item__kind=APPEALS, created_at__lte=OuterRef("created_at"), curator=OuterRef("curator")
    )
    appeal = Subquery(decided.order_by("-created_at").values("pk")[:1])
    rows = decisions.exclude(Q(detail__has_key=SET_ASIDE) & ~Q(source=Source.APPEAL)).values_list(
        *("pk", "created_at", "item", "item__kind", "item__first_offer", "item__second_offer"),
        *("curator", "verdict", "batch", "supersedes", "supersedes__batch", "superseded_by"),
        f"detail__{BY_HAND}",
        Case(When(source=Source.APPEAL, then=appeal)),
    )
    return [Entry(*row) for row in rows.order_by("pk")]


def _led_to(appeals: Collection[Entry]) -> list[Entry]:
    offers, keys = [each.first_offer for each in appeals], {each.pk for each in appeals}
    items = ReviewItem.objects.filter(Q(first_offer__in=offers) | Q(second_offer__in=offers))
    given = _entries(Decision.objects.filter(item__in=items, source=Source.APPEAL))
    return [each for each in given if each.appeal in keys]


def _members(heads: Collection[Entry]) -> dict[Hashable, list[Entry]]:
    undone = Decision.objects.filter(batch__in={head.superseded_batch for head in heads} - {None})
    together = (
        Q(item__in={head.item for head in heads})
        | Q(batch__in={head.batch for head in heads} - {None})
        | Q(supersedes__in=list(undone.values_list("pk", flat=True)))
    )
    members: dict[Hashable, list[Entry]] = {head.act: [] for head in heads}
    for entry in _entries(Decision.objects.filter(together)):
        members.get(entry.act, []).append(entry)
    return members


def _parts(entries: Iterable[Entry], about: set[int]) -> list[Entry]:
    """The latest for each item, those in force first. A merge or split is always told whole."""
    latest = list({each.item: each for each in entries}.values())
    parts = [each for each in latest if each.by_hand or each.offers & about] or latest
    return sorted(parts, key=lambda each: (each.superseded_by is not None, each.pk))


def _causes(moves: QuerySet[Move]) -> dict[tuple[int, int], int]:
    """By move and offer: the decision that made it, or the first of its batch."""
    rows = moves.filter(source="decision").values_list("pk", "offer", "first_decision")
    return {(pk, offer): cause for pk, offer, cause in rows.order_by("pk") if cause}


def _moves(offers: Collection[int], owners: dict[int, Hashable]) -> dict[Hashable, dict[int, int]]:
    """By act and offer, its last move: for these offers, and those that went with them."""
    reached = Move.objects.filter(source="decision", offer__among=offers).values("to_product")
    moves: dict[Hashable, dict[int, int]] = defaultdict(dict)
    for (move, offer), cause in _causes(Move.objects.filter(to_product__in=reached)).items():
        if cause in owners:
            moves[owners[cause]][offer] = move
    return moves
