"""Frozen offers: scores leave them where they are, though curators' decisions still move them.

An offer is frozen once a run that moved it is reverted or discarded, and every offer is while
automation is withheld. An inactive offer is frozen too, and its scores link no others either.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce

from catalog.extent import last_offer
from catalog.models import Move, Offer
from catalog.selectors import suspended_sellers
from common.arrays import Flags, Ints, positions
from common.bulk import batches, insert_rows
from engines.runs.selectors import is_aside
from matcher.core.clustering.following import follow
from matcher.core.frozen import plan_with_frozen
from matcher.core.graph import Graph
from matcher.grouping.moves import Step, caused_by, made_by, moves_of, products_before
from matcher.models import FrozenOffer, OfferState, Pair, Run
from matcher.names import JOB, REVERTED
from matcher.store.offers import Offers, rows_touching
from matcher.store.pair_table import OFFERS_AT_ONCE


@dataclass(frozen=True)
class Keeping:
    everything: bool = False
    # For some offers, a number that stands in for their product.
    homes: Mapping[int, int] = field(default_factory=dict)
    # Decisions that were just undone. Without scores, only their moves say what they did.
    undone: Collection[int] = ()
    # With `everything`: new offers, which scores may place all the same.
    free: Collection[int] = ()

    def apply_to(self, offers: Offers, graph: Graph) -> tuple[Ints, Flags]:
        """Each offer's home, 0 if it is free; and the pairs whose scores link nothing.

        A frozen offer's product still takes in offers that arrived after the run.
        """
        newest = np.zeros(len(offers.ids), np.int64)
        rows = FrozenOffer.objects.values_list("offer", "run__newest_offer")
        for batch in batches([] if self.everything else offers.ids.tolist()):
            frozen, until = np.array(rows.filter(offer__among=batch), np.int64).reshape(-1, 2).T
            np.maximum.at(newest, positions(offers.ids, frozen), until)
        kept = ((newest > 0) | self.everything) & ~np.isin(offers.ids, list(self.free))
        homes = np.where(kept, offers.products, 0)
        given = {**_before(self.undone, offers, kept), **self.homes}
        homes[positions(offers.ids, np.array(list(given), np.int64))] = list(given.values())

        left, right = graph.left, graph.right
        older = (offers.ids[left] <= newest[right]) | (offers.ids[right] <= newest[left])
        return homes, older & (kept[left] != kept[right])


def freeze(offer_ids: Iterable[int], run: Run) -> None:
    for batch in batches(offer_ids):
        done = set(run.frozen_offers.filter(offer__in=batch).values_list("offer", flat=True))
        insert_rows(
            FrozenOffer, ["offer_id", "run_id"], [(pk, run.pk) for pk in batch if pk not in done]
        )


def _before(undone: Collection[int], offers: Offers, kept: Flags) -> dict[int, int]:
    """Where the kept offers would be without the moves of these decisions."""
    if not undone or not kept.any():
        return {}
    decisions = sorted(undone)
    product_of = dict(zip(offers.ids.tolist(), offers.products.tolist(), strict=True))
    present = set(product_of.values())
    # A product that a reverted run had made is nothing to go back into.
    since_reverted = FrozenOffer.objects.filter(
        offer=OuterRef("offer"),
        run__status=Run.Status.REVERTED,
        run__started_at__lt=OuterRef("created_at"),
        run__ruled_at__gt=OuterRef("created_at"),
    )
    moves = Move.objects.filter(source="decision").order_by("-pk")
    rows = moves.values_list(
        *Step._fields,
        Coalesce("from_product__redirect_to", "from_product"),
        Coalesce("to_product__redirect_to", "to_product"),
        Exists(since_reverted),
    )
    caused = [
        (move, was_now, to_now, reverted)
        for batch in batches(offers.ids[kept].tolist())
        for *step, was_now, to_now, reverted in rows.filter(offer__in=batch)
        if made_by(move := Step(*step), decisions)
    ]
    # Products that were merged into another, and come out of it again.
    revived = {
        move.from_product for move, was_now, *_ in caused if was_now == product_of[move.offer]
    }
    homes: dict[int, int] = {}
    for move, was_now, to_now, reverted in caused:
        if homes.get(move.offer, product_of[move.offer]) not in (move.to_product, to_now):
            continue
        if move.from_product in revived:
            homes[move.offer] = move.from_product
        elif was_now in present and not reverted:
            homes[move.offer] = was_now
    return homes | _newcomers(decisions, homes, product_of)


def _newcomers(
    decisions: list[int], homes: Mapping[int, int], product_of: Mapping[int, int]
) -> dict[int, int]:
    """Offers that joined those products since the decisions go with the side they are most like."""
    stirred = {product_of[offer] for offer in homes}
    now = {offer: product for offer, product in product_of.items() if product in stirred}
    moves = moves_of(now)
    if not (caused := caused_by(decisions, moves)):
        return {}
    then = products_before(caused[0], moves, now)
    sides = {product for move in caused for product in (move.from_product, move.to_product)}
    followers = {offer: (now[offer], then[offer]) for offer in now if then[offer] not in sides}
    anchors = {offer: homes.get(offer, now[offer]) for offer in now.keys() - followers.keys()}
    rows = rows_touching(Pair.objects.all(), followers, "probability")
    return follow(followers, anchors, [row for row in rows if now.get(row[0]) == now.get(row[1])])


def inactive_among(offers: Offers) -> Flags:
    """Those of suspended sellers, those set aside, and those that a reverted import created or
    gave back values that have yet to be scored.
    """
    given_back = OfferState.objects.filter(text_digest=REVERTED).values("offer")
    reverted = Q(is_reverted=True) | Q(pk__in=given_back)
    inactive = Offer.objects.filter(reverted | Q(seller__in=suspended_sellers()) | is_aside(JOB))
    keys = inactive.values_list("pk", flat=True)
    if len(offers.ids) > OFFERS_AT_ONCE and len(offers.ids) > last_offer() / 5:
        return np.isin(offers.ids, list(keys))  # quicker than asking for each
    asked = batches(offers.ids.tolist(), OFFERS_AT_ONCE)
    return np.isin(offers.ids, [pk for batch in asked for pk in keys.filter(pk__among=batch)])


def planner_for(offers: Offers, *, decided: Collection[int] = ()) -> Callable[..., Ints]:
    """What stands in for `plan_groups` with these offers.

    `decided` are the offers that a decision or its undoing names. If one is inactive, the inactive
    offers of its product go by their scores this once, or an undo could not put them back.
    """
    inactive = inactive_among(offers)
    named = inactive & np.isin(offers.ids, list(decided))
    thawed = inactive & np.isin(offers.products, offers.products[named])
    return partial(plan_with_frozen, frozen=inactive, thawed=thawed, products=offers.products)
