"""The attributes that the matcher reads from an offer's text, in words for people."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from django.utils.translation import gettext, gettext_noop

from catalog.policies.definitions import READ_ATTRIBUTES
from engines.encoders.core.text import fold, squash
from matcher.core.offer import PlainOffer
from matcher.core.text.reading import read
from matcher.core.text.specs import Spec, offer_specs, read_specs

MODEL_CODE = "Model code"
LONGEST_TITLE = 1500
_LABELS = {"role": "Sold as", "length": "Dimensions"}
_PHRASES = {("voltage", "dual"): "Dual voltage", ("role", "cover"): "Cover or case"}
_SYMBOLS = (
    *("TB", "GB", "MB", "L", "ml", "fl oz", "kg", "g", "mg", "lb", "oz", "mm", "cm", "m", "inches"),
    *("ft", "W", "kW", "mAh", "BTU", "GHz", "MHz", "rpm", "V"),
)
_UNIT_LABELS = {"mAh": "Battery", "BTU": "Cooling"}
_AMOUNT = re.compile(r"(\d+(?:\.\d+)?)[ -]?(fl\.? ?oz|[a-z]+|\"|''|”)")
# What is read stays English, because titles are extended with it. Pages translate these.
_TRANSLATED = {
    gettext_noop("Model code"),
    gettext_noop("Sold as"),
    gettext_noop("Dimensions"),
    gettext_noop("Battery"),
    gettext_noop("Cooling"),
    gettext_noop("Capacity"),
    gettext_noop("Colour"),
    gettext_noop("Contents"),
    gettext_noop("Edition"),
    gettext_noop("Pack"),
    gettext_noop("Size"),
    gettext_noop("Voltage"),
    gettext_noop("Volume"),
    gettext_noop("Weight"),
    gettext_noop("Power"),
    gettext_noop("Speed"),
    gettext_noop("Title"),
    gettext_noop("Dual voltage"),
    gettext_noop("Cover or case"),
    gettext_noop("Refill"),
    gettext_noop("Kit"),
    gettext_noop("Black"),
    gettext_noop("White"),
    gettext_noop("Red"),
    gettext_noop("Blue"),
    gettext_noop("Green"),
    gettext_noop("Yellow"),
    gettext_noop("Pink"),
    gettext_noop("Purple"),
    gettext_noop("Orange"),
    gettext_noop("Brown"),
    gettext_noop("Grey"),
    gettext_noop("Silver"),
    gettext_noop("Gold"),
    gettext_noop("Beige"),
}


def translated(worded: str) -> str:
    """A label or a value in the reader's language. A seller's own words stay as they are."""
    if count := re.fullmatch(r"(\d+) units", worded):
        return gettext("%(count)s units") % {"count": count[1]}
    return ", ".join(gettext(part) if part in _TRANSLATED else part for part in worded.split(", "))


def worded_specs(offer: PlainOffer) -> dict[str, str]:
    """Such as {"Capacity": "128 GB", "Colour": "Black"}."""
    reading = read(offer)
    columns = (fold(value) for value in offer.attributes.values())
    measures = _measures(" ; ".join([reading.title, *columns, reading.description]))
    specs = offer_specs(offer, reading.title, reading.description)
    found = defaultdict(list)
    for spec in [*(each for each in measures if each in specs), *sorted(specs - measures.keys())]:
        text = measures.get(spec) or _phrase(spec)
        label = _UNIT_LABELS.get(text.rpartition(" ")[2]) or _LABELS.get(spec[0])
        found[label or spec[0].capitalize()].append(text)
    if codes := [code for code in reading.codes if not code.isdigit()]:
        found[MODEL_CODE] = [codes[0].upper()]
    return {label: ", ".join(texts) for label, texts in found.items()}


def product_specs(offers: Iterable[PlainOffer]) -> dict[str, str]:
    """For each attribute, what most of the offers that state it say; in a tie, the first."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for offer in offers:
        for label, text in worded_specs(offer).items():
            votes[label][text] += 1
    usual = {label: texts.most_common(1)[0][0] for label, texts in votes.items()}
    # One seller's "DN 560V" is the others' DN-560V, and no voltage.
    code = usual.get(MODEL_CODE, "")
    return {
        label: text
        for label, text in usual.items()
        if not (" " in text and code.endswith(squash(text).upper()))
    }


def _measures(folded: str) -> dict[Spec, str]:
    """A spec is rounded for comparing (128 GB is 130), so its amount comes from the text."""
    found: dict[Spec, str] = {}
    for amount, unit in _AMOUNT.findall(folded):
        for spec in read_specs(f"{amount} {unit}"):
            if symbol := _symbol(unit):
                found.setdefault(spec, f"{amount} {symbol}")
    return found


def _symbol(unit: str) -> str | None:
    """The usual spelling of a unit: the one that reads the same."""
    meaning = read_specs(f"7 {unit}")
    return next((each for each in _SYMBOLS if read_specs(f"7 {each.lower()}") == meaning), None)


def _phrase(spec: Spec) -> str:
    kind, value = spec
    if kind == "pack":
        return f"{value} units"
    return _PHRASES.get(spec) or (value.upper() if kind == "size" else value.capitalize())


def with_title_extended(offer: PlainOffer, names: Iterable[str]) -> PlainOffer:
    """The named attributes after the title: from their columns, or else as read from the text."""
    extras = []
    for name in names:
        label = READ_ATTRIBUTES.get(name)
        value = offer.value_of(name) or (worded_specs(offer).get(label, "") if label else "")
        if squash(fold(value)) not in squash(fold(offer.title)):
            extras.append(value)
    return replace(offer, title=" ".join([offer.title, *extras])[:LONGEST_TITLE])
