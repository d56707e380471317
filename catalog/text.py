"""Small conversions of the text that sellers send."""

import hashlib
import html
import re
import unicodedata
from decimal import Decimal

import nh3

MOST_SEARCH_WORDS = 12
# What a database refuses in a text: NUL and lone surrogates.
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# No accent decomposes from these, so `fold` leaves them.
STROKED_LETTERS = str.maketrans("ıłŁøØđĐ", "ilLoOdD")
_NAME_GAP = re.compile(r"[\s_-]+")
_COMBINING_ACCENT = re.compile("[\u0300-\u036f]")
_MARKUP = re.compile(r"<[a-zA-Z][a-zA-Z0-9:]*(?:\s[^<>]*)?/?>|</[a-zA-Z]|<!--")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
# An entity, or the first two bytes of a character in UTF-8, read as Windows-1252.
_DAMAGE = re.compile(r"&#?\w+;|[\xc2-\xf4][\x80-\xbf\u0152-\u02dc\u2013-\u2122]")
_KEPT_AS_TYPED = ("uncurl_quotes", "fix_latin_ligatures", "fix_character_width")
_BLOCK_TAG = re.compile(
    r"(?=</?(?:p|div|br|hr|li|ul|ol|dt|dd|h[1-6]|table|tr|td|th|section|blockquote|pre)\b)",
    re.IGNORECASE,
)


def one_line(text: str) -> str:
    """The text with single spaces and composed accents, however it was typed."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def repaired(text: str) -> str:
    """The text without HTML entities, and as it was before being encoded twice."""
    # The library is slow, and nearly every text is sound.
    if ("&" not in text and text.isascii()) or not _DAMAGE.search(text):
        return text
    import ftfy

    return ftfy.fix_text(text, unescape_html=True, **dict.fromkeys(_KEPT_AS_TYPED, False))  # type: ignore[arg-type]


def fold(text: str) -> str:
    """The text without case or accents, for comparing and searching."""
    if text.isascii():
        return text.lower()
    return _COMBINING_ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold()


def column_name(heading: str) -> str:
    """The name of a column or attribute: `Screen Size` and `screen-size` are `screen_size`."""
    return _NAME_GAP.sub("_", one_line(heading).lower()).strip("_")


def searchable(*texts: str) -> str:
    """What a search compares: folded, and without hyphens, so that KX-200 finds KX200."""
    return fold(" ".join(texts)).replace("-", "")


def html_to_text(source: str) -> str:
    """The words of a description on one line, without its markup, scripts and styles."""
    if not _MARKUP.search(source):
        source = repaired(source)
        # Markup may itself have been escaped.
        if "</" not in source:
            return one_line(source)
    # nh3 would glue the last word of one block to the first word of the next.
    return one_line(repaired(html.unescape(nh3.clean(_BLOCK_TAG.sub(" ", source), tags=set()))))


def has_control_character(text: str) -> bool:
    """Ids travel in addresses and on command lines, where such characters cannot."""
    return bool(_CONTROL.search(text))


def quoted(text: str, length: int = 40) -> str:
    """A user's value as a message shows it: in quotes, short and free of control characters."""
    return repr(text if len(text) <= length else text[:length] + "…")


def short_hash(value: object) -> str:
    """32 characters. Stored keys and digests are made of it, so it must never change."""
    return hashlib.blake2b(ascii(value).encode(), digest_size=16).hexdigest()


def tidy_amount(amount: Decimal) -> Decimal:
    """The amount with two decimals, or more where it needs them."""
    cents = amount.quantize(Decimal("0.01"))
    return cents if cents == amount else amount.normalize()
