"""A seller's own word on what each heading means."""

from collections.abc import Mapping
from typing import Any

from catalog import limits
from catalog.text import has_control_character, one_line, quoted
from common.errors import Refused
from feeds.reading.fields import ATTRIBUTE, FIELDS, IGNORE, heading_key


def check_mapping(mapping: Any) -> dict[str, str]:
    """The mapping with tidy headings, without those that are mapped to nothing."""
    if not isinstance(mapping, Mapping) or not all(
        isinstance(text, str) for pair in mapping.items() for text in pair
    ):
        raise Refused('A mapping gives a field for each heading, as in {"Artikel": "id"}.')
    if len(mapping) > limits.COLUMNS:
        raise Refused(f"The mapping has more than {limits.COLUMNS} headings.")
    checked: dict[str, str] = {}
    targets: dict[str, str] = {}
    for written, wanted in mapping.items():
        heading, target = one_line(written), wanted.strip().lower()
        if not target:
            continue
        check_heading(heading)
        if target not in (*FIELDS, ATTRIBUTE, IGNORE):
            raise Refused(
                f"{quoted(heading)} cannot be mapped to {quoted(wanted)}. "
                f"Choose from {', '.join(FIELDS)}, {ATTRIBUTE} and {IGNORE}."
            )
        if targets.setdefault(heading_key(heading), target) != target:
            raise Refused(f"The mapping gives {quoted(heading)} two meanings.")
        checked[heading] = target
    return checked


def check_heading(heading: str) -> None:
    whole = heading.encode(errors="replace").decode() == heading
    if not 0 < len(heading) <= limits.NAME_LENGTH or has_control_character(heading) or not whole:
        raise Refused(
            f"The heading {quoted(heading)} must be plain text of at most "
            f"{limits.NAME_LENGTH} characters."
        )
