"""Deciding from a file's headings whose export it is, and what each column holds."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from types import MappingProxyType
from typing import NamedTuple

from catalog import limits
from catalog.text import one_line, quoted
from common.errors import Refused
from common.messages import Message
from feeds.reading.fields import (
    ATTRIBUTE,
    COMMON,
    FIELDS,
    GATHERED,
    IGNORE,
    WORKED_INTO,
    attribute_name,
    heading_key,
    heading_words,
    names_a_cost,
    plain_heading,
)
from feeds.reading.guessing import ANOTHER_AMOUNT
from feeds.reading.mapping import check_heading
from feeds.reading.platforms.platform import Platform
from feeds.tables import refusals
from feeds.values import UnreadableError
from feeds.values.prices import read_currency

# A claim's rank: the lowest gets the name.
_OVERRULING, _CONFIRMED, _NOTED, _GUESSED = -2000, -1000, 1000, 2000
# As in "Price (USD)", "Preço R$" and "shipping(country:price)".
_WITH_NOTE = re.compile(r"(.+?)(?:\s*[(\[]([^()\[\]]*)[)\]]|[\s_]+(\S{1,3}))\s*\*?")
_NUMBERED_PHOTO = re.compile(r"(.+?)0?([1-9][0-9]?)(?:url)?")
_SKU = re.compile(r"sku|^cod|code$|^item(?:number|no)$|^articlenumber$")
_MAY_REPEAT = {"product_type", "gtin", "SHIPPING", "additional_image_link"}
_PRICES = ("price", "sale_price", "shipping_price", "SHIPPING")
# A second column for one of these is no attribute.
_NOT_KEPT = ("stock", "sale_price", "sale_start", "sale_end", "image_link", "SPARE_ID")
_GATHERING = {prefix: WORKED_INTO.get(name, name) for name, prefix in GATHERED.items()}


class Layout(NamedTuple):
    headings: Sequence[str]
    # For each heading, the name of its values; "" to drop them.
    names: list[str]
    # For each heading, what a seller is told: a field, ATTRIBUTE or IGNORE.
    targets: list[str]
    # The currency that the price's heading names.
    currency: str
    platform: Platform | None
    # By name, the further columns that fill the gaps of another, with that one's name.
    spares: dict[str, str]

    @property
    def fields(self) -> set[str]:
        return set(self.targets) & FIELDS.keys()

    def heading_of(self, name: str) -> str:
        return self.headings[self.names.index(name)].strip()

    def missing(self, required: Sequence[str]) -> list[str]:
        fields = self.fields | ({"id"} if "HANDLE" in self.names else set())
        return [name for name in required if name not in fields]

    def check(self) -> None:
        if len(self.names) > limits.COLUMNS:
            raise refusals.too_many_columns()
        taken = set()
        for heading, name in zip(self.headings, self.names, strict=True):
            if not name:
                continue
            check_heading(one_line(heading))
            if (spelling := attribute_name(heading)) in taken:
                twice = quoted(heading.strip().lower())
                raise Refused(
                    Message(
                        "The header names %(heading)s twice. Rename one of them.",
                        "heading_repeated",
                        heading=twice,
                    )
                )
            if name in FIELDS and name not in _MAY_REPEAT:
                taken.add(spelling)


class _Claim(NamedTuple):
    name: str
    rank: float = _NOTED
    currency: str = ""


def lay_out(
    headings: Sequence[str],
    mapping: Mapping[str, str],
    *,
    platform: Platform | None = None,
    needs_title: bool = False,
    guessed: Mapping[str, str] = MappingProxyType({}),
) -> Layout:
    """`mapping` is the seller's word, and `guessed` what the values suggest. Both go by keys."""
    headings = [heading[: limits.NAME_LENGTH + 1] for heading in headings[: limits.COLUMNS + 1]]
    keys, plain = [*map(heading_key, headings)], [*map(plain_heading, headings)]
    claims = [_claim(heading, platform) for heading in plain]
    also_barcodes = []
    for place, key in enumerate(keys):
        claim, target = claims[place], mapping.get(key)
        if guessed.get(key) == "gtin" and claim.name in ("id", "SPARE_ID", "mpn"):
            also_barcodes.append(place)
        elif key in guessed:
            claim = claims[place] = _Claim(guessed[key], _GUESSED)
        if target == ATTRIBUTE and names_a_cost(plain[place]):
            claims[place] = _Claim(IGNORE)
        elif target == _target(claim.name, platform):
            # A mapping that confirms what was understood keeps the way that column is read.
            claims[place] = claim._replace(rank=_CONFIRMED + claim.rank / 100)
        elif target:
            claims[place] = _Claim(target, _OVERRULING, claim.currency)
    if not platform:
        _let_sku_be_id(claims, keys, mapping)
    if needs_title and not platform:
        _let_description_be_title(claims, keys)
    names, spares = _settle(claims, plain)
    targets = [_target(spares.get(name, name), platform) for name in names]
    spares |= {names[place]: "gtin" for place in also_barcodes}
    currency = claims[names.index("price")].currency if "price" in names else ""
    return Layout(headings, names, targets, currency, platform, spares)


