"""Why a pair scored as it did, in words that a curator or a seller can read."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from catalog.words import squash
from matcher.core.features.columns import COLUMN_PREFIX
from matcher.core.offer import PlainOffer
from matcher.core.text.columns import read_columns
from matcher.core.text.identifiers import barcode
from matcher.core.text.reading import Reading, normalise, read


def gettext_noop(text: str) -> str:
    """Marks a text for the pages to translate."""
    return text


MOST_REASONS = 7
WORDS_QUOTED = 4
IDENTIFIER_EFFECT = 10
COLUMNS_DIFFER = gettext_noop("They differ in %(names)s.")
SAME_BARCODE = gettext_noop("They have the same barcode.")
_ONE_SIDED, _ONE_SELLER = _PRIVATE = (
    gettext_noop("Only one of them says %(words)s."),
    gettext_noop("Both come from one seller."),
)
Value = str | float | list[str]
_CONFLICTS = {
    "capacity_conflict": gettext_noop("The capacities differ."),
    "contents_conflict": gettext_noop("The amounts in the package differ."),
    "amount_conflict": gettext_noop("They state different amounts of something."),
    "weight_conflict": gettext_noop("The weights differ."),
    "length_conflict": gettext_noop("The measurements differ."),
    "power_conflict": gettext_noop("The power ratings differ."),
    "speed_conflict": gettext_noop("The speeds differ."),
    "voltage_conflict": gettext_noop("The voltages differ."),
    "colour_conflict": gettext_noop("The colours differ."),
    "size_conflict": gettext_noop("The sizes differ."),
    "volume_conflict": gettext_noop("They are different volumes."),
    "edition_conflict": gettext_noop("They are different editions."),
    "pack_conflict": gettext_noop("The number of items in the pack differs."),
    "total_conflict": gettext_noop("They hold the same amount, but only one is said to be a pack."),
    "role_conflict": gettext_noop("Only one of them is a refill, a kit or a cover."),
    "swap_conflict": gettext_noop("The titles are alike, but a word is exchanged for another."),
    "number_conflict": gettext_noop("The titles differ only in a number or a size."),
    "sign_conflict": gettext_noop("One has a plus sign where the other has a minus."),
    "order_conflict": gettext_noop("The titles have the same words, but two have changed places."),
    "contrast": gettext_noop("They differ in words that tell variants apart in this catalog."),
    "named_conflict": gettext_noop("They differ in a word that is listed as a variant word."),
    "description_conflict": gettext_noop("The descriptions are alike, but for a word or two."),
    "generic": gettext_noop("Many offers have this title, so it does not name one product."),
    "brand_conflict": gettext_noop("The brands differ."),
    "category_conflict": gettext_noop("They are filed in different categories."),
    "siblings": gettext_noop("The seller lists them as two variants of one model."),
}


@dataclass(frozen=True)
class Reason:
    message: str  # for the pages to translate, and fill in with the values
    supports: bool
    weight: float  # only orders the reasons
    values: dict[str, Value] = field(default_factory=dict)

    @property
    def is_private(self) -> bool:
        """It may quote what only one of the offers says, or tell of an offer's price or seller."""
        return self.message in _PRIVATE or not self.values.keys().isdisjoint(("other", "times"))


def give_reasons(
    left: PlainOffer,
    right: PlainOffer,
    *,
    values: Mapping[str, float],
    weights: Mapping[str, float],
    rivalry: float,
    identified: bool,
) -> list[Reason]:
    """Each reason is a fact about the pair; `weights`, the features' effect on its
    score, only order them. `identified` is whether a shared identifier was trusted.
    """
    found = [
        *_identifiers(left, right, values, weights, identified),
        *_titles(read(left), read(right), values, weights),
        *_particulars(values, weights, _differing_columns(left, right)),
        *(
            Reason(text, False, abs(weights[name]))
            for name, text in _CONFLICTS.items()
            if values[name]
        ),
    ]
    if rivalry < -0.7:
        said = gettext_noop(
            "Another offer from one of these sellers fits about as well, or better."
        )
        found.append(Reason(said, False, -rivalry))
    if values["same_seller"]:
        found.append(Reason(_ONE_SELLER, False, 1))
    return sorted(found, key=lambda reason: -reason.weight)[:MOST_REASONS]


def _both(one: str, other: str) -> dict[str, Value]:
    return {"one": one, "other": other}


def _quoted(words: list[str]) -> str:
    return f"“{' '.join(words[:WORDS_QUOTED])}{' …' * (len(words) > WORDS_QUOTED)}”"


def _effect(weights: Mapping[str, float], *prefixes: str) -> float:
    return abs(sum(weight for name, weight in weights.items() if name.startswith(prefixes)))


