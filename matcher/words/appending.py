"""The policy `append_to_title`: attributes that the matcher reads as part of the title."""

from collections.abc import Iterable
from dataclasses import replace

from catalog.attributes.names import Schema
from catalog.attributes.reading import read_attributes
from catalog.policies.definitions import READ_ATTRIBUTES
from catalog.words import fold, squash
from matcher.core.offer import PlainOffer
from matcher.core.text.reading import read

LONGEST_TITLE = 1500
_USUAL = Schema()


def with_title_extended(offer: PlainOffer, names: Iterable[str]) -> PlainOffer:
    """The named attributes after the title: from their columns, or else as read from the text."""
    values = (offer.value_of(name) or _read(offer, name) for name in names)
    extras = [value for value in values if squash(fold(value)) not in squash(fold(offer.title))]
    return replace(offer, title=" ".join([offer.title, *extras])[:LONGEST_TITLE])


def _read(offer: PlainOffer, name: str) -> str:
    if name not in READ_ATTRIBUTES:
        return ""
    if name == "model_code":
        return next((code.upper() for code in read(offer).codes if not code.isdigit()), "")
    stated = read_attributes(
        title=offer.title, description=offer.description, columns=offer.attributes, schema=_USUAL
    )
    found = stated.get(_USUAL.name_of(name)[0])
    return found.value.text + " units" * (name == "pack") if found else ""
