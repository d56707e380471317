"""Reads an offer's attributes from its columns, its title and its description, in that order."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from catalog import text as texts
from catalog.attributes.names import Schema, unpack
from catalog.attributes.specs import COLOUR_NAMED, SIZE, read_specs
from catalog.attributes.units import Measure, measures
from catalog.attributes.values import (
    FLAVOURS,
    SHADES,
    Value,
    dual_voltage,
    measured,
    read_value,
    worded,
)
from catalog.words import fold

DESCRIPTION_CHARACTERS = 2000
# In grams or millilitres, and in millimetres. Beyond the last, a number is part of a name.
HEAVIEST_FOOD, LONGEST_SIZE = 4000, 3000
_CACHED = 20_000
_NAME_OF_KIND = {"contents": "capacity", "length": "size"}
_NAME_OF_SYMBOL = {"mAh": "battery", "BTU": "cooling"}
# In a title these are a lens, a cable, a dose or a cache more often than the thing itself.
_UNCLEAR_UNITS = ("mm", "m", "ft", "mg", "MB", "GHz", "MHz")
# A description also tells of the box, and of what else is on sale.
_DESCRIBED = ("voltage", "power", "battery", "capacity")
_ELECTRIC = {"voltage", "power", "battery", "speed"}
_EDIBLE_COLOURS = {"cream", "creme", "orange", "laranja"}
_MATERIALS = {"stainless": "Stainless Steel", "inox": "Inox"}
_IN_FULL = {"blk": "Black", "wht": "White", "choc": "Chocolate"}
_WORD = re.compile(r"[^\W_]+")
_RAM = re.compile(r" ?(?:de )?(?:ram|ddr|lpddr|gddr)")
_ONE_OF_SEVERAL = re.compile(r"\d ?[x×/-] ?$|\bx ?$")
_LABELLED = re.compile(r"([^\W\d_]+(?: [^\W\d_]+){0,3}) ?: ?((?:[^:;,.|•\n]|[.,](?=\d)){1,60})")
_CODE, _CODE_BEFORE = re.compile(r"\d{3,}[1-46-9][a-z]"), re.compile(r"[a-z]\d{3,9}x$")
_LAST_SIZE = re.compile(r"(?<=[ /,-])(x{0,3}[sl]|m|pp?|x?gg?|[2-4]\d)$")
_LABEL_WORDS = 4


class Origin(IntEnum):
    """From the surest."""

    COLUMN = 0
    TITLE = 1
    DESCRIPTION = 2


class Stated(NamedTuple):
    value: Value
    origin: Origin


def read_attributes(
    *,
    title: str,
    description: str = "",
    brand: str = "",
    columns: Mapping[str, str],
    is_book: bool = False,
    schema: Schema,
) -> dict[str, Stated]:
    """Also those that the schema does not publish."""
    found: dict[str, Stated] = {}
    for heading, cell in columns.items():
        for name, value in _from_cell(heading, cell, schema):
            found.setdefault(name, Stated(value, Origin.COLUMN))
    is_book = is_book or "author" in found
    # A column may call the title's "8 kg" a capacity, and then it is no weight.
    keys = {stated.value.key for stated in found.values()}
    for origin, read in (
        (Origin.TITLE, _from_title(title, brand, is_book, schema)),
        (Origin.DESCRIPTION, _from_description(description[:DESCRIPTION_CHARACTERS], schema)),
    ):
        for name, value in read:
            if value.key not in keys or value.key.isdigit():
                found.setdefault(name, Stated(value, origin))
    return found


@lru_cache(maxsize=_CACHED)
def _from_cell(heading: str, cell: str, schema: Schema) -> tuple[tuple[str, Value], ...]:
    own = schema.name_of(heading)[0]
    # What is packed into a private column is private too.
    cells = unpack(heading, cell) if schema.publishes(own) and not schema.knows(own) else None
    found = (_labelled(*each, schema) for each in cells or [(heading, cell)])
    return tuple(filter(None, found))


def _labelled(label: str, text: str, schema: Schema) -> tuple[str, Value] | None:
    name, unit = schema.name_of(label)
    value = read_value(name, text, unit=unit, wanted=schema.listed.get(name))
    if name == "volume" and value and value.key.endswith("contents"):
        name = schema.name_of("capacity")[0]
    return (name, value) if name and value else None


@lru_cache(maxsize=_CACHED)
def _from_title(
    title: str, brand: str, is_book: bool, schema: Schema
) -> tuple[tuple[str, Value], ...]:
    folded = fold(title)
    # A title may begin with a number that counts nothing.
    specs = read_specs(f"- {folded}" if folded[:1].isdigit() else folded)
    counted = ("volume", "edition") if is_book else ("pack", "volume", "edition")
    found = {kind: Value(number, number) for kind, number in sorted(specs) if kind in counted}
    if "volume" in found and re.search(rf"\b{found['volume'].key} ?[-–] ?\d", folded):
        del found["volume"]  # a set of several
    if not is_book:
        amounts = _measures(folded, schema)
        is_food = _ELECTRIC.isdisjoint(amounts) and any(
            measure.unit.kind in ("weight", "contents") and measure.amount <= HEAVIEST_FOOD
            for measure, _ in measures(folded)
        )
        found |= amounts | dict(_from_words(title, brand, is_food=is_food))
        if size := SIZE.search(folded) or (None if is_food else _size_after_colour(folded)):
            found["size"] = worded("size", [size[1]], size[1])
    return tuple((schema.name_of(name)[0], value) for name, value in found.items())


def _size_after_colour(folded: str) -> re.Match[str] | None:
    """As in "Shirt - Blue / M" and "Tênis Preto 41"."""
    found = _LAST_SIZE.search(folded)
    before = _WORD.findall(folded[: found.start()]) if found else []
    return found if before and before[-1] in COLOUR_NAMED else None


def _measures(folded: str, schema: Schema) -> dict[str, Value]:
    """Of two values under one name, neither can be trusted; but storage is more than memory."""
    found: dict[str, list[Measure]] = defaultdict(list)
    for measure, place in measures(folded):
        symbol, _, kind, _ = measure.unit
        name = _NAME_OF_SYMBOL.get(symbol) or _NAME_OF_KIND.get(kind, kind)
        if kind == "capacity" and _RAM.match(folded, place.end()):
            name = "memory"
        is_no_size = kind == "length" and (
            measure.amount > LONGEST_SIZE or _ONE_OF_SEVERAL.search(folded[: place.start()][-4:])
        )
        if symbol not in _UNCLEAR_UNITS and measure.number and not (is_no_size or _in_code(place)):
            found[name].append(measure)
    values = {}
    for name, stated in found.items():
        is_data = all(each.unit.kind == "capacity" for each in stated)
        if is_data or len({each.key for each in stated}) == 1:
            wanted = schema.listed.get(schema.name_of(name)[0])
            values[name] = measured(max(stated, key=lambda each: each.amount), wanted)
    if ("voltage" in found or "volt" in folded) and (both := dual_voltage(folded)):
        values["voltage"] = both
    return values


def _in_code(place: re.Match[str]) -> bool:
    """As "2174g" and the end of "w7460x4gb" are. So large an amount would be rounder."""
    return bool(_CODE.fullmatch(place[0]) or _CODE_BEFORE.search(place.string, 0, place.start()))


def _from_words(title: str, brand: str, *, is_food: bool) -> Iterator[tuple[str, Value]]:
    """Not from the brand's words, nor from the first, which is mostly the brand or the kind."""
    spelled = _WORD.findall(title)
    words = _WORD.findall(texts.fold(" ".join(spelled)))
    if len(words) != len(spelled):
        return
    branded = set(_WORD.findall(texts.fold(brand)))
    free = [at for at, word in enumerate(words) if at and word not in branded]

    def value(name: str, places: list[int]) -> Value:
        text, said = "", set()
        for at in places:
            if words[at] not in said:
                is_one_phrase = at - 1 in places and SHADES.keys() & words[at - 1 : at + 1]
                word = _IN_FULL.get(words[at]) or _MATERIALS.get(words[at]) or spelled[at]
                text += (" " if is_one_phrase else "/") + word.title()
                said.add(words[at])
        return worded(name, list(said), text[1:])

    # Green tea and black beans have no colour, unlike a bottle of "500 ml, blue".
    amount = max((at for at, word in enumerate(words) if word[0].isdigit()), default=0)
    colours = [at for at in free if words[at] in COLOUR_NAMED and not (is_food and at < amount)]
    # Cream and orange are colours where they end the title of something that is not eaten.
    colours = [
        at
        for at in colours
        if words[at] not in _EDIBLE_COLOURS or (not is_food and at == len(words) - 1)
    ]
    colours = [at for at in colours if words[at] not in _MATERIALS] or colours
    if colours and len({COLOUR_NAMED[words[at]] for at in colours}) <= 2:
        beside = {at + step for at in colours for step in (-1, 1)}
        shades = [at for at in free if at in beside and words[at] in SHADES]
        yield "colour", value("colour", sorted([*colours, *shades]))
    named = [at + 1 for at in free if words[at] == "sabor" and at + 1 < len(words)]
    named += [at - 1 for at in free if words[at] in ("flavour", "flavor")]
    if flavours := [at for at in free if is_food and words[at] in FLAVOURS] or named:
        yield "flavour", value("flavour", flavours)


@lru_cache(maxsize=_CACHED // 10)
def _from_description(description: str, schema: Schema) -> tuple[tuple[str, Value], ...]:
    if not description:
        return ()
    found = dict(_after_labels(description, schema)) if ":" in description else {}
    amounts = _measures(fold(description), schema)
    lone = ((schema.name_of(name)[0], amounts[name]) for name in _DESCRIBED if name in amounts)
    return (*found.items(), *lone)


def _after_labels(description: str, schema: Schema) -> Iterator[tuple[str, Value]]:
    """As in "Material: steel. Weight: 2 kg", or the same without its full stop."""

    def label_ending(text: str) -> str:
        words = text.split()[-_LABEL_WORDS:]
        endings = (" ".join(words[start:]) for start in range(len(words)))
        return next((each for each in endings if schema.knows(schema.name_of(each)[0])), "")

    position = 0
    while found := _LABELLED.search(description, position):
        text, position = found[2].strip(), found.start(2)
        if description[found.end() : found.end() + 1] == ":":
            following = label_ending(text) or text.rpartition(" ")[2]
            text = text.removesuffix(following).strip()
        label = label_ending(found[1])
        if label and len(text.split()) <= _LABEL_WORDS and (read := _labelled(label, text, schema)):
            yield read
