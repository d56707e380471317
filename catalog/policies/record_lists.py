"""The policies that shape records: how their lists are written, and how one entry is changed."""

import re
from functools import lru_cache

from catalog import limits
from catalog.attributes.names import EVERY_OTHER, USUAL_NAMES, plain_name
from catalog.attributes.units import unit_named
from catalog.policies.word_lists import NONE
from catalog.text import one_line

SOURCE_ORDER = "source_order"
ATTRIBUTES, HIDDEN_ATTRIBUTES, ALIASES = "attributes", "hidden_attributes", "attribute_aliases"
ATTRIBUTE_LISTS = (ATTRIBUTES, HIDDEN_ATTRIBUTES, ALIASES)

_SEPARATOR = re.compile(r"[,;\r\n]")


def seller_key(name: str) -> str:
    """A list cannot hold the comma of "Acme, Inc.", so punctuation does not count."""
    return plain_name(name) or name


def entry_key(entry: str) -> str:
    """The attribute of "weight:kg", and the alias of "tensao=voltage"."""
    return re.split("[:=]", entry)[0]


@lru_cache(maxsize=1024)  # every reading of the policies parses them all
def parse_list(policy: str, text: str) -> tuple[str, ...]:
    """Raises ValueError. Of two entries about one name, the later holds."""
    parts = [one_line(part) for part in _SEPARATOR.split(text) if part.strip()]
    if len(parts) > limits.LISTED_WORDS or not all(part.isprintable() for part in parts):
        raise ValueError(text)
    if [part.lower() for part in parts] == [NONE]:
        return ()
    if policy == SOURCE_ORDER:
        return tuple({seller_key(part): part for part in parts}.values())
    entries = [_entry(policy, part) for part in parts]
    return tuple({entry_key(entry): entry for entry in entries}.values())


def _entry(policy: str, text: str) -> str:
    if policy == ALIASES:
        alias, name = text.split("=")
        # An alias of its own name keeps a column apart from the attribute that it usually means.
        is_itself = _name(alias) == _name(name)
        return f"{_name(alias)}={_name(name) if is_itself else _usual(name)}"
    if policy == HIDDEN_ATTRIBUTES:
        return text if text == EVERY_OTHER else _usual(text)
    name, _, symbol = text.partition(":")
    if not symbol:
        return _usual(name)
    if not (unit := unit_named(symbol.strip())):
        raise ValueError(text)
    return f"{_usual(name)}:{unit.symbol}"


def _usual(text: str) -> str:
    return USUAL_NAMES.get(name := _name(text), name)


def _name(text: str) -> str:
    if not 0 < len(name := plain_name(text)) <= limits.WORD_LENGTH or name == NONE:
        raise ValueError(text)
    return name
