import numpy as np
import pytest

from engines.versions.gate import judge


def passes(candidate, incumbent, groups=None):
    groups = range(len(candidate)) if groups is None else groups
    return judge(candidate_losses=candidate, incumbent_losses=incumbent, groups=groups).passed


def test_clearly_worse_model_is_refused_with_both_losses():
    result = judge(candidate_losses=[0.5] * 50, incumbent_losses=[0.25] * 50, groups=range(50))

    assert (result.passed, result.candidate_loss, result.incumbent_loss) == (False, 0.5, 0.25)
    assert "0.500" in result.reason


def test_equally_good_models_are_seldom_refused_even_when_errors_come_in_products():
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(15), 20)

    def losses():
        return random.exponential(0.3, 15)[groups]

    refused = sum(not passes(losses(), losses(), groups) for _ in range(400))

    assert refused <= 20


def test_one_badly_judged_product_counts_as_one_mistake():
    incumbent = np.full(100, 0.1)
    candidate = np.where(np.arange(100) < 40, 1.0, 0.1)

    assert passes(candidate, incumbent, groups=["big"] * 40 + [f"p{n}" for n in range(60)])
    assert not passes(candidate, incumbent)


@pytest.mark.parametrize(
    ("candidate", "incumbent", "passed"),
    [
        ([], [], True),
        ([9.0, 9.0], [0.1, 0.1], True),
        ([0.301] * 500, [0.3] * 500, True),
        ([0.1] * 50, [0.3] * 50, True),
        ([np.nan, 0.1], [0.3, 0.3], False),
    ],
    ids=["no answers", "too few products", "a hair worse", "better", "broken"],
)
def test_only_evidence_of_real_harm_refuses_a_model(candidate, incumbent, passed):
    assert passes(candidate, incumbent) == passed


@pytest.mark.parametrize(
    ("candidate", "incumbent", "passed"),
    [
        ([], [], False),
        ([0.5, 0.9, 0.2], [0.4, 0.3, 0.6], False),
        ([0.1, 1.1] * 15, [0.5] * 30, False),
        ([0.5] * 30, [0.495] * 30, True),
        ([0.1, 0.7] * 15, [0.5] * 30, True),
    ],
)
def test_where_only_answers_are_new_the_absence_of_evidence_is_not_enough(
    candidate, incumbent, passed
):
    losses = {"candidate_losses": candidate, "incumbent_losses": incumbent}

    assert passes(candidate, incumbent)
    assert judge(**losses, groups=range(len(candidate)), must_show=True).passed == passed
