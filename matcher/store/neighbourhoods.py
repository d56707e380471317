"""Locks for an answer, which keep out only the answers that could bear on it.

An answer shares `membership.LOCK` with other answers, and locks the rows of its own offers, which
are whole products, and of their neighbours: those with a pair, question or judgement in common.
It moves only its own offers, and writes a question only if it has locked both sides.

Nothing can deadlock: it waits for rows once, in order of key, and starts again if it needs more.
"""

from collections.abc import Callable, Collection, Iterable
from contextvars import ContextVar
from functools import partial
from typing import NamedTuple, TypeVar

from django.db import connection, transaction

from catalog.models import Offer
from catalog.products import membership
from catalog.products.plain_sql import OFFERS
from jobs.locks import NeedsWholeLock, share_lock
from matcher.models import Judgement, Pair, Question
from matcher.store.pair_table import PairTable

T = TypeVar("T")

# After so many, it waits for the whole catalog.
MOST_TRIES = 4

_NEIGHBOURS = "".join(
    f" UNION SELECT {far} FROM {model._meta.db_table} WHERE {near} = ANY(ARRAY(TABLE own))"
    for model in (Pair, Question, Judgement)
    for near, far in (("left_id", "right_id"), ("right_id", "left_id"))
)
_AROUND = f"""
WITH products AS (
    SELECT unnest(ARRAY[product_id, imported_product_id]) FROM {OFFERS} WHERE id = ANY(%s)
), own AS (
    SELECT id FROM {OFFERS}
    WHERE product_id = ANY(ARRAY(TABLE products))
    OR imported_product_id = ANY(ARRAY(TABLE products))
), near AS (TABLE own {_NEIGHBOURS})
"""
_LOCK = f"""{_AROUND}
SELECT id FROM {OFFERS} WHERE id = ANY(ARRAY(TABLE near)) ORDER BY id FOR NO KEY UPDATE
"""
_READ = f"{_AROUND} SELECT ARRAY(TABLE own), ARRAY(TABLE near)"


class _Locked(NamedTuple):
    own: set[int]
    rows: set[int]


class _Beyond(Exception):
    def __init__(self, offer_ids: Iterable[int] = ()) -> None:
        self.offer_ids = set(offer_ids)


_locked = ContextVar[_Locked | None]("locked", default=None)


def lock_around(offer_ids: Collection[int], work: Callable[[], T]) -> T:
    """Do `work` in a transaction. It may be rolled back and called again."""
    return share_lock(membership.LOCK, work, with_rows=partial(_with_rows, set(offer_ids)))


def _with_rows(offer_ids: set[int], work: Callable[[], T]) -> T:
    if _locked.get():
        require_locked(offer_ids)
        return work()
    for _ in range(MOST_TRIES):
        try:
            return _attempt(list(offer_ids), work)
        except _Beyond as beyond:
            offer_ids |= beyond.offer_ids
    raise NeedsWholeLock


def _attempt(offer_ids: list[int], work: Callable[[], T]) -> T:
    # Going back to the savepoint lets go of the rows.
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute(_LOCK, [offer_ids])
            rows = {pk for (pk,) in cursor.fetchall()}
            # Whoever it waited for may have changed the products.
            cursor.execute(_READ, [offer_ids])
            own, near = cursor.fetchone()
        if not rows.issuperset(near):
            raise _Beyond
        token = _locked.set(_Locked(set(own), rows))
        try:
            return work()
        finally:
            _locked.reset(token)


def require_locked(own: Iterable[int], pairs: PairTable | None = None) -> None:
    """Before moving these offers. Where an answer has locked less, it starts again."""
    if locked := _locked.get():
        own = set(map(int, own))
        neighbours = pairs.offers().tolist() if pairs else []
        if not (own <= locked.own and locked.rows.issuperset(neighbours)):
            raise _Beyond(own)


def in_other_hands(offer_ids: Iterable[int]) -> set[int]:
    """Those of these offers that another answer has locked. The others are locked from now on."""
    locked = _locked.get()
    if locked is None or not (wanted := set(offer_ids) - locked.rows):
        return set()
    free = Offer.objects.select_for_update(no_key=True, skip_locked=True).filter(pk__in=wanted)
    return wanted.difference(free.values_list("pk", flat=True))