def _claim(heading: str, platform: Platform | None) -> _Claim:
    if not (key := heading_key(heading)):
        return _Claim(IGNORE)
    noted = _WITH_NOTE.fullmatch(heading)
    stem, note = (heading_key(noted[1]), noted[2]) if noted else ("", "")
    if platform and (own := platform.claim(key, stem if note else key)):
        return _Claim(*own)
    if key in COMMON:
        name, rank = COMMON[key]
        # "Price %" yields to "price".
        return _Claim(name, 2 * rank + (attribute_name(heading) != f"other_{name}"))
    if names_a_cost(heading):
        return _Claim(IGNORE)
    if noted and (known := COMMON.get(stem)):
        if known[0] == "SHIPPING" and note:
            return _Claim("SHIPPING", 2 * known[1] + 1)
        if known[0] in _PRICES:
            with suppress(UnreadableError):
                return _Claim(known[0], currency=read_currency(note or noted[3] or ""))
        is_another = note and known[0] in _PRICES and ANOTHER_AMOUNT.search(heading_words(note))
        if note and known[0] != "seller" and not is_another:
            return _Claim(known[0])
    if numbered := _NUMBERED_PHOTO.fullmatch(key):
        name = COMMON.get(numbered[1], ("", 0))[0]
        if name in ("image_link", "additional_image_link"):
            return _Claim(name if numbered[2] == "1" else "additional_image_link")
    return _Claim(ATTRIBUTE)


def _let_sku_be_id(claims: list[_Claim], keys: list[str], mapping: Mapping[str, str]) -> None:
    """Beside a SKU, `ID` is a shop's own row number, unless the columns are ours."""
    if "id" not in keys or "title" in keys or claims[place := keys.index("id")].name != "id":
        return
    skus = [key for key, c in zip(keys, claims, strict=True) if c.name == "id" and _SKU.search(key)]
    if skus and ("id" not in mapping or any(key in mapping for key in skus)):
        claims[place] = _Claim("SPARE_ID")


def _let_description_be_title(claims: list[_Claim], keys: list[str]) -> None:
    """A price list often calls the product's name its description."""
    if any(claim.name in ("title", "STRUCTURED_TITLE") for claim in claims) or {
        "id",
        "description",
    } <= set(keys):
        return
    wanting = [(c.rank, at) for at, c in enumerate(claims) if c.name == "description"]
    if wanting and min(wanting)[0] >= 0:
        claims[min(wanting)[1]] = _Claim("title")


def _settle(claims: Sequence[_Claim], headings: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    names, spares = [""] * len(claims), {}
    ranks: dict[str, float] = {}
    for place in sorted(range(len(claims)), key=lambda place: claims[place].rank):
        name, rank, _ = claims[place]
        if name in ranks and name in GATHERED:
            name = f"{GATHERED[name]}_{place:03}"
        elif name == IGNORE:
            continue
        elif name == ATTRIBUTE or name in ranks:
            wanted, name = name, attribute_name(headings[place])
            name = f"{name}_{place + 1}" if name in ranks else name
            # Beside another price, a unit price may be that of a kilo.
            is_unsure = wanted in (ATTRIBUTE, "id") or (wanted == "price" and "unit" in name)
            if not is_unsure and (rank == _OVERRULING or ranks[wanted] != _OVERRULING):
                name = f"SPARE_{place:03}" if wanted in _NOT_KEPT else name
                spares[name] = wanted
            elif wanted in _NOT_KEPT:
                continue
        names[place], ranks[name] = name, rank
    return names, spares


def _target(name: str, platform: Platform | None) -> str:
    if name in (*FIELDS, IGNORE, ""):
        return name or IGNORE
    worked = WORKED_INTO.get(name) or (platform and platform.worked_into.get(name))
    return worked or _GATHERING.get(name.partition("_")[0], ATTRIBUTE)
