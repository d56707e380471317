"""The price and attribute checks of the published method."""

import statistics
import unicodedata
from collections.abc import Iterable, Sequence
from enum import StrEnum

from matcher.core.offer import PlainOffer

Z_SCORE_LIMIT = 3.5
# These make the median and the mean absolute deviation comparable to a standard deviation.
MEDIAN_DEVIATION_SCALE = 1 / 0.6745
MEAN_DEVIATION_SCALE = 1.253314
# A price exactly on the edge of the band is inside it, whatever binary fractions make of it.
ROUNDING_SLACK = 1e-9


class PriceVerdict(StrEnum):
    ACCEPTED = "accepted"
    SUSPECT = "suspect"


def without_outliers(prices: Sequence[float]) -> list[float]:
    """The prices whose modified z-score is within the limit."""
    median = statistics.median(prices)
    deviations = [abs(price - median) for price in prices]
    spread = (
        statistics.median(deviations) * MEDIAN_DEVIATION_SCALE
        or statistics.fmean(deviations) * MEAN_DEVIATION_SCALE
    )
    return [
        price
        for price, deviation in zip(prices, deviations, strict=True)
        if deviation <= Z_SCORE_LIMIT * spread
    ]


def check_price(
    price: float | None, others: Iterable[float | None], *, band: float
) -> PriceVerdict | None:
    """Whether an offer's price fits a product's prices; None if a side has none above zero."""
    counted = [other for other in others if other and other > 0]
    if not price or price <= 0 or not counted:
        return None
    usual = without_outliers(counted)
    lowest, highest = min(usual) * (1 - band), max(usual) * (1 + band)
    inside = lowest * (1 - ROUNDING_SLACK) <= price <= highest * (1 + ROUNDING_SLACK)
    return PriceVerdict.ACCEPTED if inside else PriceVerdict.SUSPECT


def comparable(currency: str, other: str) -> bool:
    """A price that names no currency is in the marketplace's, and so compares with any."""
    return currency == other or not currency or not other


def check_offer_price(
    offer: PlainOffer, product: Iterable[PlainOffer], *, band: float
) -> PriceVerdict | None:
    prices = (other.price for other in product if comparable(offer.currency, other.currency))
    return check_price(offer.price, prices, band=band)


def clean_value(value: str) -> str:
    """Lower case, without punctuation or surplus spaces."""
    composed = unicodedata.normalize("NFC", value).lower()
    return " ".join(
        "".join(char for char in composed if not unicodedata.category(char).startswith("P")).split()
    )


def disagreeing_attributes(left: PlainOffer, right: PlainOffer, names: Iterable[str]) -> list[str]:
    """The chosen attributes that both offers state, and state differently."""
    values = (
        (name, clean_value(left.value_of(name)), clean_value(right.value_of(name)))
        for name in names
    )
    return [name for name, one, other in values if one and other and one != other]
