"""Numbers, times and policies' values as the pages write them, in the reader's language."""

from datetime import datetime, timedelta
from decimal import Decimal

from babel import numbers
from django import template
from django.utils.timesince import timesince
from django.utils.translation import get_language, gettext, gettext_lazy, pgettext_lazy, to_locale

from catalog.policies.definitions import AUTO, DEFINITIONS

register = template.Library()
ENTRIES_SHOWN = 4
_CHOICES = {
    "true": pgettext_lazy("switch", "On"),
    "false": pgettext_lazy("switch", "Off"),
    "model": gettext_lazy("All evidence"),
    "siamese": gettext_lazy("Networks only"),
}


@register.filter
def number(value: float | Decimal, decimals: int = 0) -> str:
    return numbers.format_decimal(
        value, "#,##0." + "0" * decimals if decimals else "#,##0", _locale()
    )


@register.filter
def money(amount: Decimal, currency: str) -> str:
    """The currency's usual decimals, or more where the price has them."""
    if not currency:
        return numbers.format_decimal(amount, "#,##0.00##", _locale())
    return numbers.format_currency(amount, currency, locale=_locale(), decimal_quantization=False)


@register.filter
def percent(share: float | Decimal) -> str:
    """Whole percent, but never rounded to "none" or "certain"."""
    rounded = round(share * 100)
    if rounded == 0 and share > 0:
        return "<1%"
    if share < 1 and rounded == 100:
        return ">99%"
    return f"{number(rounded)}%"


@register.filter
def tenths(share: float) -> str:
    return f"{number(share * 100, 1)}%"


@register.filter
def threshold(share: float) -> str:
    """A percentage with the decimals that tell 99.5% from 99.95%."""
    return f"{share * 100:.4g}%".replace(".", numbers.get_decimal_symbol(_locale()))


@register.filter
def setting(written: str, name: str) -> str:
    """The value of the named policy: a share as a percentage, with the reader's decimal mark."""
    definition = DEFINITIONS.get(name)
    if not definition or isinstance(definition.default, tuple) or written in ("", AUTO):
        return written
    if definition.choices:
        return str(_CHOICES.get(written, written))
    if definition.is_share:
        written = f"{(Decimal(written) * 100).normalize():f}%"
    return written.removesuffix(".0").replace(".", numbers.get_decimal_symbol(_locale()))


@register.filter
def policy_label(name: str) -> str:
    return gettext(DEFINITIONS[name].label) if name in DEFINITIONS else name


@register.filter
def beside(value: str, other: str) -> str:
    """A policy's value beside another. Of a long list, only entries that the other one lacks."""
    entries, others = value.split(","), set(other.split(","))
    if max(len(entries), len(others)) <= ENTRIES_SHOWN:
        return ", ".join(entries)
    own = [entry for entry in entries if entry not in others][:ENTRIES_SHOWN]
    return ", ".join(own if own == entries else [*own, "…"])


@register.filter
def barcode(gtin: str) -> str:
    """The 13 digits on the pack, without the zero that pads them to 14."""
    return gtin.removeprefix("0")


@register.filter
def age(moment: datetime) -> str:
    """In one unit: "3 days", where `timesince` would add the hours."""
    return timesince(moment, depth=1)


@register.filter
def lasted_until(start: datetime, end: datetime) -> str:
    """As a stopwatch shows it."""
    return str(timedelta(seconds=round(max((end - start).total_seconds(), 0))))


def _locale() -> str:
    return to_locale(get_language() or "en")
