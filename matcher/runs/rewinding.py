"""Where offers would be had some runs never happened, read from the moves. Nothing here writes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from django.db.models import Exists, Min, OuterRef, Q

from catalog.models import Move
from catalog.products import membership
from common.bulk import batches
from matcher import names
from matcher.core.clustering.following import follow
from matcher.grouping.moves import Step, made_by
from matcher.models import Judgement, Pair, Pin, Run
from matcher.store.offers import rows_touching
from reviews.models import Decision

# Above any score.
JUDGED_SAME = 2.0


class Rewound(NamedTuple):
    # For each offer in reach, a number that it shares with those that it belongs with.
    homes: dict[int, int]
    # The offers of the products that the runs changed, with those that have joined them since.
    concerned: set[int]


class Rewinder:
    """Offers of the products that the runs changed go back to the products that they had.

    Offers that joined them since follow the part that they are most like. Decisions are left to
    the grouping, which applies them on top.
    """

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = {run.pk for run in runs}
        self._began = min(run.started_at for run in runs)
        starts = _first_moves(self._runs)
        self._start = min(starts.values(), default=0)
        # The state before these runs still held what an older one did, which is reverted by now.
        older = Run.objects.filter(
            Exists(Pin.objects.filter(run=OuterRef("pk"))),
            status__in=(Run.Status.REVERTED, Run.Status.REVERTING),
            started_at__lt=self._began,
            ruled_at__gt=self._began,
        )
        self._older = {
            run: start
            for run, start in _first_moves(set(older.values_list("pk", flat=True))).items()
            if start < self._start
        }

    def around(self, offer_ids: Collection[int]) -> Rewound:
        now, moves = _reach(offer_ids, since=min([self._start, *self._older.values()]))
        touched = {
            product
            for move in moves
            if move.run in self._runs and move.source == "run"
            for product in (move.from_product, move.to_product)
        }
        then = _products_at(dict.fromkeys(now, self._start), now, moves)
        # An import, or an id that came to name another product, says later where it belongs.
        placed = {
            move.offer
            for move in moves
            if move.pk > self._start
            and move.source != "decision"
            and (move.run is None or move.source == "import")
        }
        returning = {offer for offer in now if then[offer] in touched} - placed
        anchors = _products_at(self._moments(returning), now, moves)
        self._leave_out_undone(anchors)

        homes = {offer: -product for offer, product in now.items()} | anchors
        anchored = {now[offer] for offer in anchors}
        followers = {
            offer: (now[offer], 0 if offer in placed else then[offer])
            for offer in now
            if now[offer] in anchored and offer not in anchors
        }
        homes |= _followed(followers, anchors, now)
        moved = {move.offer for move in moves if move.run in self._runs}
        return Rewound(homes, {*anchors, *followers, *moved, *offer_ids})

    def _moments(self, offer_ids: Collection[int]) -> dict[int, int]:
        moments = dict.fromkeys(offer_ids, self._start)
        pins = Pin.objects.filter(run__in=self._older).values_list("offer", "run")
        for batch in batches(offer_ids if self._older else ()):
            for offer, run in pins.filter(offer__in=batch):
                moments[offer] = min(moments[offer], self._older[run])
        return moments

    def _leave_out_undone(self, anchors: dict[int, int]) -> None:
        """The products from before the runs follow decisions that may have been undone since."""
        undoings = Decision.objects.filter(item__kind=names.QUEUE, created_at__gte=self._began)
        undone = sorted(undoings.exclude(supersedes=None).values_list("supersedes", flat=True))
        earlier = Move.objects.filter(source="decision", pk__lt=self._start).order_by("-pk")
        rows = earlier.values_list(*Step._fields)
        for batch in batches(list(anchors) if undone else ()):
            for move in map(Step._make, rows.filter(offer__in=batch)):
                if anchors[move.offer] == move.to_product and made_by(move, undone):
                    anchors[move.offer] = move.from_product


def _first_moves(run_ids: Collection[int]) -> dict[int, int]:
    firsts = Move.objects.filter(source="run").values_list("run").annotate(Min("pk"))
    return {run: pk for batch in batches(run_ids) for run, pk in firsts.filter(run__in=batch)}


def _reach(offer_ids: Collection[int], *, since: int) -> tuple[dict[int, int], list[Step]]:
    """The products now of all offers that have shared one with these, and their moves in order."""
    now: dict[int, int] = {}
    moves: dict[int, Step] = {}
    recent = Move.objects.filter(pk__gte=since).values_list(*Step._fields)
    seen: set[int] = set()
    unseen = {member.product for member in membership.memberships(offer_ids).values()}
    while unseen:
        seen |= unseen
        now |= {pk: member.product for pk, member in membership.offers_of_products(unseen).items()}
        for batch in batches(unseen):
            found = recent.filter(Q(from_product__in=batch) | Q(to_product__in=batch))
            moves |= {row[0]: Step(*row) for row in found}
        passed = {pk for move in moves.values() for pk in (move.from_product, move.to_product)}
        unseen = {*now.values(), *passed} - seen
    return now, sorted(move for move in moves.values() if move.offer in now)


def _products_at(
    moments: Mapping[int, int], now: Mapping[int, int], moves: Sequence[Step]
) -> dict[int, int]:
    """Each offer's product just before the move whose key is given for it."""
    then = {offer: now[offer] for offer in moments}
    for move in reversed(moves):
        if move.offer in moments and move.pk >= moments[move.offer]:
            then[move.offer] = move.from_product
    return then


def _followed(
    followers: Mapping[int, tuple[int, int]], anchors: Mapping[int, int], now: Mapping[int, int]
) -> dict[int, int]:
    """Followers that came together, and so have the same value, stay together."""
    judged = rows_touching(Judgement.objects.filter(same=True), followers)
    rows = [(left, right, JUDGED_SAME) for left, right in judged]
    rows += rows_touching(Pair.objects.all(), followers, "probability")
    links = [row for row in rows if now.get(row[0]) == now.get(row[1])]
    found = follow(followers, anchors, links)
    sizes: dict[int, Counter[int]] = defaultdict(Counter)
    for offer, home in sorted(anchors.items()):
        sizes[now[offer]][home] += 1
    return {
        offer: found.get(offer) or sizes[now[offer]].most_common(1)[0][0] for offer in followers
    }
