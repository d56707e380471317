"""JSON and JSON Lines, one object at a time."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice, pairwise
from typing import Any, TextIO

import ijson

from catalog import limits
from common.errors import Refused
from common.messages import Message
from feeds.reading.fields import COMMON, heading_key
from feeds.reading.objects import Item
from feeds.tables import refusals

_LISTS_OF_OFFERS = {
    *("offers", "products", "items", "resources", "entries", "data", "results", "records", "rows"),
    *("ofertas", "produtos", "itens"),
}
_LINES_TO_TELL = 50
_BLOCK = 32 * 1024
# Longer than any number in a feed, and shorter than Python will turn into an integer.
_ENDLESS_NUMBER = re.compile(r"(?<![0-9])[0-9]{4000}")
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda name: None, strict=False)


def is_json_lines(text: TextIO) -> bool:
    lines = list(islice(_lines(text, refuse_long=False), _LINES_TO_TELL))
    whole = [isinstance(_item(*line).content, dict) for line in lines]
    # In one document, no object follows another without a comma, and none is the last line.
    ends_whole = 1 < len(lines) < _LINES_TO_TELL and whole[-1] and text.read(1) == ""
    return (len(whole) > 1 and whole[0]) or ends_whole or any(map(all, pairwise(whole)))


def line_items(text: TextIO) -> Iterator[Item]:
    return (_item(number, line) for number, line in _lines(text, refuse_long=True))


def _lines(text: TextIO, *, refuse_long: bool) -> Iterator[tuple[int, str]]:
    text.seek(0)
    number = 0
    while line := _read(text, limits.ROW_LENGTH + 1, line=True):
        number += 1
        if len(line) > limits.ROW_LENGTH:
            if refuse_long:
                raise refusals.row_too_long(number)
            return
        if number > 2 * limits.ROWS:
            raise refusals.too_many_rows()
        if line := line.strip("\ufeff\x1a\x1e \t\r\n"):
            yield number, line


def _item(number: int, line: str) -> Item:
    try:
        return Item(number, _DECODER.decode(line))
    except json.JSONDecodeError as error:
        return Item(
            number,
            None,
            Message(
                "The line is not valid JSON, at character %(place)s.",
                "json_damaged",
                place=error.pos + 1,
            ),
        )
    except RecursionError:
        return Item(number, None, str(refusals.too_deep()))
    except (ValueError, ArithmeticError):
        return Item(
            number, None, Message("The line holds a number that is too large.", "json_damaged")
        )


def _read(text: TextIO, size: int, *, line: bool = False) -> str:
    try:
        return text.readline(size) if line else text.read(size)
    except UnicodeError:
        raise Refused(
            Message(
                "The file's text is damaged or changes its encoding. Use UTF-8.", "encoding_damaged"
            )
        ) from None


class _Events:
    """A document's parts in order, with the depth after each."""

    def __init__(self, text: TextIO) -> None:
        text.seek(0)
        self._text = text
        self._tail = ""
        # Characters read since the reader last finished with something.
        self.unfinished = 0

    def read(self, size: int) -> bytes:
        if self.unfinished > limits.ROW_LENGTH + _BLOCK:
            raise refusals.item_too_long()
        block = _read(self._text, size)
        block = block if self._tail else block.removeprefix("\ufeff")
        if _ENDLESS_NUMBER.search(self._tail + block):
            raise Refused(
                Message("The JSON holds a number of thousands of digits.", "json_damaged")
            )
        self._tail = block[-4000:]
        self.unfinished += len(block)
        return block.encode()

    def __iter__(self) -> Iterator[tuple[str, Any, int]]:
        depth = 0
        try:
            for event, value in ijson.basic_parse(self, buf_size=_BLOCK):
                if event in ("start_map", "start_array"):
                    depth += 1
                    if depth > limits.NESTING:
                        raise refusals.too_deep()
                elif event in ("end_map", "end_array"):
                    depth -= 1
                yield event, value, depth
        except (ijson.JSONError, ValueError, ArithmeticError) as error:
            cause = error.args[0] if isinstance(error, ijson.JSONError) else "a value is unreadable"
            cause = cause.decode(errors="replace") if isinstance(cause, bytes) else str(cause)
            raise Refused(
                Message(
                    "The JSON is damaged or cut short (%(cause)s).",
                    "json_damaged",
                    cause=cause.splitlines()[0].rstrip("."),
                )
            ) from None


def find_offers(text: TextIO) -> int | None:
    """Which of the document's events opens the list of offers; None if it is itself one offer."""
    events = _Events(text)
    key, previous, arrays = "", "", 0
    first_list, empty_list, has_id = None, None, False
    try:
        for place, (event, value, depth) in enumerate(events):
            events.unfinished = 0
            if event == "map_key":
                key = heading_key(value[: limits.NAME_LENGTH])
                has_id = has_id or (depth == 1 and COMMON.get(key, ("",))[0] == "id")
            elif previous == "start_array" and arrays == 1:
                if event == "start_map" and key in _LISTS_OF_OFFERS:
                    return place - 1
                if event == "start_map":
                    first_list = first_list or place - 1
                elif event == "end_array" and key in _LISTS_OF_OFFERS:
                    empty_list = place - 1
            if place == 0 and event == "start_array":
                return 0
            arrays += (event == "start_array") - (event == "end_array")
            previous = event
    except Refused:
        # Reading the list meets the damage again, unless only its start is wanted.
        if first_list is None:
            raise
    return empty_list or (None if has_id else first_list)


def document_items(text: TextIO, start: int | None) -> Iterator[Item]:
    events = _Events(text)
    builder, number = ijson.ObjectBuilder(), 0
    level = 0 if start is None else None
    for place, (event, value, depth) in enumerate(events):
        if level is None or depth < level:
            level = depth if place == start else None
            events.unfinished = 0
            continue
        builder.event(event, value)
        if depth == level:
            number += 1
            events.unfinished = 0
            yield Item(number, builder.value)
            builder = ijson.ObjectBuilder()
