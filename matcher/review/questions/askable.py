"""Which pairs may still be asked about, in the queue, on a product's screen or in an audit."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from catalog.families.selectors import places_of
from catalog.models import Offer
from common.arrays import Flags, Ints, positions
from common.bulk import batches
from matcher.core.graph import Graph, distinct, pair_keys, split_keys
from matcher.core.text.terms import codes_of
from matcher.grouping.frozen import inactive_among
from matcher.grouping.rules import AppliedRules
from matcher.models import Judgement, Question
from matcher.review.missing import unclear_about
from matcher.store.offers import Offers, keys_of, ledger_around, rows_touching
from matcher.store.pair_table import OFFERS_AT_ONCE


class Askable(NamedTuple):
    """Of a graph's pairs. Each is narrower than the one before."""

    visible: Flags
    may_be_one: Flags
    ordinary: Flags  # two imported products are asked about only as a check


def find_askable(
    offers: Offers,
    graph: Graph,
    applied: AppliedRules,
    *,
    closed: Ints,
    hidden: Flags | bool = False,
) -> Askable:
    """`closed` are keys of two products, and `hidden` are further offers not to show."""
    withdrawn = Offer.objects.exclude(withdrawn_at=None).values_list("pk", flat=True)
    asked = batches(offers.ids.tolist(), OFFERS_AT_ONCE)
    gone = [pk for batch in asked for pk in withdrawn.filter(pk__among=batch)]
    unseen = np.isin(offers.ids, gone) | inactive_among(offers) | hidden
    visible = ~(unseen[graph.left] | unseen[graph.right])
    left, right = offers.products[graph.left], offers.products[graph.right]
    may_be_one = visible & ~(np.isin(pair_keys(left, right), closed) | applied.discarded)
    may_be_one &= ~_are_variants(left, right)
    imported = offers.products[offers.imported > 0]
    both_imported = np.isin(left, imported) & np.isin(right, imported)
    return Askable(visible, may_be_one, may_be_one & ~both_imported)


def _are_variants(left: Ints, right: Ints) -> Flags:
    """Of pairs of products: those that are in one family, and differ on an axis."""
    places = places_of(distinct(np.r_[left, right]).tolist())
    members = np.array(sorted(places), np.int64)
    families = np.r_[codes_of([places[key].family for key in members.tolist()]), 0]
    one, other = (families[positions(members, side)] for side in (left, right))
    found = (one > 0) & (one == other)
    pairs = zip(left[found].tolist(), right[found].tolist(), strict=True)
    found[found] = [places[a].is_other_variant(places[b]) for a, b in pairs]
    return np.asarray(found)


def closed_pairs(offer_ids: Collection[int]) -> Ints:
    """The keys of those that touch these offers, and were answered "different" or "cannot tell"."""
    apart = rows_touching(Judgement.objects.filter(same=False), offer_ids)
    return np.r_[keys_of(apart), _unclear_pairs(offer_ids)]


def unanswered(keys: Ints) -> Flags:
    """The pairs that an audit may draw. Unlike with `closed_links`, an open audit or a "cannot
    tell" about other offers of the two products rules out none, which would skew the sample.
    """
    left, right = (side.tolist() for side in split_keys(keys))
    two, ledger = product_keys(keys), ledger_around({*left, *right})
    settled = np.array([*map(ledger.settles, left, right)], bool)
    apart = np.isin(two, decided_apart(np.union1d(*split_keys(two)).tolist()))
    return np.asarray(~(settled | apart | np.isin(keys, _unclear_pairs(left))))


def closed_links(offer_ids: Collection[int]) -> Ints:
    """The keys of two products, one of these offers', that no screen may settle.

    They are decided, or unclear, or wait for an audit, which has to stay blind.
    """
    audited = rows_touching(Question.objects.exclude(audited_probability=None), offer_ids)
    return product_keys(np.r_[keys_of(audited), closed_pairs(offer_ids)])


def decided_apart(product_ids: Collection[int]) -> Ints:
    """The keys of those two of the products between which a "different" stands."""
    apart = Judgement.objects.filter(
        same=False, left__product__in=product_ids, right__product__in=product_ids
    )
    rows = apart.values_list("left__product", "right__product")
    return keys_of([row for row in rows if row[0] != row[1]])


def product_keys(keys: Ints) -> Ints:
    """Keys of offers as keys of their products."""
    return Offers.load(np.union1d(*split_keys(keys))).product_keys(keys)


def _unclear_pairs(offer_ids: Collection[int]) -> Ints:
    return keys_of(unclear_about(offer_ids).values_list("item__first_offer", "item__second_offer"))
