"""Splitting delimited text into records."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple, TextIO

from catalog import limits
from common.errors import Refused
from common.messages import Message, sentences
from feeds.tables import refusals
from feeds.tables.quoting import requoted

csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_LENGTH))

_SPACES_AFTER_QUOTE = re.compile(r'" +(?=[,;|\t\r\n]|$)')


class Record(NamedTuple):
    # As a spreadsheet counts: a cell with line breaks does not make more rows.
    number: int
    cells: list[str]
    ends_with_line_break: bool
    first_line: str


def read_records(text: TextIO, separator: str, *, width: int = 0) -> Iterator[Record]:
    """`width` is the header's, if that is known. It tells which quotation marks are text."""
    text.seek(0)
    lines = _Lines(text, separator, width)
    number = 1
    try:
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            # A quote that is left open swallows other rows.
            if len(lines.of_record) > 1 or lines.exhausted:
                _check_quotes(lines.of_record, separator)
            ended = lines.of_record[-1].endswith(("\n", "\r"))
            yield Record(number, cells, ended, lines.of_record[0])
            lines.start_record()
            number += 1
    except csv.Error:
        raise Refused(
            Message(
                "A quotation mark in row %(row)s is never closed: the file is cut short, or a "
                "quote inside a cell is not doubled.",
                "quote_unclosed",
                row=number,
            )
        ) from None
    except _TooLongError:
        advice = Message("Is a quotation mark left open?")
        raise Refused(sentences(str(refusals.row_too_long(number)), advice)) from None
    except UnicodeError:
        raise Refused(
            Message(
                "The file's text is damaged or changes its encoding, in or after row %(row)s. "
                "Save it as CSV in UTF-8 and send it again.",
                "encoding_damaged",
                row=number,
            )
        ) from None


def first_records(text: TextIO, separator: str, damage: list[Refused]) -> Iterator[Record]:
    """Those that may be the header. Damage ends them, and is added to the list."""
    try:
        yield from islice(read_records(text, separator), limits.ROWS_ABOVE_HEADER + 1)
    except Refused as error:
        # Read with the wrong separator, a sound file's quotes can look damaged.
        damage.append(error)


def _check_quotes(lines: list[str], separator: str) -> None:
    unpadded = (_SPACES_AFTER_QUOTE.sub('"', line) for line in lines)
    list(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True))


class _TooLongError(Exception):
    pass


class _Lines:
    """The lines of a text, remembering those of the record being read and bounding their size."""

    def __init__(self, text: TextIO, separator: str, width: int) -> None:
        self._text, self._separator, self._width = text, separator, width
        self._length = 0
        self.of_record: list[str] = []
        self.exhausted = False

    def start_record(self) -> None:
        self._length = 0
        self.of_record = []

    def __iter__(self) -> Iterator[str]:
        read = partial(self._text.readline, limits.ROW_LENGTH + 1)
        following = read()
        while line := following:
            following = read()
            self._length += len(line)
            if self._length > limits.ROW_LENGTH:
                raise _TooLongError
            line = line.removeprefix("\ufeff")
            if '"' in line and not self.of_record:
                line = requoted(line, following, self._separator, self._width)
            self.of_record.append(line)
            yield line
        self.exhausted = True
