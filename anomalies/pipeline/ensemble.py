"""Fits each category's detectors, in chunks that the workers share."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from anomalies import tasks
from anomalies.core.detectors import CategoryDetectors, title_vectors, with_common_scales
from anomalies.core.offer import PlainOffer
from anomalies.pipeline.reading import load_offers, photo_rows
from anomalies.pipeline.stored_models import MEMBERS, Detectors, Encoders, by_category
from catalog.categories.paths import SEPARATOR
from catalog.models import Category
from common.arrays import Arrays, Floats, Ints, prefixed
from common.bulk import batches
from common.progress import Progress
from engines.encoders.devices import arithmetic
from engines.versions.models import ModelVersion
from jobs.chunks import spread

# A sample describes a larger category well enough, and bounds the memory.
MOST_FITTED_PER_CATEGORY = 10_000


def fit_detectors(
    ids: Ints,
    categories: Ints,
    encoders: Encoders,
    references: Collection[int],
    outside_tree: Collection[int],
    progress: Progress,
) -> Arrays:
    members: dict[int, list[int]] = defaultdict(list)
    for at in np.random.default_rng(0).permutation(len(ids)).tolist():
        offer, fitted = int(ids[at]), members[int(categories[at])]
        if len(fitted) < MOST_FITTED_PER_CATEGORY or offer in references:
            fitted.append(offer)
    progress.stage("Fitting each category's detectors", len(members))
    # Small categories are read and encoded many at a time.
    at_once = max(1, MOST_FITTED_PER_CATEGORY * len(members) // len(ids))
    pieces = list(batches(sorted(members), at_once))
    chunks = (
        {"categories": np.array(piece), "offers": np.concatenate([members[c] for c in piece])}
        for piece in pieces
    )
    common = {
        "encoders": np.array([version.pk for version in encoders.versions]),
        "references": np.array(sorted(references), np.int64),
        "outside_tree": np.array(sorted(outside_tree), np.int64),
    }
    detectors: dict[int, CategoryDetectors] = {}
    for result, piece in zip(spread(tasks.fit_detectors, chunks, common), pieces, strict=True):
        found = by_category(result)
        detectors |= {each: CategoryDetectors.from_arrays(found[each]) for each in piece}
        progress.advance(len(piece))
    arrays: Arrays = {}
    for category, scaled in zip(detectors, with_common_scales([*detectors.values()]), strict=True):
        arrays |= prefixed(
            str(category), scaled.to_arrays() | {MEMBERS: np.array(members[category])}
        )
    return arrays


def fit_chunk(given: Arrays) -> Arrays:
    encoders = Encoders.of(ModelVersion.objects.filter(pk__in=given["encoders"].tolist()))
    offers = load_offers(given["offers"].tolist(), set(given["outside_tree"].tolist()))
    text = title_vectors(encoders.words, [each.title for each in offers])
    filed_in = np.array([each.category for each in offers])
    is_reference = np.isin([each.id for each in offers], given["references"])
    references = load_offers(given["references"].tolist(), ())
    paths = _paths([*given["categories"].tolist(), *(each.category for each in references)])
    arrays: Arrays = {}
    for category in given["categories"].tolist():
        rows = np.flatnonzero(filed_in == category)
        members = {offers[row].id for row in rows}
        # A reference of a category below it, or one that is no longer sold, is no member.
        outside = [
            each
            for each in references
            if each.id not in members and paths.get(each.category, "").startswith(paths[category])
        ]
        detectors = CategoryDetectors.fit(
            text=text[rows],
            photos=photo_rows([offers[row] for row in rows], encoders.photos),
            references=is_reference[rows],
            similarity=encoders.kind_head,
            outside_text=title_vectors(encoders.words, [each.title for each in outside]),
            outside_photos=photo_rows(outside, encoders.photos),
        )
        arrays |= prefixed(str(category), detectors.to_arrays())
    return arrays


def _paths(categories: Sequence[int]) -> dict[int, str]:
    named = Category.with_retired.filter(pk__among=categories).values_list("pk", "path")
    return {pk: path + SEPARATOR for pk, path in named}


def ensemble_scores(
    offers: Sequence[PlainOffer], photos: Floats | None, encoders: Encoders, fitted: Detectors
) -> Floats:
    scores = np.zeros(len(offers))
    text = title_vectors(encoders.words, [each.title for each in offers])
    categories = np.array([each.category for each in offers])
    for category in set(categories.tolist()):
        if not (stored := fitted.of(category)):
            continue
        rows, (detectors, members) = np.flatnonzero(categories == category), stored
        scores[rows] = detectors.score(
            text=text[rows],
            photos=None if photos is None else photos[rows],
            members=np.isin([offers[row].id for row in rows.tolist()], members),
            similarity=encoders.kind_head,
            arithmetic=arithmetic(),
        )
    return scores
