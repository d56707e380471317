"""An attribute's value, with a key that is equal for all of its spellings and languages."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from catalog import text as texts
from catalog.attributes.specs import COLOUR_NAMED, SIZE_NAMES
from catalog.attributes.units import Measure, Unit, measures, unit_named
from catalog.words import fold

LONGEST_VALUE = 200
DUAL_VOLTAGE = "dual"


def _named(groups: str) -> dict[str, str]:
    return {word: group.split("/")[0] for group in groups.split() for word in group.split("/")}


SHADES = _named(
    "light/claro/clara dark/escuro/escura navy/marinho rose matte/matt/fosco/fosca space/espacial "
    "midnight jet sky royal"
)
FLAVOURS = _named(
    "strawberry/morango chocolate/choc vanilla/baunilha lemon/limao lime grape/uva orange/laranja "
    "coconut/coco banana mint/menta/hortela peach/pessego mango/manga pineapple/abacaxi "
    "passionfruit/maracuja apple/maca cherry/cereja caramel/caramelo raspberry/framboesa "
    "blackberry/amora guava/goiaba cashew/caju tangerine/tangerina watermelon/melancia "
    "hazelnut/avela cinnamon/canela"
)
# The word after one of these names a variant, whatever it is.
AXIS_LABELS = {"size", "tamanho", "tam", "sabor"}
AXIS_WORDS = {*COLOUR_NAMED, *SHADES, *FLAVOURS, *AXIS_LABELS}
AXIS_WORDS |= {"cor", "color", "colour", "flavour", "flavor", "bivolt", "steel"}
_WORDS_OF = {"colour": COLOUR_NAMED | SHADES, "flavour": FLAVOURS, "size": SIZE_NAMES}
_USUAL_UNITS = {"voltage": unit_named("V"), "power": unit_named("W")}
_NUMBER = re.compile(r"\d{1,6}(?:\.\d{1,4})?")
_PART = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_BOTH_VOLTAGES = re.compile(
    r"bi-?volt|dual.voltage|\b1[0-2]\d ?v? ?(?:[/~-]|a|e|to) ?2[2-4]0 ?v?\b"
)
_ADDRESS = re.compile(r"https?://|www\.|\w@\w+\.\w")
_NOTHING = frozenset(
    [
        "",
        "n a",
        "na",
        "n d",
        "nan",
        "null",
        "none",
        "unknown",
        "undefined",
        "not applicable",
        "does not apply",
        "nao se aplica",
        "nao informado",
        "nao informada",
        "nenhum",
        "nenhuma",
    ]
)


class Value(NamedTuple):
    key: str
    text: str


def says_nothing(text: str) -> bool:
    """As "N/A", or a dash."""
    return " ".join(_PART.findall(texts.fold(text))) in _NOTHING


def conflict(one: str, other: str) -> bool:
    """Of two keys. "Grey" may be short for "space grey"."""
    words, others = set(one.split()), set(other.split())
    return not (words <= others or others <= words)


def measured(measure: Measure, wanted: Unit | None) -> Value:
    return Value(measure.key, measure.spelled(wanted))


def dual_voltage(folded: str) -> Value | None:
    """Give a text that is known to be about voltage, or has one."""
    if not (found := _BOTH_VOLTAGES.search(folded)):
        return None
    return Value(DUAL_VOLTAGE, "Bivolt" if found[0].startswith("bi") else "110/220 V")


def worded(name: str, words: Sequence[str], text: str) -> Value:
    """`words` are folded. Their order does not count, as in "James Patterson"."""
    meanings = _WORDS_OF.get(name, {})
    key = " ".join(sorted({meanings.get(word, word) for word in words}))
    if name == "size" and len(text) <= 4:
        text = text.upper()
    elif name in ("colour", "flavour") and (text.isupper() or text.islower()):
        text = text.title()
    return Value(key, text)


def read_value(name: str, text: str, *, unit: Unit | None, wanted: Unit | None) -> Value | None:
    """`unit` is that of a bare number, if the heading names one. None if it is no value."""
    text = texts.one_line(text)
    if len(text) > LONGEST_VALUE or says_nothing(text) or _ADDRESS.search(text) or "\ufffd" in text:
        return None
    folded = fold(text)
    if name == "voltage" and (both := dual_voltage(folded)):
        return both
    if (unit := unit or wanted or _USUAL_UNITS.get(name)) and _NUMBER.fullmatch(folded):
        return measured(Measure(float(folded), unit), wanted) if float(folded) else None
    for measure, found in measures(folded):
        if found[0] == folded.rstrip("."):
            return measured(measure, wanted) if measure.number else None
    words = _PART.findall(folded)
    if sum(word[0].isdigit() for word in words) > 1:  # a date, or three sides
        return Value("-".join(words), text)
    return worded(name, words, text)
