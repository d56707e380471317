import re
from contextlib import suppress
from typing import NamedTuple

from catalog.text import fold
from common.messages import Message
from feeds.values import UnreadableError

_MARKS_FOR_NONE = {
    *("", "na", "nan", "no", "none", "null", "nil", "false", "unknown", "doesnotapply"),
    *("notapplicable", "notavailable", "nogtin", "noean", "nobarcode", "semgtin", "semean"),
    *(
        "semcodigo",
        "naotem",
        "naopossui",
        "naoseaplica",
        "isento",
        "semcodigodebarras",
        "naoinformado",
    ),
}
_SCIENTIFIC = re.compile(r"([0-9])(?:[.,]([0-9]+))?e\+?([0-9]{1,3})")
_FIRST_OF_SEVERAL = re.compile(r"((?:[a-z]+:)?[0-9]{8,14})(?:\s*[,;|/]\s*|\s+)(?:[a-z]+:)?[0-9]{8}")
# What is left of 7.89123E+12 when a spreadsheet writes it out again.
_ROUNDED = re.compile(r"0*[1-9][0-9]{5}0{6,}")
_LOST_DIGITS = Message(
    "has lost digits to a spreadsheet: format the column as text", "barcode_lost_digits"
)
_DECORATION = re.compile(
    r"^['\u2019]|^(?:isbn|ean|gtin|upc)(?:-?1[03]\b)?:?|[.,]0{1,2}$|[\s.,\-\u200b-\u2015\u202a-\u202e]"
)
_ISBN_10 = re.compile(r"[0-9]{9}[0-9x]")
# GS1 leaves these prefixes of the 13-digit form to each company for its own use.
_IN_STORE = re.compile(r"2|0[24]|00000[02]")
_COUNTING = "01234567890123"
_FULL_LENGTHS = {8, 12, 13, 14}
_ISBN_LENGTH = 10
_UPC_E_LENGTH = 8
_UPC_WITHOUT_ZEROS = {10, 11}


class Barcode(NamedTuple):
    # Fourteen digits, or "" for none.
    gtin: str
    # What had to be mended, as the end of a sentence about the value.
    repair: str | None = None


def read_barcode(text: str) -> Barcode:
    """Read an EAN, UPC, GTIN or ISBN. One that cannot identify a product is unreadable."""
    folded = fold(text)
    if re.sub(r"\W", "", folded) in _MARKS_FOR_NONE:
        return Barcode("")
    if scientific := _SCIENTIFIC.fullmatch(folded):
        folded = scientific[1] + (scientific[2] or "")
        if len(folded) != int(scientific[3]) + 1:
            raise UnreadableError(_LOST_DIGITS)
    elif several := _FIRST_OF_SEVERAL.match(folded):
        folded = several[1]
    digits = _DECORATION.sub("", folded)
    if not (digits.isascii() and digits.isdigit()) and not _ISBN_10.fullmatch(digits):
        raise UnreadableError(Message("is not a barcode", "not_a_barcode"))
    if _is_placeholder(digits):
        raise UnreadableError(Message("is a placeholder", "barcode_placeholder"))
    if _ROUNDED.fullmatch(digits):
        raise UnreadableError(_LOST_DIGITS)
    if _is_isbn_10(digits):
        return Barcode(_from_isbn_10(digits))
    if len(digits) in _FULL_LENGTHS:
        return Barcode(_checked(_expanded(digits)))
    if len(digits) in _UPC_WITHOUT_ZEROS and digits.isdigit() and _adds_up(digits):
        return Barcode(
            _checked(digits),
            Message("had lost a leading zero, which is put back", "barcode_repaired"),
        )
    if len(digits) == _ISBN_LENGTH - 1 and _is_isbn_10("0" + digits):
        return Barcode(
            _from_isbn_10("0" + digits),
            Message("had lost a leading zero, which is put back", "barcode_repaired"),
        )
    if len(digits) == _ISBN_LENGTH:
        raise UnreadableError(Message("has a wrong check digit", "barcode_check_digit"))
    raise UnreadableError(Message("does not have 8, 12, 13 or 14 digits", "barcode_length"))


def _is_placeholder(digits: str) -> bool:
    body = digits[:-1].lstrip("0")
    return len(set(body)) <= 1 or body in _COUNTING


def _is_isbn_10(digits: str) -> bool:
    if not _ISBN_10.fullmatch(digits):
        return False
    values = [10 if digit == "x" else int(digit) for digit in digits]
    return sum(value * (10 - place) for place, value in enumerate(values)) % 11 == 0


def _from_isbn_10(digits: str) -> str:
    body = "0978" + digits[:-1]
    return body + str(_check_digit(body))


def _expanded(digits: str) -> str:
    """UPC-E is a UPC without some of its zeros. An EAN-8 begins with 0 only within one store."""
    if len(digits) == _UPC_E_LENGTH and (digits[0] == "0" or not _adds_up(digits)):
        from biip import ParseError
        from biip.upc import Upc

        with suppress(ParseError):
            return Upc.parse(digits).as_upc_a()
    return digits


def _adds_up(digits: str) -> bool:
    return _check_digit(digits[:-1]) == int(digits[-1])


def _checked(digits: str) -> str:
    if not _adds_up(digits):
        raise UnreadableError(Message("has a wrong check digit", "barcode_check_digit"))
    gtin = digits.zfill(14)
    if _IN_STORE.match(gtin, 1):
        raise UnreadableError(
            Message(
                "is an in-store number, which other shops give to other products",
                "barcode_in_store",
            )
        )
    return gtin


def _check_digit(body: str) -> int:
    from biip.checksums import gs1_standard_check_digit  # slow to import, and often not needed

    return gs1_standard_check_digit(body)
