"""The questions that a storefront asks. Each raises NotBuilt until there is an index.

With `published`, the answers have only what the storefront has. Curators' pages see everything.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from catalog.categories.paths import keys_within
from catalog.models import Category
from catalog.products.plain_sql import offers_of, variants_of
from common.arrays import Flags
from recall.core.graph.network import BANNED
from recall.core.scoring import reasons
from recall.core.scoring.histories import often_together
from recall.core.scoring.index import BLEND_PARTS
from recall.core.scoring.ranking import PLACES_PER_NEW_PRODUCT, HistoryScores, Ranker, keep_places
from recall.core.scoring.reasons import Kind, Reason
from recall.core.sparse import best
from recall.models import Shopper
from recall.serving import wording
from recall.serving.current import current_ranker
from recall.serving.shelf import Card, Shelf, Showcase
from recall.serving.similarity import Subject, most_similar
from recall.serving.visits import Trail, trail_of_shopper, trail_of_views
from recall.serving.wording import Why, worded

Visible = Flags | None

# Room for the shopper themselves, and for those erased since the build.
ERASED_SPARE = 10
# A flagged product follows the others that have the query, but not those that are only related.
FLAGGED_SHARE = 0.4


class Result(NamedTuple):
    card: Card
    score: float
    why: Why


class SimilarShopper(NamedTuple):
    name: str
    score: float
    why: Why


def recommend_for_shopper(
    name: str,
    *,
    limit: int,
    category: Category | None = None,
    blend: bool = True,
    published: bool = False,
) -> list[Result]:
    """Popular products for a name without events."""
    ranker = current_ranker()
    trail = trail_of_shopper(name, ranker.index.rows)
    return _recommend(ranker, trail, limit, category, blend, published)


def recommend_for_views(
    product_keys: Sequence[int],
    *,
    limit: int,
    category: Category | None = None,
    blend: bool = True,
    published: bool = False,
) -> list[Result]:
    """The products are in the order in which they were viewed."""
    ranker = current_ranker()
    trail = trail_of_views(product_keys, ranker.index.rows, at=ranker.index.newest_event)
    return _recommend(ranker, trail, limit, category, blend, published)


def similar_products(
    product_key: int, *, limit: int, category: Category | None = None, published: bool = False
) -> list[Result]:
    ranker = current_ranker()
    subject = Subject.of(ranker, product_key, [offer[:4] for offer in offers_of([product_key])])
    shelf = Shelf(ranker.index.rows, Showcase.of(ranker) if published else None)
    visible, judged = category_rows(ranker, category), ranker.judged_with(subject.rows)
    variants = variants_of([product_key]).get(product_key, ())
    scores = most_similar(ranker, subject, shelf, limit=limit, visible=visible, variants=variants)
    causes = reasons.by_tags(ranker, subject.tastes[0], ranker.index.products.rows, [*scores])
    causes = [
        Reason(Kind.CONFIRMED) if row in judged else cause
        for row, cause in zip(scores, causes, strict=True)
    ]
    whys = (worded(cause, wording.FOR_PRODUCT, ranker.network) for cause in causes)
    return list(map(Result, map(shelf.card, scores), scores.values(), whys))


def chosen_together(
    product_key: int, *, limit: int, category: Category | None = None, published: bool = False
) -> list[Result]:
    """What its shoppers also chose, of other kinds: what goes with it, and not what replaces it."""
    ranker = current_ranker()
    index = ranker.index
    own = Subject.of(ranker, product_key, [offer[:4] for offer in offers_of([product_key])]).rows
    scores = np.zeros(len(index.rows), np.float32)
    for row in own:
        np.add.at(scores, *often_together(index.companions, ranker.habits.shoppers, row))
    scores *= np.isin(
        index.rows.categories, [*filter(None, index.rows.categories[own])], invert=True
    )
    shelf = Shelf(index.rows, Showcase.of(ranker) if published else None)
    left_out = {product_key, *variants_of([product_key]).get(product_key, ())}
    wanted = _within(scores, category_rows(ranker, category)), limit
    [rows] = shelf.pick([wanted], left_out=left_out)
    why = worded(Reason(Kind.TOGETHER), wording.FOR_PRODUCT, ranker.network)
    return [Result(shelf.card(row), float(scores[row]), why) for row in rows]


def published_id(product_key: int) -> str | None:
    """The id under which the storefront has the product, if it has it."""
    return Showcase.of(current_ranker()).ids([product_key]).get(product_key)


def search(
    query: str, *, limit: int, category: Category | None = None, published: bool = False
) -> list[Result]:
    ranker = current_ranker()
    scores = ranker.for_query(ranker.taste_of_text(ranker.speller.mended(query)))
    shelf = Shelf(ranker.index.rows, Showcase.of(ranker) if published else None)
    [rows] = shelf.pick([(_within(scores.total, category_rows(ranker, category)), 2 * limit)])
    scores.total[list(shelf.flagged(rows))] *= FLAGGED_SHARE
    rows = sorted(rows, key=lambda row: -scores.total[row])[:limit]
    causes = reasons.by_tags(ranker, scores.taste, ranker.index.products.rows, rows)
    whys = (worded(cause, wording.FOR_QUERY, ranker.network) for cause in causes)
    return list(map(Result, map(shelf.card, rows), scores.total[rows].tolist(), whys))


def similar_shoppers(
    name: str, *, limit: int, category: Category | None = None
) -> list[SimilarShopper]:
    """The shopper as they are now, against the others as they were at the last build.

    A category limits the history that is compared.
    """
    ranker = current_ranker()
    index, history = ranker.index, trail_of_shopper(name, ranker.index.rows).history
    if (visible := category_rows(ranker, category)) is not None:
        history = history.select(visible[history.rows])
    taste = ranker.taste_of_history(history)
    scores = index.shoppers.cosines(taste.spread)
    candidates = best(scores, 2 * limit + ERASED_SPARE)
    keys = index.shopper_keys[candidates].tolist()
    known = dict(Shopper.objects.filter(pk__in=keys).values_list("pk", "name"))
    named = zip(candidates.tolist(), map(known.get, keys), strict=True)
    found = [(row, other) for row, other in named if other and other != name][:limit]
    causes = reasons.by_tags(ranker, taste, index.shoppers.rows, [row for row, _ in found])
    return [
        SimilarShopper(
            other, float(scores[row]), worded(cause, wording.FOR_SHOPPER, ranker.network)
        )
        for (row, other), cause in zip(found, causes, strict=True)
    ]


def shopper_profile(name: str, *, limit: int) -> list[tuple[str, float]]:
    """The highest tags by name, each with its share of the highest one's score."""
    ranker = current_ranker()
    taste = ranker.taste_of_history(trail_of_shopper(name, ranker.index.rows).history)
    heads = ranker.network.heads
    scores = np.bincount(heads[taste.tags], taste.weights, len(heads)).astype(float)
    return [
        (ranker.network.label(tag), float(scores[tag] / scores.max()))
        for tag in best(scores, limit).tolist()
        if heads[tag] != BANNED
    ]


