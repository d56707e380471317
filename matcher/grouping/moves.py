"""Where offers were at an earlier moment, read from their moves."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from catalog.models import Move
from common.bulk import batches

_DECISIONS = re.compile(r"([0-9]+)(?:-([0-9]+))?")


class Step(NamedTuple):
    pk: int
    offer: int
    from_product: int
    to_product: int
    source: str
    reference: str
    created_at: datetime


def moves_of(offer_ids: Iterable[int]) -> list[Step]:
    """In order."""
    rows = Move.objects.values_list(*Step._fields)
    return sorted(Step(*row) for ids in batches(offer_ids) for row in rows.filter(offer__in=ids))


def made_by(reference: str, decisions: Sequence[int]) -> bool:
    """Whether the reference of a decision's move names one of these, which are sorted."""
    if not (found := _DECISIONS.fullmatch(reference)):
        return False
    at = bisect_left(decisions, int(found[1]))
    return at < len(decisions) and decisions[at] <= int(found[2] or found[1])


def caused_by(decisions: Sequence[int], moves: Iterable[Step]) -> list[Step]:
    return [m for m in moves if m.source == "decision" and made_by(m.reference, decisions)]


def products_before(first: Step, moves: Sequence[Step], now: Mapping[int, int]) -> dict[int, int]:
    return {**now, **{m.offer: m.from_product for m in reversed(moves) if m.pk >= first.pk}}
