"""A seller's own word on what each heading means."""

from collections.abc import Mapping
from typing import Any

from catalog import limits
from catalog.text import has_control_character, one_line, quoted
from common.errors import Refused
from common.messages import Message
from feeds.reading.fields import ATTRIBUTE, FIELDS, IGNORE, heading_key


def check_mapping(mapping: Any) -> dict[str, str]:
    """The mapping with tidy headings, without those that are mapped to nothing."""
    if not isinstance(mapping, Mapping) or not all(
        isinstance(text, str) for pair in mapping.items() for text in pair
    ):
        raise Refused(
            Message(
                'A mapping gives a field for each heading, as in {"Artikel": "id"}.',
                "mapping_invalid",
            )
        )
    if len(mapping) > limits.COLUMNS:
        raise Refused(
            Message(
                "The mapping has more than %(most)s headings.",
                "mapping_invalid",
                most=limits.COLUMNS,
            )
        )
    checked: dict[str, str] = {}
    targets: dict[str, str] = {}
    for written, wanted in mapping.items():
        heading, target = one_line(written), wanted.strip().lower()
        if not target:
            continue
        check_heading(heading)
        if target not in (*FIELDS, ATTRIBUTE, IGNORE):
            raise Refused(
                Message(
                    "%(heading)s cannot be mapped to %(wanted)s. Choose from %(fields)s, "
                    "%(attribute)s and %(ignore)s.",
                    "mapping_invalid",
                    heading=quoted(heading),
                    wanted=quoted(wanted),
                    fields=", ".join(FIELDS),
                    attribute=ATTRIBUTE,
                    ignore=IGNORE,
                )
            )
        if targets.setdefault(heading_key(heading), target) != target:
            raise Refused(
                Message(
                    "The mapping gives %(heading)s two meanings.",
                    "mapping_invalid",
                    heading=quoted(heading),
                )
            )
        checked[heading] = target
    return checked


def check_heading(heading: str) -> None:
    whole = heading.encode(errors="replace").decode() == heading
    if not 0 < len(heading) <= limits.NAME_LENGTH or has_control_character(heading) or not whole:
        raise Refused(
            Message(
                "The heading %(heading)s must be plain text of at most %(most)s characters.",
                "heading_invalid",
                heading=quoted(heading),
                most=limits.NAME_LENGTH,
            )
        )
