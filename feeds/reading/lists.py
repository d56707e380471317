"""Cells that hold several values."""

import re

_UNESCAPED_COMMA = re.compile(r"(?<!\\),")
_QUOTED_FIRST = re.compile(r'"([^"]+)"\s*,')
_COMMA_OUTSIDE_NUMBER = re.compile(r"(?<![0-9]),|,(?![0-9])")
_PART_OF_A_NAME = re.compile(r" (?:&|and|e) ")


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
