"""The offers whose product or questions a change of thresholds may touch."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Exists, F, Max, Min, OuterRef, Q, QuerySet

from catalog.models import Offer
from catalog.policies.definitions import AUTO
from common.bulk import BATCH_SIZE, batches
from matcher.core.automation.thresholds import LOWEST_THRESHOLD
from matcher.grouping.rules import Rules
from matcher.models import Pair
from reviews.previews import all_places, in_places

# The database compares in double precision, and the grouping in single.
MARGIN = 1e-6


def touched_offers(saved: Rules, tried: Rules, *, most: int) -> set[int] | None:
    """None if they are more than `most`.

    Groups are judged by their mean scores, which can lie between the two thresholds though no
    single pair does. So this errs towards too many.
    """
    found: set[int] = set()
    for rows in _suspects(saved, tried):
        for row in rows.iterator(BATCH_SIZE):
            found.update(row)
            if len(found) > most:
                return None
    return found


def _suspects(saved: Rules, tried: Rules) -> Iterator[QuerySet[Any, Any]]:
    places = all_places()
    if looser := [place for place in places if _is_looser(tried, saved, place)]:
        lowest = min(map(tried.lowest_threshold, looser))
        yield _apart(looser).filter(probability__gte=lowest - MARGIN)
    if stricter := [place for place in places if _is_looser(saved, tried, place)]:
        for batch in batches(
            _loosely_knit(stricter, max(max(tried.thresholds(place)) for place in stricter))
        ):
            yield Offer.objects.filter(product__in=batch).values_list("pk")
    floors = {
        place: {rules.policies.value("review_at", place) for rules in (saved, tried)}
        for place in places
    }
    if moved := [place for place in places if len(floors[place]) > 1]:
        ends = [floor for place in moved for floor in floors[place]]
        one, other = OuterRef("left__product"), OuterRef("right__product")
        weak = Pair.objects.filter(probability__lt=max(ends) + MARGIN)
        yield _apart(moved).filter(
            Exists(weak.filter(left__product=one, right__product=other))
            | Exists(weak.filter(left__product=other, right__product=one)),
            probability__gte=min(ends) - MARGIN,
        )
    if changed := [*looser, *moved]:
        # Which merges are doubted depends on both thresholds.
        doubtful = Q(probability__lt=LOWEST_THRESHOLD + MARGIN) | Q(conflict__gt=0)
        inside = _pairs(changed).filter(doubtful, left__product=F("right__product"))
        yield inside.values_list("left", "right")


def _is_looser(rules: Rules, other: Rules, place: int | None) -> bool:
    """A fixed threshold also merges the doubtful pairs that `auto` leaves to curators."""
    is_auto, other_is_auto = (r.policies.value("merge_at", place) == AUTO for r in (rules, other))
    return rules.threshold(place) < other.threshold(place) or (other_is_auto and not is_auto)


def _pairs(places: list[int | None]) -> QuerySet[Pair]:
    if None in places:
        return Pair.objects.all()
    products = Offer.objects.filter(in_places("category", places)).values("product")
    return Pair.objects.filter(Q(left__product__in=products) | Q(right__product__in=products))


def _apart(places: list[int | None]) -> QuerySet[Any, Any]:
    return _pairs(places).exclude(left__product=F("right__product")).values_list("left", "right")


def _loosely_knit(places: list[int | None], threshold: float) -> list[int]:
    """All products but those whose offers, each of another seller, all match one another."""
    inside = _pairs(places).filter(left__product=F("right__product")).order_by()
    knots = inside.values_list("left__product").annotate(
        Count("pk"), Min("probability"), Max("conflict")
    )
    sizes = Offer.objects.order_by().values_list("product")
    several = sizes.annotate(offers=Count("pk"), sellers=Count("seller", distinct=True))
    all_pairs = {
        product: offers * (offers - 1) // 2
        for product, offers, sellers in several.filter(offers__gt=1)
        if offers == sellers
    }
    return [
        product
        for product, pairs, weakest, conflict in knots
        if conflict or weakest < threshold + MARGIN or pairs != all_pairs.get(product)
    ]
