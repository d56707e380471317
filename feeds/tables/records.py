"""Splitting delimited text into records."""

import csv
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TextIO

from catalog import limits
from common.errors import Refused
from feeds.tables.unpacking import SAVE_AS_CSV

csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_LENGTH))

_SPACES_AFTER_QUOTE = re.compile(r'" +(?=[,;|\t\r\n]|$)')


class Record(NamedTuple):
    # As a spreadsheet counts: a cell with line breaks does not make more rows.
    number: int
    cells: list[str]
    ends_with_line_break: bool
    first_line: str


def read_records(text: TextIO, separator: str) -> Iterator[Record]:
    text.seek(0)
    lines = _Lines(text)
    number = 1
    try:
        for cells in csv.reader(lines, delimiter=separator, skipinitialspace=True):
            # Within one line a stray quote does no harm. Beyond it, it swallows other rows.
            if len(lines.of_record) > 1 or lines.exhausted:
                _check_quotes(lines.of_record, separator)
            ended = lines.of_record[-1].endswith(("\n", "\r"))
            yield Record(number, cells, ended, lines.of_record[0])
            lines.start_record()
            number += 1
    except csv.Error:
        raise Refused(
            f"A quotation mark in row {number} is never closed: the file is cut short, or a quote "
            "inside a cell is not doubled."
        ) from None
    except _TooLongError:
        raise Refused(
            f"Row {number} is longer than {limits.ROW_LENGTH:,} characters. "
            "Is a quotation mark left open?"
        ) from None
    except UnicodeError:
        raise Refused(
            f"The file's text is damaged or changes its encoding, in or after row {number}. "
            + SAVE_AS_CSV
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

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self._length = 0
        self.of_record: list[str] = []
        self.exhausted = False

    def start_record(self) -> None:
        self._length = 0
        self.of_record = []

    def __iter__(self) -> Iterator[str]:
        while line := self._text.readline(limits.ROW_LENGTH + 1):
            self._length += len(line)
            if self._length > limits.ROW_LENGTH:
                raise _TooLongError
            self.of_record.append(line.removeprefix("\ufeff"))
            yield self.of_record[-1]
        self.exhausted = True
