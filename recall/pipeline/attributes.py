"""The attributes of an offer that become tags. They are among those that its record may publish."""

import re
from collections.abc import Mapping

from catalog.attributes.names import Schema
from catalog.attributes.values import says_nothing

AUTHOR = "author"
MOST_AUTHORS, LONGEST_VALUE = 4, 40
_BETWEEN_AUTHORS = re.compile(r"[;|/]|,(?! *[JS]r\b)|\s(?:&|and|e)\s")
_WORDS = re.compile(r"(?:[^\W\d_]|[ &'’-]|[.,](?!\w))+")
_ANSWER = re.compile("yes|true|false|sim|n[aã]o|verdadeiro|falso", re.IGNORECASE)
_ROLE = re.compile(r"\([^()]*\)")


def tag_values(columns: Mapping[str, str], schema: Schema) -> tuple[list[str], list[str]]:
    """The authors, and the other values that are words."""
    authors, values = [], []
    for heading, text in columns.items():
        name, _ = schema.name_of(heading)
        if not schema.publishes(name) or says_nothing(text) or _ANSWER.fullmatch(text):
            continue
        if name == AUTHOR:
            authors += _authors(text[: MOST_AUTHORS * LONGEST_VALUE])
        elif 2 < len(text) <= LONGEST_VALUE and _WORDS.fullmatch(text):
            values.append(text)
    return authors[:MOST_AUTHORS], values


def _authors(text: str) -> list[str]:
    names = [*filter(None, map(str.strip, _BETWEEN_AUTHORS.split(_ROLE.sub("", text))))]
    is_inverted = len(names) == 2 and "," in text and not all(" " in name for name in names)
    return [f"{names[1]} {names[0]}"] if is_inverted else names
