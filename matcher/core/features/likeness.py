"""How alike two values of a column are, with dates and numbers read as such."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

import numpy as np
from dateutil import parser
from rapidfuzz import fuzz, process

from common.arrays import Flags, Floats, Ints
from matcher.core.text.reading import normalise, tokenise
from matcher.core.text.terms import codes_of

MOST_NUMBERS = 3
# The gaps at which likeness has fallen to about a third.
DAYS_APART = 45
LOG_RATIO_APART = 0.15

_DATE_SHAPE = re.compile(
    r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}(?:[ t][\d:.+z-]+)?|(?=.*[a-z]{3}).{3,20}\b[12]\d{3}"
)
_NUMBER = re.compile(r"\d{1,7}(?:\.\d+)?(?!\d)")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")
_PORTUGUESE_MONTHS = (
    "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro"
)
_WORD = re.compile(r"[^\W\d]{2,}")


class _Calendar(parser.parserinfo):
    JUMP = [*parser.parserinfo.JUMP, "de"]
    MONTHS = [
        (*english, portuguese, portuguese[:3])
        for english, portuguese in zip(
            parser.parserinfo.MONTHS,
            _PORTUGUESE_MONTHS.split(),
            strict=True,
        )
    ]


_DATES = parser.parser(_Calendar())


def _days(value: str) -> tuple[float, float]:
    """A date read month first and day first, since a file rarely says which it means."""
    if _DATE_SHAPE.fullmatch(value):
        parse = partial(_DATES.parse, value, datetime(2000, 1, 1, tzinfo=UTC), ignoretz=True)
        with suppress(ValueError, OverflowError):
            one, other = parse(dayfirst=False), parse(dayfirst=not value[:4].isdigit())
            return one.toordinal(), other.toordinal()
    return np.nan, np.nan


def _numbers(folded: str) -> list[float]:
    """The numbers of a measurement such as "5.5 x 8 x 1 inches", largest first; none
    for a name or a code.
    """
    numbers = _NUMBER.findall(folded)
    is_measurement = (
        folded[:1].isdigit() and len(_WORD.findall(folded)) <= len(numbers) <= MOST_NUMBERS
    )
    if not is_measurement or re.search(r"\d{7}|\d-\d", folded):
        numbers = []
    return [*sorted(map(float, numbers), reverse=True), *[np.nan] * (MOST_NUMBERS - len(numbers))]


class Values:
    """Values of columns, each distinct one parsed once."""

    def __init__(self, values: Sequence[str]) -> None:
        values = [value.strip().lower() for value in values]
        self._codes = codes_of(values)
        distinct = list(dict.fromkeys(["", *values]))
        folded = [normalise(value) for value in distinct]
        self._texts = np.array([" ".join(tokenise(value)) for value in folded], dtype=object)
        self._days = np.array([_days(value.replace("ç", "c")) for value in distinct])
        self._years = np.array(
            [float(value) if _YEAR.fullmatch(value) else np.nan for value in folded]
        )
        self._numbers = np.array([_numbers(value) for value in folded])

    def likeness(self, left: Ints, right: Ints) -> Floats:
        """From 0 to 1; NaN where either is empty."""
        result = np.full(len(left), np.nan, np.float32)
        both = (self._codes[left] > 0) & (self._codes[right] > 0)
        one, other = self._codes[left[both]], self._codes[right[both]]
        if not both.any():
            return result
        ratio = (
            process.cpdist(self._texts[one], self._texts[other], scorer=fuzz.token_set_ratio) / 100
        )
        # Unrelated names still share about 40% of their letters.
        likeness = ((ratio - 0.4) / 0.6).clip(0, 1)
        for parsed in (
            self._number_likeness(one, other),
            self._year_likeness(one, other),
            self._day_likeness(one, other),
        ):
            likeness = np.where(np.isnan(parsed), likeness, parsed)
        result[both] = likeness
        return result

    def same_day(self, left: Ints, right: Ints) -> Flags:
        return np.asarray(self._day_likeness(self._codes[left], self._codes[right]) == 1)

    def _number_likeness(self, one: Ints, other: Ints) -> Floats:
        gaps = np.abs(np.log((self._numbers[one] + 0.1) / (self._numbers[other] + 0.1)))
        compared = (~np.isnan(gaps)).sum(axis=1)
        return np.where(
            compared,
            np.nansum(np.exp(-gaps / LOG_RATIO_APART), axis=1) / compared.clip(min=1),
            np.nan,
        )

    def _year_likeness(self, one: Ints, other: Ints) -> Floats:
        return np.asarray(np.exp(-np.abs(self._years[one] - self._years[other]) * 2))

    def _day_likeness(self, one: Ints, other: Ints) -> Floats:
        gaps = np.abs(self._days[one][:, :, None] - self._days[other][:, None, :]).min(axis=(1, 2))
        return np.asarray(np.exp(-gaps / DAYS_APART))
