"""Cells that hold several values."""

import re

from feeds.values.numbers import TypedNumber

_UNESCAPED_COMMA = re.compile(r"(?<!\\),")
_QUOTED_FIRST = re.compile(r'"([^"]+)"\s*,')
_COMMA_OUTSIDE_NUMBER = re.compile(r"(?<![0-9]),|,(?![0-9])")
_PART_OF_A_NAME = re.compile(r" (?:&|and|e) ")
_NEXT_RATE = re.compile(r",(?=\s*\"?[A-Za-z]{0,2}:)")
_RATE = re.compile(r"[0-9][0-9.,]*\s*[A-Za-z]{3}|[A-Za-z]{3}\s*[0-9][0-9.,]*|[0-9]+[.,][0-9]{2}")
_HANDLING_AND_TRANSIT = re.compile(r"[0-9]*:([0-9]{0,3}):[0-9]*:([0-9]{1,3})")


def split_list(text: str) -> list[str]:
    r"""The values of `a, b\, c`, where a backslash keeps a comma."""
    parts = (part.replace("\\,", ",").strip() for part in _UNESCAPED_COMMA.split(text))
    return [part for part in parts if part]


def first_google_category(text: str) -> str:
    """Google parts categories with commas, but sellers also write `Bed, Bath & Table`."""
    if found := _QUOTED_FIRST.match(text):
        return found[1]
    for comma in _COMMA_OUTSIDE_NUMBER.finditer(text[:1000]):
        before, after = text[: comma.start()], text[comma.end() :]
        root, is_path, _ = after.partition(">")
        is_new_root = before.startswith(root.strip()) or not _PART_OF_A_NAME.search(root)
        if not after.startswith(" ") or (">" in before and is_path and is_new_root):
            return before
    return text


def first_shipping_rate(text: str) -> tuple[str, str]:
    """The price and days of Google's `US:CA:Ground:9.99 USD:1:2:3:5`. A bare price is itself."""
    if isinstance(text, TypedNumber) or ":" not in text:
        return text, ""
    parts = [part.strip(' "') for part in _NEXT_RATE.split(text)[0].split(":")]
    rates = [place for place, part in enumerate(parts) if _RATE.fullmatch(part)]
    place = rates[-1] if rates else len(parts) - 1
    times = _HANDLING_AND_TRANSIT.fullmatch(":".join(parts[place + 1 :]))
    return parts[place], str(int(times[1] or 0) + int(times[2])) if times else ""
