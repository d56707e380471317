import random
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from scipy.special import expit

from engines.encoders.core.ridge import log_losses
from engines.encoders.core.word_vectors import WordVectors
from engines.encoders.devices import gpu, running_as
from matcher.core.training_pairs.title_pairs import title_pairs
from matcher.nets.text_siamese import TextSiamese

NOTHING = np.empty(0, np.int64)


def made_up_titles(count, seed):
    rng = random.Random(seed)
    brands, things = ["voltrix", "aurora", "poente"], ["kettle", "chaleira", "radio", "fone"]
    return [
        [rng.choice(brands), rng.choice(things), f"kx{rng.randrange(1000, 9999)}", "novo", "oferta"]
        for _ in range(count)
    ]


TITLES = made_up_titles(120, seed=0)


@pytest.fixture(scope="module")
def vectors():
    return WordVectors.train([" ".join(title) for title in TITLES])


@pytest.fixture(scope="module")
def pairs():
    groups = np.arange(len(TITLES))
    return title_pairs(TITLES, NOTHING, NOTHING, labels=NOTHING, weights=NOTHING, groups=groups)


@pytest.fixture(scope="module")
def siamese(vectors, pairs):
    """Trained several steps at once, as a large catalog's is."""
    with patch("matcher.nets.pairwise.AT_ONCE_FROM_STEPS", 0):
        return TextSiamese.train(vectors, pairs, on_epoch=lambda: None)


@pytest.fixture(scope="module")
def misleading(pairs):
    """Validation says the opposite of training, so that learning soon makes its loss worse."""
    labels = np.where(pairs.validation, 1 - pairs.labels, pairs.labels)
    return replace(pairs, labels=labels, weights=np.ones_like(labels))


@pytest.fixture(scope="module")
def misled(vectors, misleading):
    return TextSiamese.train(vectors, misleading, on_epoch=lambda: None)


def logits(siamese, ones, others):
    left = np.arange(len(ones))
    return siamese.logits([*ones, *others], left, left + len(ones))


def test_a_title_is_its_first_21_words_of_128_dimensions(siamese):
    long = [f"word{n}" for n in range(21)]

    cut, longer, shorter = logits(siamese, [long] * 3, [long, [*long, "more"], long[:20]])

    assert [tuple(title.shape[1:]) for title in siamese.network.inputs] == [(21, 128)] * 2
    assert cut == pytest.approx(longer, abs=1e-5)
    assert cut != pytest.approx(shorter, abs=1e-5)


def test_the_order_of_the_two_titles_does_not_matter(siamese):
    ones, others = [[], *TITLES[:20]], TITLES[20:41]

    assert logits(siamese, ones, others) == pytest.approx(logits(siamese, others, ones), abs=1e-4)


def test_it_learns_to_tell_a_rewording_from_another_model(siamese):
    unseen = made_up_titles(50, seed=1)
    reworded = [title[:3] for title in unseen]
    others = [[*title[:2], "kx0007"] for title in unseen]

    assert np.mean(logits(siamese, unseen, reworded) > logits(siamese, unseen, others)) > 0.9


def test_training_stops_five_epochs_after_the_best_and_keeps_that_one(misled, misleading):
    losses, held = misled.validation_losses, misleading.validation
    outputs = misled.logits(misleading.titles, misleading.left[held], misleading.right[held])
    loss = log_losses(outputs, misleading.labels[held]).mean() + float(sum(misled.network.losses))

    assert len(losses) == np.argmin(losses) + 1 + 5
    assert loss == pytest.approx(min(losses), abs=1e-3)


def test_training_is_repeatable(vectors, misleading, misled):
    again = TextSiamese.train(vectors, misleading, on_epoch=lambda: None)

    assert again.validation_losses == pytest.approx(misled.validation_losses)


def test_a_stored_network_scores_as_the_trained_one(vectors, siamese):
    stored = TextSiamese.from_arrays(vectors, siamese.to_arrays())
    titles = TITLES[:10], TITLES[5:15]

    assert logits(stored, *titles) == pytest.approx(logits(siamese, *titles))


def test_compiled_in_mixed_precision_it_gives_nearly_the_same_probabilities(
    vectors, siamese, pairs
):
    with running_as(replace(gpu("pretended"), pair_batch=128)):
        mixed = TextSiamese.from_arrays(vectors, siamese.to_arrays())
    found, expected = (
        expit(each.logits(pairs.titles, pairs.left, pairs.right)) for each in (mixed, siamese)
    )

    assert 0 < np.abs(found - expected).max() < 0.01


def test_a_title_made_wrong_is_never_the_original(pairs):
    wrong = pairs.labels == 0

    assert 0 < wrong.sum() < len(wrong)
    for left, right in zip(pairs.left[wrong], pairs.right[wrong], strict=True):
        assert set(pairs.titles[right]) - set(pairs.titles[left])
