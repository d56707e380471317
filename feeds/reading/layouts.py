"""Deciding from a file's headings whose export it is, and what each column holds."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from catalog import limits
from catalog.text import one_line, quoted
from common.errors import Refused
from feeds.reading.fields import (
    ATTRIBUTE,
    COMMON,
    FIELDS,
    IGNORE,
    WORKED_INTO,
    attribute_name,
    heading_key,
    names_a_cost,
)
from feeds.reading.mapping import check_heading
from feeds.reading.platforms import nuvemshop, shopify, shopify_inventory, woocommerce
from feeds.reading.platforms.product_rows import Platform
from feeds.values import UnreadableError
from feeds.values.prices import read_currency

_PLATFORMS = (
    shopify_inventory.PLATFORM,
    shopify.PLATFORM,
    woocommerce.PLATFORM,
    nuvemshop.PLATFORM,
)
_MAPPED, _GUESSED = -1000, 1000
_PREFIX = re.compile(r"^[gc]:", re.IGNORECASE)
# As in "Price (USD)", "Preço R$" and "shipping(country:price)".
_WITH_NOTE = re.compile(r"(.+?)(?:\s*[(\[]([^()\[\]]*)[)\]]|[\s_]+(\S{1,3}))\s*\*?")
_NUMBERED_PHOTO = re.compile(r"(.+?)0?([1-9][0-9]?)(?:url)?")
_SKU = re.compile(r"sku|^cod|code$|^item(?:number|no)$|^articlenumber$")
_MAY_REPEAT = {"product_type", "gtin", "SHIPPING", "additional_image_link"}


class Layout(NamedTuple):
    headings: Sequence[str]
    # For each heading, the name of its values; "" to drop them.
    names: list[str]
    # For each heading, what a seller is told: a field, ATTRIBUTE or IGNORE.
    targets: list[str]
    # The currency that the price's heading names.
    currency: str
    platform: Platform | None

    @property
    def fields(self) -> set[str]:
        return set(self.targets) & FIELDS.keys()

    def missing(self, required: Sequence[str]) -> list[str]:
        fields = self.fields | ({"id"} if "HANDLE" in self.names else set())
        return [name for name in required if name not in fields]

    def check(self) -> None:
        if len(self.names) > limits.COLUMNS:
            raise Refused(f"The file has more than {limits.COLUMNS} columns.")
        taken = set()
        for heading, name in zip(self.headings, self.names, strict=True):
            if not name:
                continue
            check_heading(one_line(heading))
            if (spelling := attribute_name(heading)) in taken:
                raise Refused(
                    f"The header names {quoted(heading.strip().lower())} twice. Rename one of them."
                )
            if name in FIELDS and name not in _MAY_REPEAT:
                taken.add(spelling)


class _Claim(NamedTuple):
    name: str
    rank: int = _GUESSED
    currency: str = ""


def lay_out(
    headings: Sequence[str],
    mapping: Mapping[str, str],
    *,
    of_table: bool = False,
    needs_title: bool = False,
) -> Layout:
    """`mapping` goes by the headings' keys. Only a table can be a platform's export."""
    headings = [heading[: limits.NAME_LENGTH + 1] for heading in headings]
    while of_table and headings and not headings[-1].strip():
        headings.pop()
    del headings[limits.COLUMNS + 1 :]
    keys = [heading_key(heading) for heading in headings]
    platform = next((p for p in _PLATFORMS if of_table and p.recognises(set(keys))), None)
    claims = [_claim(heading, platform) for heading in headings]
    for place, key in enumerate(keys):
        if (target := mapping.get(key)) == _target(claims[place].name, platform):
            # A mapping that confirms what was understood keeps the way that column is read.
            claims[place] = claims[place]._replace(rank=_MAPPED + claims[place].rank // 100)
        elif target:
            claims[place] = _Claim(target, 2 * _MAPPED, claims[place].currency)
    if not platform:
        _let_sku_be_id(claims, keys, mapping)
    if needs_title and not platform:
        _let_description_be_title(claims, keys)
    names = _settle(claims, headings)
    currency = claims[names.index("price")].currency if "price" in names else ""
    return Layout(headings, names, [_target(name, platform) for name in names], currency, platform)


def _claim(heading: str, platform: Platform | None) -> _Claim:
    heading = _PREFIX.sub("", heading.strip())
    if not (key := heading_key(heading)):
        return _Claim(IGNORE)
    if platform and (known := platform.claim(key)):
        return _Claim(*known)
    if key in COMMON:
        name, rank = COMMON[key]
        # "Price %" yields to "price".
        return _Claim(name, 2 * rank + (attribute_name(heading) != f"other_{name}"))
    if names_a_cost(heading):
        return _Claim(IGNORE)
    if (noted := _WITH_NOTE.fullmatch(heading)) and (known := COMMON.get(heading_key(noted[1]))):
        if known[0] == "SHIPPING" and noted[2]:
            return _Claim("SHIPPING", 2 * known[1] + 1)
        if known[0] in ("price", "sale_price", "shipping_price", "SHIPPING"):
            with suppress(UnreadableError):
                return _Claim(known[0], currency=read_currency(noted[2] or noted[3] or ""))
        if noted[2] and known[0] != "seller":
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
    if any(claim.name == "title" for claim in claims) or {"id", "description"} <= set(keys):
        return
    wanting = [(c.rank, at) for at, c in enumerate(claims) if c.name == "description"]
    if wanting and min(wanting)[0] >= 0:
        claims[min(wanting)[1]] = _Claim("title")


def _settle(claims: Sequence[_Claim], headings: Sequence[str]) -> list[str]:
    names = [""] * len(claims)
    taken: set[str] = set()
    for place in sorted(range(len(claims)), key=lambda place: claims[place].rank):
        name = claims[place].name
        if name in taken and name == "additional_image_link":
            name = f"PHOTO_{place:03}"
        elif name in taken and name == "LISTED":
            name = f"LISTED_{place:03}"
        elif name == IGNORE or (name in taken and name in ("SHIPPING", "stock", "sale_price")):
            continue
        elif name == ATTRIBUTE or name in taken:
            name = attribute_name(headings[place])
            name = f"{name}_{place + 1}" if name in taken else name
        names[place] = name
        taken.add(name)
    return names


def _target(name: str, platform: Platform | None) -> str:
    if name in (*FIELDS, IGNORE, ""):
        return name or IGNORE
    if name.startswith("PHOTO_"):
        return "additional_image_link"
    if name.startswith("LISTED_"):
        return "availability"
    return WORKED_INTO.get(name) or (platform and platform.worked_into.get(name)) or ATTRIBUTE
