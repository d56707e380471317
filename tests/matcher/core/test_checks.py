import pytest

from matcher.core.features.checks import (
    check_offer_price,
    check_price,
    disagreeing_attributes,
    without_outliers,
)
from matcher.core.offer import PlainOffer


@pytest.mark.parametrize(
    ("price", "others", "verdict"),
    [
        (70, [100], "accepted"),
        (130, [100], "accepted"),
        (69.99, [100], "suspect"),
        (130.01, [100], "suspect"),
        (25.87, [19.90], "accepted"),
        # From 80 less 30% to 120 plus 30%.
        (56, [80, 100, 120], "accepted"),
        (156, [80, 100, 120], "accepted"),
        (55, [80, 100, 120], "suspect"),
        (157, [80, 100, 120], "suspect"),
        (900, [90, 100, 110, 1000], "suspect"),
        (10, [100, 0, None], "suspect"),
        (0, [100], None),
        (None, [100], None),
        (100, [0, None], None),
        (100, [], None),
    ],
)
def test_a_price_must_lie_within_the_band_around_the_usual_prices(price, others, verdict):
    assert check_price(price, others, band=0.3) == verdict


@pytest.mark.parametrize(
    ("prices", "dropped"),
    [
        # The median is 100 and its deviation 10, so z reaches 3.5 at 151.89.
        ([90, 90, 100, 110, 151], []),
        ([90, 90, 100, 110, 152], [152]),
        ([48, 90, 100, 110, 110], [48]),
        # The median deviation is zero. By the mean one, z is 3.19 among four and 3.99 among five.
        ([100, 100, 100, 200], []),
        ([100, 100, 100, 100, 200], [200]),
        ([100, 100], []),
        ([10, 1000], []),
    ],
)
def test_outliers_are_dropped_by_modified_z_score(prices, dropped):
    assert without_outliers(prices) == [price for price in prices if price not in dropped]


def test_prices_in_other_currencies_are_not_compared():
    def verdict(*prices):
        others = [PlainOffer(2, "", price=price, currency=currency) for price, currency in prices]
        return check_offer_price(PlainOffer(1, "", price=100, currency="BRL"), others, band=0.3)

    assert verdict((100, "USD")) is None
    assert verdict((100, "USD"), (500, "BRL")) == "suspect"
    assert verdict((100, "")) == "accepted"


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("Machado de Assis", "  MACHADO  de Assis. ", True),
        ("O’Brien, Tim", "O'Brien Tim", True),
        ("Jos\u00e9", "Jose\u0301", True),
        ("Machado de Assis", "", True),
        ("Machado de Assis", "-", True),
        ("Machado de Assis", "Assis, Machado de", False),
        ("Aurora", "Editora Aurora", False),
    ],
)
def test_chosen_attributes_must_be_equal_once_cleaned_or_missing(one, other, agree):
    left = PlainOffer(1, "", attributes={"author": one, "pages": "100"})
    right = PlainOffer(2, "", attributes={"author": other, "pages": "200"})

    assert disagreeing_attributes(left, right, ["author", "publisher"]) == ["author"] * (not agree)
