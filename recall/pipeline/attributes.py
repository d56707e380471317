"""The attributes of an offer that become tags. They are among those that its record may publish."""

import re
from collections.abc import Mapping

from catalog.attributes.names import Schema
from catalog.attributes.values import says_nothing

AUTHOR = "author"
MOST_AUTHORS, LONGEST_VALUE = 4, 40
_BETWEEN_AUTHORS = re.compile(r"[;|/]|,(?! *[JS]r\b)|\s(?:&|and|e)\s")
_ROLE = re.compile(r"\([^()]*\)")


def tag_values(columns: Mapping[str, str], schema: Schema) -> tuple[list[str], list[str]]:
    """The authors, and the other values that are words."""
    authors, values = [], []
    for heading, text in columns.items():
        name, _ = schema.name_of(heading)
        if not (schema.knows(name) and schema.publishes(name)) or says_nothing(text):
            continue
        if name == AUTHOR:
            authors += _authors(text[: MOST_AUTHORS * LONGEST_VALUE])
        elif 2 < len(text) <= LONGEST_VALUE and not any(map(str.isdigit, text)):
            values.append(text)
    return authors[:MOST_AUTHORS], values


def _authors(text: str) -> list[str]:
    names = [*filter(None, map(str.strip, _BETWEEN_AUTHORS.split(_ROLE.sub("", text))))]
    is_inverted = len(names) == 2 and "," in text and " " not in names[0]
    return [f"{names[1]} {names[0]}"] if is_inverted else names