def _identifiers(
    left: PlainOffer,
    right: PlainOffer,
    values: Mapping[str, float],
    weights: Mapping[str, float],
    identified: bool,
) -> Iterator[Reason]:
    barcodes = bool(barcode(left) and barcode(right))
    if values["named"] and not values["other_identifier"] and not barcodes:
        named = (
            gettext_noop("The seller named this product, but that cannot outweigh what differs."),
            gettext_noop("The seller named this product."),
        )
        yield Reason(named[bool(identified)], True, IDENTIFIER_EFFECT)
    elif values["same_identifier"] and not identified:
        said = gettext_noop(
            "They share a barcode or part number, but it cannot outweigh what differs."
        )
        yield Reason(said, True, 3)
    elif values["same_identifier"]:
        same = (
            SAME_BARCODE,
            gettext_noop("They have the same brand and part number."),
        )
        yield Reason(same[not barcodes], True, IDENTIFIER_EFFECT)
    elif values["other_identifier"]:
        differ = gettext_noop("The barcodes differ."), gettext_noop("The part numbers differ.")
        yield Reason(differ[not barcodes], False, IDENTIFIER_EFFECT)
    one, other = read(left), read(right)
    shared = [
        code
        for mine, theirs in ((one, other), (other, one))
        for code in mine.codes
        if code in squash(theirs.title) or code in squash(theirs.description)
    ]
    if shared and values["code_found"] + values["code_described"] > 0.1:
        effect = _effect(weights, "code_found", "code_equal", "code_described")
        said = gettext_noop("Both name the model code %(code)s.")
        yield Reason(said, True, effect, {"code": max(shared, key=len).upper()})
    if values["code_conflict"] > 0.1:
        codes = [
            next((c.upper() for c in side.codes if c not in shared), "") for side in (one, other)
        ]
        effect = 1 + _effect(weights, "code_conflict", "code_variant")
        if all(codes):
            said = gettext_noop("The model codes differ: %(one)s and %(other)s.")
            yield Reason(said, False, effect, _both(*codes))
        else:
            yield Reason(gettext_noop("The model codes differ."), False, effect)


def _titles(
    one: Reading, other: Reading, values: Mapping[str, float], weights: Mapping[str, float]
) -> Iterator[Reason]:
    cosine = values["char_cosine"]
    if one.tokens == other.tokens:
        yield Reason(gettext_noop("The titles are the same."), True, 5 * cosine)
    elif cosine > 0.85:
        yield Reason(gettext_noop("The titles are nearly the same."), True, 5 * cosine)
    elif values["words_covered_high"] > 0.9:
        yield Reason(gettext_noop("One title says all that the other does."), True, 5 * cosine)
    elif cosine > 0.5:
        yield Reason(gettext_noop("The titles have much in common."), True, 4 * cosine)
    elif shared := [word for word in dict.fromkeys(one.words) if word in other.words]:
        yield Reason(
            gettext_noop("Both titles say %(words)s."), True, 2, {"words": _quoted(shared)}
        )
    if cosine < 0.35:
        yield Reason(
            gettext_noop("The titles are worded quite differently."), False, 4 * (1 - cosine)
        )
    if values["vagueness"] > 0.2:
        yield Reason(
            gettext_noop("They share only words that many other offers have too."), False, 2
        )
    own = [
        [
            word
            for word in dict.fromkeys(mine.words)
            if squash(word) not in squash(theirs.title + theirs.description)
        ]
        for mine, theirs in ((one, other), (other, one))
    ]
    if values["added_conflict"] and any(own) and not all(own):
        yield Reason(_ONE_SIDED, False, 2, {"words": _quoted(own[0] or own[1])})
    if all(own) and values["surprise_low"]:
        effect = _effect(
            weights, "missing_", "rarest_missing", "numbers_missing", "rarest_number_missing"
        )
        said = gettext_noop("Each offer has words that the other lacks: %(one)s and %(other)s.")
        yield Reason(said, False, min(effect, 3), _both(*map(_quoted, own)))
    if values["text"] > 0.5:
        said = gettext_noop("The text network reads the titles as one product.")
        yield Reason(said, True, abs(weights["text"]))
    elif values["text"] < -0.5:
        said = gettext_noop("The text network reads the titles as different products.")
        yield Reason(said, False, abs(weights["text"]))


def _differing_columns(left: PlainOffer, right: PlainOffer) -> list[str]:
    one, other = read_columns(left), read_columns(right)
    return [
        name for name in one if name in other and normalise(one[name]) != normalise(other[name])
    ]


def _particulars(
    values: Mapping[str, float], weights: Mapping[str, float], differing: list[str]
) -> Iterator[Reason]:
    if values["photos_alike"]:
        yield Reason(
            gettext_noop("The photos show the same thing."), True, _effect(weights, "photo")
        )
    elif values["photos_unlike"] > 0.5:
        yield Reason(gettext_noop("The photos look different."), False, _effect(weights, "photo"))
    if values["brand_equal"]:
        yield Reason(gettext_noop("The brand is the same."), True, abs(weights["brand_equal"]))
    gap = values["price_gap"]
    if gap < 0.15:
        yield Reason(gettext_noop("The prices are close."), True, abs(weights["price_gap"]))
    elif gap > 0.4:
        said = gettext_noop("One price is %(times)s times the other.")
        yield Reason(said, False, abs(weights["price_gap"]), {"times": math.exp(gap)})
    if values["own_columns_high"]:
        said = gettext_noop("A column of one offer says something that the other does not.")
        yield Reason(said, False, 1)
    attributes = {
        name: likeness
        for name, likeness in values.items()
        if name.startswith(COLUMN_PREFIX)
        # A conflict of that name has been mentioned already.
        and not values.get(f"{name.removeprefix(COLUMN_PREFIX)}_conflict", 0) > 0
    }
    equal = [name for name, likeness in attributes.items() if likeness == 1]
    alike = [name for name, likeness in attributes.items() if 0.85 < likeness < 1]
    unlike = [name for name, likeness in attributes.items() if likeness < 0.5]
    if not unlike and values["column_conflict"]:
        unlike = differing
    for said, supports, names in (
        (gettext_noop("They agree on %(names)s."), True, equal),
        (gettext_noop("They nearly agree on %(names)s."), True, alike),
        (COLUMNS_DIFFER, False, unlike),
    ):
        if names:
            spelled = [name.removeprefix(COLUMN_PREFIX).replace("_", " ") for name in names]
            effect = sum(abs(weights.get(name, 1)) for name in names)
            yield Reason(said, supports, effect, {"names": spelled})
