"""The questions about imported products, which only a curator may split or merge."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from django.db.models import Exists, OuterRef, Q

from catalog.models import Offer
from common.arrays import Flags, Floats, Ints
from common.bulk import batches
from matcher import names
from matcher.core.clustering.import_checks import (
    DISPUTED_FROM,
    DOUBLE_FROM,
    Check,
    find_doubles,
    find_mixed,
    mixed_first,
    pairs_inside,
)
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import Graph, Knowledge, distinct, no_pairs, split_keys
from matcher.grouping import cannot_links
from matcher.models import Judgement, Merge
from matcher.store.offers import Offers, keys_of, numbers_of, rows_touching
from matcher.store.pair_table import PairTable
from reviews.models import ReviewItem, Source
from reviews.selectors import standing_decisions

# The model only caps the probability of two variants. Inside one product they are a mistake.
VARIANTS_AT_MOST = 0.1
_MEMBER = np.dtype([("offer", np.int64), ("product", np.int64)])


def keys_inside(offer_ids: Ints) -> Ints:
    """These offers' pairs to score within their imported and merged products."""
    imported = Offer.objects.filter(imported_product__isnull=False)
    merged = Offer.objects.filter(Exists(Merge.objects.filter(offer=OuterRef("pk"))))
    keys = [no_pairs()]
    for rows, column in (imported, "imported_product"), (merged, "product"):
        own = numbers_of(rows.values_list("pk", column), "pk", offer_ids, _MEMBER)
        products = distinct(own["product"])
        members = numbers_of(rows.values_list("pk", column), column, products, _MEMBER)
        keys.append(pairs_inside(members["offer"], members["product"]))
    found = distinct(np.concatenate(keys))
    return found[np.isin(split_keys(found), offer_ids).any(axis=0)]


def plan_checks(
    offers: Offers,
    graph: Graph,
    pairs: PairTable,
    *,
    floors: Floats,
    visible: Flags,
    may_be_one: Flags,
    waiting: Ints,
) -> list[Check]:
    """`may_be_one` are the pairs whose products nothing keeps apart, and `waiting` the keys of
    questions that stay open anyway.
    """
    askable = visible & (offers.imported[graph.left] > 0) & (offers.imported[graph.right] > 0)
    if not askable.any():
        return []
    # Whatever `decide_by` says: the networks' own outputs are not calibrated.
    scores = pairs.rows["probability"].astype(float)
    variants = pairs.rows["conflict"] >= Conflict.VETO
    scores[variants] = scores[variants].clip(max=VARIANTS_AT_MOST)
    products = offers.products
    is_inside = products[graph.left] == products[graph.right]
    floors = np.maximum(floors, np.where(is_inside, DISPUTED_FROM, DOUBLE_FROM))

    one, other = split_keys(offers.local(waiting))
    inside = (products[one] == products[other]) & (
        offers.imported[one] * offers.imported[other] > 0
    )
    unasked = askable & ~np.isin(products[graph.left], products[one[inside]])
    doubted = unasked & is_inside & (1 - scores >= floors)
    tied = confirmed_pairs(offers, np.isin(products, products[graph.left[doubted]]))
    mixed = find_mixed(graph, scores, products, floors=floors, askable=unasked, tied=tied)
    doubles = find_doubles(graph, scores, products, floors=floors, askable=askable & may_be_one)
    return [
        replace(check, reason=names.MIXED if check.sides else names.DOUBLE)
        for check in mixed_first(graph, products, mixed=mixed, doubles=doubles)
    ]


def confirmed_pairs(offers: Offers, wanted: Flags) -> Ints:
    """Pairs that curators hold to be one product. "Same" on a check goes for all that it showed."""
    ids = offers.ids[wanted].tolist()
    if not ids:
        return no_pairs()
    # Of answers that lapse together, each is in force here until its own turn comes.
    tied = rows_touching(Judgement.objects.filter(same=True), ids)
    answers = standing_decisions(names.QUEUE).filter(verdict=names.SAME)
    for batch in batches(ids):
        about = answers.filter(Q(item__first_offer__in=batch) | Q(item__second_offer__in=batch))
        for payload, source, detail in about.values_list("item__payload", "source", "detail"):
            seen = source == Source.CURATOR and names.BY_HAND not in detail
            others = [pk for side in payload.get(names.SIDES, ()) for pk in side] if seen else []
            tied += [(payload["left"], other) for other in {payload["right"], *others}]
    return offers.local(keys_of(tied))


def sides_of(item: ReviewItem, members: Collection[int]) -> tuple[list[int], list[int]]:
    """Those of a mixed product's present `members` that its check puts on the left and right."""
    left, right = item.payload.get(names.SIDES, ((), ()))
    return [pk for pk in left if pk in members], [pk for pk in right if pk in members]


def knowledge_with_partings(offers: Offers) -> Knowledge:
    """For grouping: the two sides of a split check stay apart whole, however scores change."""
    known = offers.knowledge()
    if not (len(known.different) and known.imported.any()):
        return known
    parted = offers.local(keys_of(cannot_links.kept_apart(offers.ids.tolist(), were_together=True)))
    one, other = split_keys(parted)
    parted = parted[known.confirmed[one] != known.confirmed[other]]
    return replace(known, different=np.r_[known.different, parted])
