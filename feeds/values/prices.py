import re
from collections.abc import Collection
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from babel.numbers import get_currency_precision, list_currencies

from catalog import limits
from common.messages import Message
from feeds.values import UnreadableError
from feeds.values.numbers import TypedNumber

_NO_PRICE = {"", "-", "\u2013", "\u2014", "n/a", "null", "none"}
# "" where several currencies share the sign.
_SIGNS = {
    **{"R$": "BRL", "US$": "USD", "U$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD"},
    **{"CA$": "CAD", "NZ$": "NZD", "HK$": "HKD", "S$": "SGD", "MX$": "MXN", "€": "EUR"},
    **{"EURO": "EUR", "EUROS": "EUR", "REAIS": "BRL", "£": "GBP", "₹": "INR", "₩": "KRW"},
    **{"ZŁ": "PLN", "REAL": "BRL", "元": "CNY", "円": "JPY", "$": "", "¥": "", "KR": "", "RS": ""},
    **{"KČ": "CZK", "FT": "HUF", "LEI": "RON", "ЛВ": "BGN", "₺": "TRY", "TL": "TRY", "₽": "RUB"},
    **{"₴": "UAH", "₪": "ILS", "฿": "THB", "₫": "VND", "₱": "PHP", "₦": "NGN", "S/": "PEN"},
    **{"RP": "IDR", "RM": "MYR", "KZ": "AOA"},
}
_PLAIN = re.compile(r"[0-9]{1,9}(?:\.[0-9]{1,2})?")
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]{1,20})?[eE][+-]?[0-9]{1,2}")
# Chinese and Japanese keyboards type wide forms of the ASCII characters.
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {ord("￥"): ord("¥")}
_PARTS = re.compile(r"([^0-9]*?)\s*([.,]?[0-9](?:[0-9.,'\u2019\s]*[0-9])?)(?:[.,]-?)?\s*([^0-9]*)")
_SPACING = re.compile(r"['\u2019\s]")
# For each decimal mark, the numbers written with it. India groups digits in twos.
_NUMBER = {
    mark: re.compile(
        rf"([0-9]*|[1-9][0-9]{{0,2}}(?:(?:[{group} ][0-9]{{2}})*|(?:[{group} ][0-9]{{3}})*)"
        rf"[{group} ][0-9]{{3}})(?:[{mark}]([0-9]+))?"
    )
    for mark, group in ((".", ","), (",", "."))
}
_SIGN_AND_THOUSANDS = re.compile(r"R\$\s*[0-9]+\.|(?:US\$|[$£¥￥₹])\s*[0-9]+,")
_LONGEST = 60
_NOT_A_NUMBER = Message("is not a number", "not_a_number")
_SMALLEST_STEP = Decimal(10) ** -limits.PRICE_DECIMALS
_TOO_LARGE = Decimal(10) ** (limits.PRICE_DIGITS - limits.PRICE_DECIMALS)


class Price(NamedTuple):
    amount: Decimal | None
    currency: str


def read_price(text: str, *, decimal_marks: Collection[str] = ()) -> Price:
    """Read `1299.9`, `R$ 1.299,90` or `45.00 USD`.

    `decimal_marks` are those that the file's other prices use; they settle what `1.234` means.
    """
    if _PLAIN.fullmatch(text):
        return Price(Decimal(text), "")
    if text.lower() in _NO_PRICE or _is_accounting_zero(text):
        return Price(None, "")
    if _SCIENTIFIC.fullmatch(text):
        return Price(_bounded(Decimal(text.replace(",", "."))), "")
    number, currency = _split(text)
    readings = _readings(number)
    if len(set(readings.values())) > 1:
        if not decimal_marks and _has_usual_thousands(text, currency):
            return Price(_bounded(max(readings.values())), currency)
        readings = {mark: amount for mark, amount in readings.items() if mark in decimal_marks}
        if len(readings) != 1:
            whole = re.sub("[.,]", "", number)
            raise UnreadableError(
                Message(
                    "may mean %(whole)s or a price with three decimals, and the file's other "
                    "prices do not settle which. Write it with two decimals, or without the "
                    "separator",
                    "price_ambiguous",
                    whole=whole,
                )
            )
    return Price(_bounded(next(iter(readings.values()))), currency)


def decimal_mark(text: str) -> str | None:
    """The decimal mark that this price proves its writer uses, if it proves one."""
    if isinstance(text, TypedNumber):
        return None
    if _PLAIN.fullmatch(text):
        return "." if "." in text else None
    try:
        readings = _readings(_split(text)[0])
    except UnreadableError:
        return None
    return next(iter(readings)) if len(readings) == 1 else None


def read_beside(text: str, other: str) -> Price:
    """Read a price when only one other of its file is at hand. In doubt, `1.234` has no cents."""
    mark = "." if isinstance(text, TypedNumber) else decimal_mark(other)
    return read_price(text, decimal_marks=mark or ("," if "." in text else "."))


def read_currency(text: str) -> str:
    """The ISO 4217 code for a code or a sign; "" for none, or a sign that several share."""
    name = text.translate(_FULL_WIDTH).strip().upper().removesuffix(".")
    if name in _SIGNS:
        return _SIGNS[name]
    if not name or name in _codes():
        return name
    # A code beside a sign, as in "USD $".
    if (code := name.strip("$€£¥ ")) in _codes():
        return code
    raise UnreadableError(Message("is not a currency code such as USD or BRL", "not_a_currency"))


@cache
def _codes() -> set[str]:
    return list_currencies()


def _is_accounting_zero(text: str) -> bool:
    """Excel's accounting format shows zero as a dash beside the currency: `R$ -`."""
    if text.count("-") != 1:
        return False
    sign = text.replace("-", "").strip().upper()
    return sign in _SIGNS or sign in _codes()


def _has_usual_thousands(text: str, currency: str) -> bool:
    """Whether the currency settles what `1.234` means: by its sign, or by having no cents."""
    return bool(
        _SIGN_AND_THOUSANDS.match(text) or (currency and not get_currency_precision(currency))
    )


def _bounded(amount: Decimal) -> Decimal:
    if amount >= _TOO_LARGE - _SMALLEST_STEP:
        raise UnreadableError(Message("is too large", "price_too_large"))
    return amount.quantize(_SMALLEST_STEP)


def _split(text: str) -> tuple[str, str]:
    parts = _PARTS.fullmatch(text.translate(_FULL_WIDTH)) if len(text) <= _LONGEST else None
    if parts is None:
        raise UnreadableError(_NOT_A_NUMBER)
    before, number, after = parts.groups()
    if re.search("[-\u2212\u2013]", before + after) or (before[:1], after[-1:]) == ("(", ")"):
        raise UnreadableError(Message("is negative", "price_negative"))
    try:
        currencies = {read_currency(before), read_currency(after)} - {""}
    except UnreadableError:
        raise UnreadableError(
            Message("is not a number, with at most a currency beside it", "not_a_number")
        ) from None
    if len(currencies) > 1:
        raise UnreadableError(Message("names two currencies", "two_currencies"))
    return _SPACING.sub(" ", number), "".join(currencies)


def _readings(number: str) -> dict[str, Decimal]:
    """The number's value under each decimal mark with which it is well formed."""
    readings = {
        mark: Decimal(f"0{re.sub('[., ]', '', found[1])}.{found[2] or 0}")
        for mark, pattern in _NUMBER.items()
        if (found := pattern.fullmatch(number))
    }
    if not readings:
        raise UnreadableError(_NOT_A_NUMBER)
    return readings
