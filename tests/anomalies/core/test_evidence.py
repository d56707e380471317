import numpy as np
import pytest

from anomalies.core.detectors import CategoryDetectors, with_common_scales
from anomalies.core.kernel import PENALTY, Solver
from anomalies.core.learning import MOST_EXAMPLES, choose_examples, fit_classifier
from anomalies.core.offer import PlainOffer
from anomalies.core.prices import price_evidence, product_gap
from anomalies.core.weighing import PRIOR, REASONS, Weighing

KINDS = {1: "kettle", 2: "toaster", 3: "boots"}
PATHS = {1: ("Home", "Kettles"), 2: ("Home", "Toasters"), 3: ("Wear", "Boots")}
MAKERS = ["Ferva", "Brava", "Torq", "Lumex", "Nuvia"]


def shelves():
    return [
        PlainOffer(100 * kind + at, f"{name} {MAKERS[at % 5]} model {at}", kind, price=40.0 + at)
        for kind, name in KINDS.items()
        for at in range(30)
    ]


def findings(offers, photos=None):
    classifier, suspects, *_ = fit_classifier(
        offers, photos, paths=PATHS, ruled=[], weighing=Weighing(PRIOR)
    )
    found = classifier.examine(offers, photos, product_gaps=np.full(len(offers), np.nan))
    suspicion, reasons = Weighing(PRIOR).suspicion(found.evidence)
    flags = {offers[at].id: REASONS[reasons[at]] for at in np.flatnonzero(suspicion >= 0.5)}
    return flags, {offers[at].id for at in np.flatnonzero(suspects)}, found


def test_prediction_for_an_example_equals_that_of_a_model_fitted_without_it():
    rng = np.random.default_rng(0)
    rows, targets = rng.standard_normal((12, 5)), rng.standard_normal((12, 2))
    kernel = rows @ rows.T

    predicted = Solver(kernel).regress(targets).predict(kernel[:1], np.array([0]))

    without = np.linalg.solve(kernel[1:, 1:] + PENALTY * np.eye(11), targets[1:])
    np.testing.assert_allclose(predicted[0], kernel[0, 1:] @ without)


def test_flood_of_one_wrong_kind_is_flagged_and_not_learned_from():
    flood = [PlainOffer(900 + at, f"toaster {MAKERS[at % 5]} two slices", 1) for at in range(9)]

    flags, left_out, found = findings(shelves() + flood)

    assert flags == {each.id: "category" for each in flood}
    assert left_out == set(flags)
    assert set(found.filing.suggestions[-9:, 0]) == {1}  # the second class, toasters


def test_photo_of_another_kind_is_told_from_a_wrong_category():
    offers = [*shelves(), PlainOffer(900, "boots Ferva", 1), PlainOffer(901, "kettle Torq", 1)]
    shown = [each.category for each in offers[:-2]] + [3, 3]
    photos = np.eye(64)[shown] + 0.08 * np.random.default_rng(0).standard_normal((len(offers), 64))

    flags, _, _ = findings(offers, photos / np.linalg.norm(photos, axis=1, keepdims=True))

    assert flags == {900: "category", 901: "photo"}


def test_price_with_a_slipped_decimal_point_is_flagged_for_its_category():
    flags, _, _ = findings([*shelves(), PlainOffer(900, "kettle Torq", 1, price=4990.0)])

    assert flags == {900: "price"}


@pytest.mark.parametrize(("price", "off"), [(10, True), (1000, True), (70, False)])
def test_product_decides_over_the_category_where_it_has_other_prices(price, off):
    gap, far = np.array([product_gap(price, [90, 100, 110])]), np.array([9.0])

    evidence = price_evidence(in_product=gap, in_category=far, spreads=far / 90, expected=far * 0)

    assert (evidence[0] > 1) == off


def test_answers_change_only_the_weights_of_the_reason_that_they_speak_of():
    evidence = {"fits_elsewhere": np.full(20, 0.1), "price_off": np.full(20, 1.3)}
    unasked = np.full(20, np.nan)
    written = Weighing(PRIOR)

    learned = Weighing.learn(
        evidence, {"category": unasked, "photo": unasked, "price": np.zeros(20)}
    )

    assert written.suspicion(evidence)[0][0] > 0.5 > learned.suspicion(evidence)[0][0]
    assert learned.weights["category"] == written.weights["category"]


def test_large_catalog_gives_its_rulings_and_small_categories_a_place_among_the_examples():
    ids = np.arange(50_000)

    chosen = choose_examples(ids, np.where(ids < 5, 1, 2), ruled={49_999})

    assert len(chosen) == MOST_EXAMPLES
    assert {0, 1, 2, 3, 4, 49_999} <= set(chosen)


def test_slightly_odd_member_of_a_uniform_category_scores_far_above_a_real_stranger():
    def category(odd):
        return np.array([[1, 0]] * 19 + [[np.cos(odd), np.sin(odd)]], np.float32)

    members, unchosen = np.ones(20, bool), np.zeros(20, bool)
    vectors = category(0.2), category(1.5)
    fitted = [
        CategoryDetectors.fit(text=each, photos=None, references=unchosen, similarity=None)
        for each in vectors
    ]

    slight, stranger = (
        detectors.score(text=each, photos=None, members=members, similarity=None)[-1]
        for detectors, each in zip(with_common_scales(fitted), vectors, strict=True)
    )

    assert stranger == pytest.approx(-0.5)
    assert -0.05 < slight < 0


def test_the_ensembles_anomalies_are_kept_out_of_training_unless_a_curator_cleared_them():
    flood = [PlainOffer(900 + at, "toaster Ferva model two slices", 1) for at in range(20)]
    offers, scores = shelves() + flood, np.r_[np.full(90, 0.5), np.full(20, -0.5)]

    def left_out(**given):
        given = {"paths": PATHS, "ruled": [], "weighing": Weighing(PRIOR)} | given
        return fit_classifier(offers, None, **given).suspects.sum()

    assert (left_out(), left_out(ensemble=scores)) == (0, 20)
    assert left_out(ensemble=scores, ruled=[each.id for each in flood]) == 0
