"""Offers that scores leave where they are. Curators' decisions still move them.

An offer is pinned once a run that moved it is reverted or discarded. While automation is withheld,
every offer is treated so.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from django.db.models import Exists, OuterRef
from django.db.models.functions import Coalesce

from catalog.bulk import batches, insert_rows
from catalog.models import Move
from matcher.core.graph import Graph, positions
from matcher.core.listing import Flags, Ints
from matcher.listings import Offers
from matcher.models import Pin, Run

_DECISIONS = re.compile(r"([0-9]+)(?:-([0-9]+))?")


@dataclass(frozen=True)
class Keeping:
    everything: bool = False
    # For some offers, a number that stands in for their product.
    homes: Mapping[int, int] = field(default_factory=dict)
    # Decisions that were just taken back. Without scores, only their moves say what they did.
    undone: Collection[int] = ()

    def apply_to(self, offers: Offers, graph: Graph) -> tuple[Ints, Flags]:
        """Each offer's home, 0 if it is free; and the pairs whose scores link nothing.

        A pinned offer's product still takes in offers that arrived after the run.
        """
        newest = np.zeros(len(offers.ids), np.int64)
        pins = Pin.objects.values_list("offer", "run__newest_offer")
        for batch in batches([] if self.everything else offers.ids.tolist()):
            pinned, until = np.array(pins.filter(offer__in=batch), np.int64).reshape(-1, 2).T
            np.maximum.at(newest, positions(offers.ids, pinned), until)
        kept = (newest > 0) | self.everything
        homes = np.where(kept, offers.products, 0)
        given = {**_before(self.undone, offers, kept), **self.homes}
        homes[positions(offers.ids, np.array(list(given), np.int64))] = list(given.values())

        left, right = graph.left, graph.right
        older = (offers.ids[left] <= newest[right]) | (offers.ids[right] <= newest[left])
        return homes, older & (kept[left] != kept[right])


def pin(offer_ids: Iterable[int], run: Run) -> None:
    for batch in batches(offer_ids):
        done = set(run.pins.filter(offer__in=batch).values_list("offer", flat=True))
        insert_rows(Pin, ["offer_id", "run_id"], [(pk, run.pk) for pk in batch if pk not in done])


def release(offer_ids: Iterable[int]) -> None:
    """These ids now name other goods."""
    for batch in batches(offer_ids):
        Pin.objects.filter(offer__in=batch).delete()


def made_by(reference: str, decisions: Sequence[int]) -> bool:
    """Whether the reference of a decision's move names one of these, which are sorted."""
    if not (found := _DECISIONS.fullmatch(reference)):
        return False
    at = bisect_left(decisions, int(found[1]))
    return at < len(decisions) and decisions[at] <= int(found[2] or found[1])


def _before(undone: Collection[int], offers: Offers, kept: Flags) -> dict[int, int]:
    """Where the kept offers would be without the moves of these decisions."""
    if not undone or not kept.any():
        return {}
    decisions = sorted(undone)
    product_of = dict(zip(offers.ids.tolist(), offers.products.tolist(), strict=True))
    present = set(product_of.values())
    # A product that a reverted run had made is nothing to go back into.
    since_reverted = Pin.objects.filter(
        offer=OuterRef("offer"),
        run__status=Run.Status.REVERTED,
        run__started_at__lt=OuterRef("created_at"),
        run__ruled_at__gt=OuterRef("created_at"),
    )
    moves = Move.objects.filter(source="decision").order_by("-pk")
    rows = moves.values_list(
        "offer",
        "reference",
        "from_product",
        Coalesce("from_product__redirect_to", "from_product"),
        "to_product",
        Coalesce("to_product__redirect_to", "to_product"),
        Exists(since_reverted),
    )
    homes: dict[int, int] = {}
    for batch in batches(offers.ids[kept].tolist()):
        for offer, reference, was, was_now, to, to_now, reverted in rows.filter(offer__in=batch):
            here = homes.get(offer, product_of[offer])
            if here not in (to, to_now) or not made_by(reference, decisions):
                continue
            if was_now == product_of[offer]:
                homes[offer] = was
            elif was_now in present and not reverted:
                homes[offer] = was_now
    return homes
