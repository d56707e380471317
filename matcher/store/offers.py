"""Reads offers and what is known about them, in the plain form that the algorithms take."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, TypeVar

import numpy as np
from django.db.models import Case, F, FloatField, IntegerField, Q, QuerySet, Value, When
from django.db.models.functions import Cast, Coalesce, Left, NullIf
from numpy.typing import NDArray

from catalog.models import Offer
from catalog.policies.services import PolicyBook, load_policies
from common.arrays import Flags, Ints, positions
from common.bulk import batches
from common.bulk_numbers import read_numbers
from engines.encoders.covers import REAL_PHOTO
from engines.runs.selectors import is_aside
from matcher.core.clustering.consistency import Ledger
from matcher.core.graph import Graph, Knowledge, distinct, keys_within, pair_keys, split_keys
from matcher.core.offer import NO_CATEGORY, PlainOffer
from matcher.core.text.reading import DESCRIPTION_CHARACTERS
from matcher.models import Judgement, OfferPair
from matcher.names import JOB
from matcher.store.pair_table import OFFERS_AT_ONCE
from matcher.words.appending import with_title_extended
from matcher.words.rules import RuleBook

PairRow = TypeVar("PairRow", bound=OfferPair)


def id_array(ids: Iterable[int]) -> Ints:
    return distinct(np.fromiter(ids, np.int64))


def ids_of(rows: QuerySet[Any, Any]) -> Ints:
    """As `id_array`, of a `values_list` with one column and any number of rows."""
    return distinct(read_numbers(rows, np.dtype([("id", np.int64)]))["id"])


def load_offers(offer_ids: Ints, policies: PolicyBook | None = None) -> list[PlainOffer]:
    """In the order of the sorted ids."""
    columns: dict[str, Any] = {
        "seller": F("seller"),
        "description": Left("description", DESCRIPTION_CHARACTERS),
        "price": Case(When(price_is_wrong=False, then=NullIf(Cast("price", FloatField()), 0.0))),
        "category": Coalesce("category", NO_CATEGORY, output_field=IntegerField()),
        "item_group": F("item_group_id"),
        "photo": REAL_PHOTO,
        "product_type": Coalesce("category__path", Value("")),
    }
    policies = policies or load_policies()
    word_rules = RuleBook(policies)
    stored = [field.name for field in fields(PlainOffer) if field.name != "word_rules"]
    values, category_at = [columns.get(name, name) for name in stored], stored.index("category")
    in_order, offers = Offer.objects.order_by("pk"), []
    for batch in batches(offer_ids.tolist()):
        for *row, aside in in_order.filter(pk__among=batch).values_list(*values, is_aside(JOB)):
            row.append(word_rules[row[category_at]])
            # An offer that was set aside may still be somebody's candidate, and then says nothing.
            offer = PlainOffer(row[0], "") if aside else PlainOffer(*row)
            offers.append(under_policies(offer, policies))
    return offers


def under_policies(offer: PlainOffer, policies: PolicyBook) -> PlainOffer:
    appended = policies.value("append_to_title", offer.category)
    return with_title_extended(offer, appended) if appended else offer


def rows_touching(rows: QuerySet[PairRow], offer_ids: Collection[int], *columns: str) -> list[Any]:
    """(left, right, *columns) of each row with one of these offers on either side, once."""
    found = {}
    for batch in batches(offer_ids, OFFERS_AT_ONCE):
        touching = rows.filter(Q(left__among=batch) | Q(right__among=batch))
        found.update({row[:2]: row for row in touching.values_list("left", "right", *columns)})
    return list(found.values())


def numbers_of(
    rows: QuerySet[Any, Any], column: str, offer_ids: Ints, dtype: np.dtype[Any]
) -> NDArray[Any]:
    """As `read_numbers`, of the rows with one of these offers in the column."""
    blocks = (
        read_numbers(rows.filter(**{f"{column}__among": batch}), dtype)
        for batch in batches(offer_ids.tolist(), OFFERS_AT_ONCE)
    )
    return np.concatenate([np.empty(0, dtype), *blocks])


def keys_of(rows: Collection[Any]) -> Ints:
    """The pair keys of rows that begin with two offer ids."""
    return pair_keys(*np.array([row[:2] for row in rows], np.int64).reshape(-1, 2).T)


@dataclass(frozen=True)
class Offers:
    """Some offers' ids in order, with the numbers that grouping needs. Positions stand for ids."""

    ids: Ints
    sellers: Ints
    categories: Ints
    products: Ints
    imported: Ints

    @classmethod
    def load(cls, offer_ids: Ints) -> "Offers":
        columns = "pk", "seller", "category", "product", "imported_product"
        dtype = np.dtype([(column, np.int64) for column in columns])
        rows = numbers_of(
            Offer.objects.order_by("pk").values_list(*columns), "pk", offer_ids, dtype
        )
        return cls(*(rows[column].copy() for column in columns))

    def grouped_as(self, groups: Sequence[list[int]]) -> "Offers":
        """As if each group of ids were a new product."""
        members = np.array([offer for group in groups for offer in group], np.int64)
        numbers = np.repeat(np.arange(len(groups)), np.array([*map(len, groups)], int))
        at, products = positions(self.ids, members), self.products.copy()
        products[at[at >= 0]] = products.max(initial=0) + 1 + numbers[at >= 0]
        return replace(self, products=products)

    def hold_both(self, keys: Ints) -> Flags:
        return np.asarray(np.all([positions(self.ids, side) >= 0 for side in split_keys(keys)], 0))

    def local(self, keys: Ints) -> Ints:
        """Keys of ids as keys of positions, without those that lead outside."""
        return keys_within(self.ids, keys)

    def stored(self, keys: Ints) -> Ints:
        """Keys of positions as keys of ids."""
        return pair_keys(*(self.ids[side] for side in split_keys(keys)))

    def product_keys(self, keys: Ints) -> Ints:
        """Keys of ids as keys of their products."""
        return pair_keys(*(self.products[positions(self.ids, side)] for side in split_keys(keys)))

    def graph(self, keys: Ints) -> Graph:
        return Graph(self.sellers, self.local(keys))

    def knowledge(self) -> Knowledge:
        judged, count = Judgement.objects.all(), len(self.ids)
        if count > OFFERS_AT_ONCE and not judged[count:].exists():  # quicker than asking for each
            rows = sorted(judged.values_list("left", "right", "same"))
        else:
            rows = sorted(rows_touching(judged, self.ids.tolist(), "same"))
        same, different = ([row for row in rows if row[2] == verdict] for verdict in (True, False))
        return Knowledge(self.imported, self.local(keys_of(same)), self.local(keys_of(different)))


def ledger_around(offer_ids: Collection[int]) -> Ledger:
    """The decisions about these offers and all that were judged the same as them."""
    ledger, seen, frontier = Ledger(), set(), set(offer_ids)
    while frontier:
        seen |= frontier
        rows = rows_touching(Judgement.objects.all(), frontier, "same")
        for left, right, same in rows:
            ledger.record(left, right, same=same)
        frontier = {offer for row in rows if row[2] for offer in row[:2]} - seen
    return ledger
