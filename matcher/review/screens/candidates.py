"""A product and its candidates, from the scores as they stand."""

from dataclasses import dataclass

import numpy as np
from django.db.models import F, Q
from django.utils import timezone

from access.models import User
from catalog.models import Offer
from common.arrays import Flags, Ints
from matcher import names
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import pair_keys
from matcher.grouping.rules import AppliedRules, Rules
from matcher.models import Pair
from matcher.review.questions.askable import closed_links, decided_apart, find_askable, product_keys
from matcher.review.questions.items import pair_of
from matcher.review.screens.links import LIKELY_FROM, choose_screen, find_links, likely_ones
from matcher.store.offers import Offers, id_array, keys_of
from matcher.store.pair_table import PairTable
from reviews.filters import with_those_below
from reviews.models import ReviewItem, Status
from reviews.selectors import offered_with, open_items


@dataclass(frozen=True)
class Candidate:
    product: int
    # The pair that stands for it: the anchor's offer, and its own.
    anchor_offer: int
    offer: int
    score: float
    is_likely: bool
    # The other candidates that it was decided to differ from.
    apart_from: list[int]
    item: ReviewItem | None  # if the pair is open

    @property
    def pair(self) -> tuple[int, int]:
        return min(self.anchor_offer, self.offer), max(self.anchor_offer, self.offer)


@dataclass(frozen=True)
class Screen:
    anchor: int
    candidates: list[Candidate]  # the likeliest first


def screen_for(item: ReviewItem, curator: User | None = None) -> Screen | None:
    """The screen that an open item leads; None if it is asked as a single pair.

    With the curator to whom it is leased, that is without what they may not be shown.
    """
    if item.payload.get("blind") or item.reason or item.first_answer_id or item.is_passed_on:
        return None
    lead = pair_of(item)
    members = Offer.objects.filter(product__offers__in=lead)
    product_of = dict(members.values_list("pk", "product"))
    pairs = PairTable.touching(id_array(product_of))
    if not (is_lead := pairs.keys == keys_of([lead])).any():
        return None
    offers = Offers.load(pairs.offers())
    graph = offers.graph(pairs.keys)
    applied = AppliedRules(Rules(), offers, graph, pairs)
    left, right = offers.products[graph.left], offers.products[graph.right]

    items = _open_about(list(product_of))
    if curator:
        offered = {item.pk, *(each.pk for each in offered_with(item, list(items.values())))}
    else:
        offered = {each.pk for each in items.values() if not each.is_passed_on}
    barred = keys_of([pair for pair, each in items.items() if each.pk not in offered])
    closed = np.r_[closed_links(list(product_of)), product_keys(barred)]
    hidden = _hidden_from(curator, offers) if curator else False
    askable = find_askable(offers, graph, applied, closed=closed, hidden=hidden).ordinary
    # Where two open items ask about the same two products, the lead stands for them.
    rivals = np.isin(pair_keys(left, right), pair_keys(left, right)[is_lead])
    asked = is_lead | np.isin(pairs.keys, keys_of(items)) & ~rivals
    links = find_links(
        left, right, applied.scores, floors=applied.review_floors, askable=askable, asked=asked
    )
    chosen = choose_screen(links, *(product_of[offer] for offer in lead))
    if chosen is None or not is_lead[chosen[1].pairs].any():
        return None

    anchor, links = chosen
    products = links.beside(anchor)
    apart = decided_apart(products.tolist())
    likely = likely_ones(
        products,
        np.where(applied.vetoed[links.pairs], 0, links.scores),
        apart=np.r_[apart, _unlikely_together(products, offers.products[offers.imported > 0])],
    )
    told = np.setdiff1d(apart, _in_second_review(products)) if len(apart) else apart
    candidates = []
    for at, pair in enumerate(links.pairs):
        one, other = (int(offers.ids[side[pair]]) for side in (graph.left, graph.right))
        ours, theirs = (one, other) if left[pair] == anchor else (other, one)
        candidates.append(
            Candidate(
                product=int(products[at]),
                anchor_offer=ours,
                offer=theirs,
                score=float(links.scores[at]),
                is_likely=bool(likely[at]),
                apart_from=products[np.isin(pair_keys(products, products[at]), told)].tolist(),
                item=items.get((one, other)),
            )
        )
    return Screen(anchor, candidates)


def _in_second_review(products: Ints) -> Ints:
    twins = ReviewItem.objects.filter(kind=names.QUEUE, status=Status.OPEN).exclude(
        first_answer=None
    )
    about = twins.filter(first_offer__product__among=products)
    return keys_of(about.values_list("first_offer__product", "second_offer__product"))


def _unlikely_together(products: Ints, imported: Ints) -> Ints:
    """The keys of two candidates that only a curator's own tick may join."""
    # A seller seldom lists one product twice.
    rivals = Q(left__seller=F("right__seller"), probability__lt=LIKELY_FROM)
    vetoed = Pair.objects.filter(
        Q(conflict__gte=Conflict.VETO) | rivals,
        left__product__among=products,
        right__product__among=products,
    )
    rows = vetoed.values_list("left__product", "right__product").distinct()
    of_import = np.intersect1d(products, imported)
    return np.append(keys_of(rows), pair_keys(of_import[:, None], of_import))


def _open_about(offer_ids: list[int]) -> dict[tuple[int, int], ReviewItem]:
    about = Q(first_offer__among=offer_ids) | Q(second_offer__among=offer_ids)
    # Apart, or the database would look for them along the whole queue.
    keys = list(ReviewItem.objects.filter(about).values_list("pk", flat=True))
    items = open_items(names.QUEUE).filter(pk__among=keys).order_by()
    return {pair_of(each): each for each in items}


def _hidden_from(curator: User, offers: Offers) -> Flags:
    hidden = np.isin(offers.products, _on_other_desks(curator))
    if curator.departments:
        hidden |= ~np.isin(offers.categories, [0, *with_those_below(curator.departments)])
    return hidden


def _on_other_desks(curator: User) -> list[int]:
    """The products that another curator is looking at."""
    leased = ReviewItem.objects.filter(leased_to__in=User.objects.exclude(pk=curator.pk))
    rows = leased.filter(leased_until__gt=timezone.now()).values_list(
        "kind", "status", "first_offer__product", "second_offer__product"
    )
    return [pk for row in rows if row[:2] == (names.QUEUE, Status.OPEN) for pk in row[2:]]
