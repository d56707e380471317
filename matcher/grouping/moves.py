"""Where offers were at an earlier moment, read from their moves."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from catalog.models import Move
from common.bulk import batches


class Step(NamedTuple):
    pk: int
    offer: int
    from_product: int
    to_product: int
    source: str
    run: int | None
    first_decision: int | None
    last_decision: int | None
    created_at: datetime


def moves_of(offer_ids: Iterable[int]) -> list[Step]:
    """In order."""
    rows = Move.objects.values_list(*Step._fields)
    return sorted(Step(*row) for ids in batches(offer_ids) for row in rows.filter(offer__in=ids))


def made_by(move: Step, decisions: Sequence[int]) -> bool:
    """Whether one of these decisions, which are sorted, is among those that made the move."""
    if move.first_decision is None or move.last_decision is None:
        return False
    at = bisect_left(decisions, move.first_decision)
    return at < len(decisions) and decisions[at] <= move.last_decision


def caused_by(decisions: Sequence[int], moves: Iterable[Step]) -> list[Step]:
    return [move for move in moves if made_by(move, decisions)]


def products_before(first: Step, moves: Sequence[Step], now: Mapping[int, int]) -> dict[int, int]:
    return {**now, **{m.offer: m.from_product for m in reversed(moves) if m.pk >= first.pk}}