def choose(
    ranker: Ranker, trail: Trail, shelf: Shelf, *, limit: int, visible: Visible, blend: bool
) -> tuple[list[int], HistoryScores]:
    """The rows to recommend, in order."""
    scores = ranker.for_history(trail.history, blend=blend)
    wanted = [(_within(scores.total, visible), limit)]
    if blend and (places := limit // PLACES_PER_NEW_PRODUCT):
        wanted.append((_within(scores.parts[BLEND_PARTS.index("new")], visible), places))
    ranked, *new = shelf.pick(wanted, left_out=trail.seen)
    return keep_places(ranked, new[0], limit) if new else ranked, scores


def category_rows(ranker: Ranker, category: Category | None) -> Visible:
    if category is None:
        return None
    return np.isin(ranker.index.rows.categories, keys_within(category))


def _recommend(
    ranker: Ranker,
    trail: Trail,
    limit: int,
    category: Category | None,
    blend: bool,
    published: bool,
) -> list[Result]:
    showcase = Showcase.of(ranker) if published else None
    shelf, visible = Shelf(ranker.index.rows, showcase), category_rows(ranker, category)
    rows, scores = choose(ranker, trail, shelf, limit=limit, visible=visible, blend=blend)
    causes = reasons.for_history(ranker, scores, rows)
    visits = [None if cause.source is None else trail.visits[cause.source] for cause in causes]
    ids = showcase.ids({visit.product_key for visit in visits if visit}) if showcase else None
    whys = []
    for cause, visit in zip(causes, visits, strict=True):
        why = worded(cause, wording.FOR_HISTORY, ranker.network, visit)
        if visit and ids is not None:
            why = why._replace(source_product=ids.get(visit.product_key))
        whys.append(why)
    return list(map(Result, map(shelf.card, rows), scores.total[rows].tolist(), whys))


def _within(scores: np.ndarray, visible: Visible) -> np.ndarray:
    return scores if visible is None else scores * visible
