import pytest

from reviews.second_review.agreement import share_interval


@pytest.mark.parametrize(
    ("hits", "total", "interval"),
    [(0, 0, (0, 1)), (10, 10, (0.6915, 1)), (0, 10, (0, 0.3085)), (5, 10, (0.1871, 0.8129))],
)
def test_the_interval_is_the_exact_binomial_one(hits, total, interval):
    assert share_interval(hits, total) == pytest.approx(interval, abs=1e-4)
