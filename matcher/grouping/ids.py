"""Which offers an id belongs with when its product parts."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from matcher.grouping.moves import Step, caused_by, moves_of, products_before

# In a decision's detail: an offer of the part that the curator kept.
KEPT = "kept"


def rightful_ids(
    groups: Sequence[Sequence[int]],
    product_of: Mapping[int, int],
    *,
    kept: Collection[int],
    undone: Collection[int],
    homes: Mapping[int, int],
    lapsed: Mapping[int, datetime],
) -> dict[int, int]:
    """For `membership.leave_ids_with`: the id that each offer of a parting product claims, or 0.

    That is its present one, unless a curator `kept` another part. Where a merge is reversed, it
    is the one from before: before the `undone` decisions, the reverted run that gives `homes`, or
    the moment at which a product's `lapsed` merge was made.
    """
    parting = _parting(groups, product_of)
    now = {o: product for product, parts in parting.items() for part in parts for o in part}
    moves = defaultdict(list)
    for move in moves_of(o for o, product in now.items() if undone or product in lapsed):
        moves[now[move.offer]].append(move)

    claims: dict[int, int] = {}
    decisions = sorted(undone)
    for product, parts in parting.items():
        present, own = {offer: product for part in parts for offer in part}, moves[product]
        if reverted := {o: homes[o] for o in present if homes.get(o, 0) > 0}:
            claims |= dict.fromkeys(present, 0) | reverted
        elif caused := caused_by(decisions, own):
            claims |= products_before(caused[0], own, present)
        elif chosen := [part for part in parts if any(offer in kept for offer in part)]:
            claims |= dict.fromkeys(present, 0) | dict.fromkeys(chosen[0], product)
        elif product in lapsed:
            claims |= _before_merging(own, present, lapsed[product])
        else:
            claims |= present
    return claims


def _parting(
    groups: Sequence[Sequence[int]], product_of: Mapping[int, int]
) -> dict[int, list[list[int]]]:
    parts: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for number, group in enumerate(groups):
        for offer in group:
            parts[product_of[offer]][number].append(offer)
    return {product: list(each.values()) for product, each in parts.items() if len(each) > 1}


def _before_merging(
    moves: Sequence[Step], present: dict[int, int], recorded_at: datetime
) -> dict[int, int]:
    """Offers that were all alone until then are known only as the merged product."""
    if not (earlier := [move for move in moves if move.created_at <= recorded_at]):
        return present
    first = next(move for move in earlier if move.created_at == earlier[-1].created_at)
    then = products_before(first, moves, present)
    return then if len(set(then.values())) < len(then) else present
