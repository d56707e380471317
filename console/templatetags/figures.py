"""Numbers as the pages write them."""

from decimal import Decimal

from django import template

register = template.Library()

CENT = Decimal("0.01")


@register.filter
def money(amount: Decimal, currency: str) -> str:
    """Two decimals, or more where the price has them."""
    number = f"{amount:,.2f}" if amount == amount.quantize(CENT) else f"{amount.normalize():,f}"
    return f"{currency}\N{NO-BREAK SPACE}{number}".strip()


@register.filter
def percent(share: float | Decimal) -> str:
    """Whole percent, but never rounded to "none" or "certain"."""
    rounded = round(share * 100)
    if rounded == 0 and share > 0:
        return "<1%"
    if share < 1 and rounded == 100:
        return ">99%"
    return f"{rounded:,}%"


@register.filter
def threshold(share: float) -> str:
    """A percentage with the decimals that tell 99.5% from 99.95%."""
    return f"{share * 100:.4g}%"


@register.filter
def barcode(gtin: str) -> str:
    """The 13 digits on the pack, without the zero that pads them to 14."""
    return gtin.removeprefix("0")
