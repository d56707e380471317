"""Fits the classifier to a catalog whose categories are partly wrong."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from anomalies.core.classifier import Classifier, PhotoModel, blend
from anomalies.core.filing import TEMPERATURE, Tree
from anomalies.core.floods import Flood, find_floods
from anomalies.core.kernel import CENTROID_SHARE, Solver
from anomalies.core.meaning import MeaningModel
from anomalies.core.offer import PlainOffer
from anomalies.core.overlaps import Overlap, find_twin_departments, find_twins, list_overlaps
from anomalies.core.prices import UsualPrices
from anomalies.core.weighing import Weighing
from anomalies.core.wording import Wording
from common.arrays import Flags, Floats, Ints, positions
from engines.encoders.core.bags import ranks_within

# Time and memory grow with the square of this, and not at all with the rest of the catalog.
MOST_EXAMPLES = 7000
# A flood of one wrong kind vouches for itself, and gives way only a little with each refit.
REFITS = 6
# Between these suspicions an example loses its weight, so that misfiled offers do not teach.
DOUBTED_FROM, DOUBTED_FULLY = 0.3, 0.6
# A curator's filing is surer than a seller's.
RULED_WEIGHT = 1.5
NAME_WEIGHT = 0.7
# A category that an offer fits less than this is no place for it.
LEAST_FIT = 0.3
ROWS_AT_ONCE = 1000
# Some offers are misfiled, and a model loses only so much by being sure of that.
LEAST_CHANCE = 0.01


class Fitted(NamedTuple):
    classifier: Classifier
    suspects: Flags  # the offers that it left out
    # With photos: each offer's log loss on its category, predicted without the offer itself, by
    # its text alone and with its photo.
    losses: tuple[Floats, Floats] | None
    overlaps: list[Overlap]
    floods: list[Flood]


def choose_examples(ids: Ints, categories: Ints, *, ruled: Collection[int]) -> Ints:
    """Sorted ids: what curators ruled on, then a seeded draw that favours small categories."""
    turn = ranks_within(categories, np.random.default_rng(0).random(len(ids))) + 1
    _, category_of, sizes = np.unique(categories, return_inverse=True, return_counts=True)
    order = np.where(np.isin(ids, list(ruled)), 0, turn / np.sqrt(sizes[category_of]))
    return np.sort(ids[np.argsort(order, kind="stable")[:MOST_EXAMPLES]])


def fit_classifier(
    offers: Sequence[PlainOffer],
    photos: Floats | None,
    *,
    paths: Mapping[int, Sequence[str]],
    ruled: Collection[int],
    weighing: Weighing,
    meanings: Floats | None = None,
    ensemble: Floats | None = None,
) -> Fitted:
    """`offers` are filed, and sorted by id. `ensemble` has the published detectors' scores.

    `meanings` are of the offers' titles, and then of the categories' names in the order of the ids.
    """
    ids = np.array([each.id for each in offers], np.int64)
    categories = np.array(sorted(paths), np.int64)
    filed = positions(categories, np.array([each.category for each in offers], np.int64))
    count, offer_count = len(categories), len(offers)
    classes, own = np.r_[filed, np.arange(count)], np.arange(offer_count)
    _, departments = np.unique([paths[pk][0] for pk in categories.tolist()], return_inverse=True)
    tree = Tree(
        categories,
        departments,
        np.bincount(filed, minlength=count),
        np.zeros(count),
        *np.full((2, count), -1),
    )

    # A category's name is one more example of it, and the only one that cannot be misfiled.
    wording, rows = Wording.fit(
        [*offers, *(PlainOffer(0, paths[each][-1]) for each in categories.tolist())]
    )
    postings = rows.T.tocsr()
    kernel = np.empty((len(classes), len(classes)), np.float32)
    meaning = None if meanings is None else MeaningModel.fit(meanings)
    for at in range(0, len(classes), ROWS_AT_ONCE):
        block = slice(at, at + ROWS_AT_ONCE)
        (rows[block] @ postings).toarray(out=kernel[block])
        if meaning and meanings is not None:
            meaning.mix_into(kernel[block], meanings[block])
    titles = Solver(kernel)
    if photos is not None:
        photos = np.vstack([photos, np.zeros((count, photos.shape[1]))]).astype(np.float32)
        pictures, pictured = Solver(photos @ photos.T), np.asarray(photos.any(axis=1), np.float32)

    # Most misfiled offers are still in the right department, so suspects count for that.
    in_department, by_department = titles.classify(
        departments[classes], np.ones(len(classes), np.float32), departments.max() + 1, by_centre=0
    )
    by_department = by_department[:offer_count]
    trusted, doubt = np.isin(ids, list(ruled)), np.zeros(offer_count)
    # As published, the ensemble's anomalies are kept out. Those that turn out to fit come back.
    ensemble = np.zeros(offer_count) if ensemble is None else ensemble
    suspects = (ensemble < 0) & ~trusted
    untwinned = tree
    for refit in range(REFITS + 1):
        weights = np.r_[
            np.where(trusted, RULED_WEIGHT, ~suspects * (1 - doubt)), np.full(count, NAME_WEIGHT)
        ].astype(np.float32)
        # Regression follows a flood's own members. The category's
        # centre does not, so it goes first.
        share = CENTROID_SHARE if refit else 1
        fits, by_title = titles.classify(classes, weights, count, by_centre=share)
        predicted = by_title = by_title[:offer_count]
        if photos is not None:
            photo_fits, by_photo = pictures.classify(classes, weights * pictured, count)
            predicted = blend(by_title, by_photo[:offer_count], pictured[own])
        usual_fits = _medians(predicted[own, filed], filed, count)
        tree = replace(untwinned, usual_fits=usual_fits)
        filing = tree.judge(predicted, by_department, filed)
        rivals = filing.suggestions[:, 0]
        drawn_away = predicted[own, rivals] > predicted[own, filed]
        drawn_to = np.where(drawn_away & ~trusted, rivals, -1)
        tree = replace(
            tree,
            twins=find_twins(drawn_to, filed, count),
            twin_departments=find_twin_departments(drawn_to, filed, departments, kernel),
        )
        if refit < REFITS:
            filing = tree.excuse_twins(filing, filed)
            rival = predicted[own, rivals]
            gap = rival + tree.usual_fits[filed] - 2 * filing.own
            doubt = np.interp(gap, (DOUBTED_FROM, DOUBTED_FULLY), (0, 1))
            evidence = filing.evidence | {"outlier": (-ensemble).clip(min=0)}
            suspects = (weighing.log_odds(evidence, "category") >= 0) & ~trusted

    usual_prices = UsualPrices.fit(offers)
    gaps = np.r_[np.nan_to_num(usual_prices.gaps(offers)[0]), np.zeros(count)].astype(np.float32)
    photo_model = None if photos is None else PhotoModel(photos, photo_fits, titles.regress(photos))
    classifier = Classifier(
        ids,
        wording,
        rows,
        tree,
        fits,
        in_department.regression,
        usual_prices,
        titles.regress(gaps[:, None]),
        photo_model,
        meaning,
    )
    losses = None if photos is None else (_losses(by_title, filed), _losses(predicted, filed))
    overlaps = list_overlaps(
        np.where(tree.overlap(filed, drawn_to), drawn_to, -1), filed, categories
    )
    fits_rival = drawn_away & (predicted[own, rivals] > LEAST_FIT)
    has_place = trusted | fits_rival | tree.overlap(rivals, filed)
    floods = [*find_floods(offers, kernel, filed, has_place=has_place)]
    return Fitted(classifier, suspects, losses, overlaps, floods)


def _losses(fits: Floats, classes: Ints) -> Floats:
    chances = softmax(fits / TEMPERATURE, axis=1)[np.arange(len(classes)), classes]
    return np.asarray(-np.log(chances.clip(min=LEAST_CHANCE)))


def _medians(values: Floats, classes: Ints, count: int) -> Floats:
    ordered = values[np.lexsort((values, classes))]
    sizes = np.bincount(classes, minlength=count)
    middle = (np.cumsum(sizes) - sizes + sizes // 2).clip(max=len(values) - 1)
    return np.where(sizes > 0, ordered[middle], 0)
