"""The text of a number that a workbook or JSON holds as a number."""

from decimal import Decimal

_LARGEST_EXPONENT = 30


class TypedNumber(str):
    """A number that its file holds as one, so that nobody chose how to write it."""


def number_text(number: Decimal) -> TypedNumber:
    """Without an exponent, and a whole number without decimals: an id must not gain `.0`."""
    if not number.is_finite() or abs(number.adjusted()) > _LARGEST_EXPONENT:
        return TypedNumber(number)
    whole = number.to_integral_value()
    return TypedNumber(format(whole if whole == number else number, "f"))
