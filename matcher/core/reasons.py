"""Why a pair scored as it did, in words that a curator or a seller can read."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from encoders.core.text import squash
from matcher.core.features import ATTRIBUTE_PREFIX
from matcher.core.listing import Listing
from matcher.core.reading import Reading, read

MOST_REASONS = 7
WORDS_QUOTED = 4
_CONFLICTS = {
    "capacity_conflict": "The capacities differ.",
    "contents_conflict": "The amounts in the package differ.",
    "weight_conflict": "The weights differ.",
    "length_conflict": "The measurements differ.",
    "power_conflict": "The power ratings differ.",
    "speed_conflict": "The speeds differ.",
    "voltage_conflict": "The voltages differ.",
    "colour_conflict": "The colours differ.",
    "size_conflict": "The sizes differ.",
    "volume_conflict": "They are different volumes.",
    "edition_conflict": "They are different editions.",
    "pack_conflict": "The number of items in the pack differs.",
    "role_conflict": "Only one of them is a refill, a kit or a cover.",
    "generation_conflict": "The same name is followed by different numbers.",
    "tier_conflict": "Only one of them names a tier such as Pro, Plus or Mini.",
    "swap_conflict": "The titles are alike, but a word is exchanged for another.",
    "number_conflict": "The titles differ only in a number or a size.",
    "accessory_conflict": "One seems to be an accessory for the other.",
    "brand_conflict": "The brands differ.",
    "barcode_conflict": "The barcodes differ.",
    "category_conflict": "They are filed in different categories.",
    "siblings": "The seller lists them as two variants of one model.",
}


@dataclass(frozen=True)
class Reason:
    text: str
    supports: bool


_Weighed = tuple[str, bool, float]


def give_reasons(
    left: Listing,
    right: Listing,
    *,
    values: Mapping[str, float],
    weights: Mapping[str, float],
    rivalry: float,
) -> list[Reason]:
    """Each reason is a fact about the pair; `weights`, the features' effect on its
    score, only order them.
    """
    found = [
        *_identifiers(left, right, values, weights),
        *_titles(read(left), read(right), values, weights),
        *_particulars(values, weights),
        *((text, False, abs(weights[name])) for name, text in _CONFLICTS.items() if values[name]),
    ]
    if rivalry < -0.7:
        found.append(
            (
                "Another offer from one of these sellers fits about as well, or better.",
                False,
                -rivalry,
            )
        )
    if values["same_seller"]:
        found.append(("Both come from one seller.", False, 1))
    found.sort(key=lambda reason: -reason[2])
    return [Reason(text, supports) for text, supports, _ in found[:MOST_REASONS]]


def _quoted(words: list[str]) -> str:
    return f"“{' '.join(words[:WORDS_QUOTED])}{' …' * (len(words) > WORDS_QUOTED)}”"


def _effect(weights: Mapping[str, float], *prefixes: str) -> float:
    return abs(sum(weight for name, weight in weights.items() if name.startswith(prefixes)))


def _identifiers(
    left: Listing, right: Listing, values: Mapping[str, float], weights: Mapping[str, float]
) -> Iterator[_Weighed]:
    if left.gtin and left.gtin == right.gtin:
        if values["barcode_equal"]:
            yield "They have the same barcode.", True, weights["barcode_equal"]
        else:
            yield "They share a barcode, but it cannot outweigh what differs.", True, 1
    one, other = read(left), read(right)
    shared = [
        code
        for mine, theirs in ((one, other), (other, one))
        for code in mine.codes
        if code in squash(theirs.title) or code in squash(theirs.description)
    ]
    if shared:
        effect = _effect(weights, "code_found", "code_equal", "code_described")
        yield f"Both name the model code {max(shared, key=len).upper()}.", True, effect
    if values["code_conflict"]:
        codes = [
            next((c.upper() for c in side.codes if c not in shared), "") for side in (one, other)
        ]
        named = ": {} and {}".format(*codes) if all(codes) else ""
        effect = 1 + _effect(weights, "code_conflict", "code_variant")
        yield f"The model codes differ{named}.", False, effect


def _titles(
    one: Reading, other: Reading, values: Mapping[str, float], weights: Mapping[str, float]
) -> Iterator[_Weighed]:
    cosine = values["char_cosine"]
    if cosine > 0.85:
        yield "The titles are nearly the same.", True, 5 * cosine
    elif values["words_covered_high"] > 0.9:
        yield "One title says all that the other does.", True, 5 * cosine
    elif cosine > 0.5:
        yield "The titles have much in common.", True, 4 * cosine
    elif shared := [word for word in dict.fromkeys(one.words) if word in other.words]:
        yield f"Both titles say {_quoted(shared)}.", True, 2
    if cosine < 0.35:
        yield "The titles are worded quite differently.", False, 4 * (1 - cosine)
    if values["vagueness"] > 0.2:
        yield "They share only words that many other offers have too.", False, 2
    own = [
        [
            word
            for word in dict.fromkeys(mine.words)
            if squash(word) not in squash(theirs.title + theirs.description)
        ]
        for mine, theirs in ((one, other), (other, one))
    ]
    if all(own):
        effect = _effect(
            weights, "missing_", "rarest_missing", "numbers_missing", "rarest_number_missing"
        )
        yield (
            "Each offer has words that the other lacks: {} and {}.".format(*map(_quoted, own)),
            False,
            min(effect, 3),
        )
    if abs(values["text"]) > 0.5:
        reading = "one product" if values["text"] > 0 else "different products"
        yield (
            f"The text network reads the titles as {reading}.",
            values["text"] > 0,
            abs(weights["text"]),
        )


def _particulars(values: Mapping[str, float], weights: Mapping[str, float]) -> Iterator[_Weighed]:
    if values["photos_alike"]:
        yield "The photos show the same thing.", True, _effect(weights, "photo")
    elif values["photos_unlike"] > 0.5:
        yield "The photos look different.", False, _effect(weights, "photo")
    if values["brand_equal"]:
        yield "The brand is the same.", True, abs(weights["brand_equal"])
    gap = values["price_gap"]
    if gap < 0.15:
        yield "The prices are close.", True, abs(weights["price_gap"])
    elif gap > 0.4:
        yield (
            f"One price is {math.exp(gap):,.1f} times the other.",
            False,
            abs(weights["price_gap"]),
        )
    attributes = {
        name: likeness
        for name, likeness in values.items()
        if name.startswith(ATTRIBUTE_PREFIX)
        # A conflict of that name has been mentioned already.
        and not values.get(f"{name.removeprefix(ATTRIBUTE_PREFIX)}_conflict", 0) > 0
    }
    for verb, supports, names in (
        ("agree on", True, [name for name, likeness in attributes.items() if likeness == 1]),
        (
            "nearly agree on",
            True,
            [name for name, likeness in attributes.items() if 0.85 < likeness < 1],
        ),
        ("differ in", False, [name for name, likeness in attributes.items() if likeness < 0.5]),
    ):
        if names:
            *first, last = (name.removeprefix(ATTRIBUTE_PREFIX).replace("_", " ") for name in names)
            listed = f"{', '.join(first)} and {last}" if first else last
            yield f"They {verb} {listed}.", supports, sum(abs(weights[name]) for name in names)
