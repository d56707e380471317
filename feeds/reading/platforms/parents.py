"""Exports in which a variant's row leans on a parent's, which is itself no offer.

A variant names its PARENT, or a parent lists its CHILDREN. OPTIONS has a variant's values, a line
for each. ROLE marks a row as a parent or a group, whether or not any row names it.
"""

from collections.abc import Iterator

from catalog.text import quoted
from common.messages import Message
from feeds.reading.fields import FIELDS
from feeds.reading.platforms.products import Arranged, Products, Rows
from feeds.tables import Row
from feeds.values.terms import is_inactive

PARENT, GROUP = "parent", "group"
_INHERITED = {
    *("description", "brand", "product_type", "CATEGORIES", "tags", "condition", "price"),
    "currency",
}
_PHOTOS = ("PHOTO", "image_link", "additional_image_link")


def with_parents(rows: Rows, products: Products, *, joiner: str = " / ") -> Arranged:
    named: set[str] = set()
    parent_of: dict[str, str] = {}
    marked: list[list[str]] = []
    # A product has a row for each language of the shop. The one without a language counts.
    main_rows: dict[str, int] = {}
    for row in rows():
        values, name = row.values, _id(row.values)
        if (view := values.get("STORE_VIEW")) is not None and not (view and name in main_rows):
            main_rows[name] = row.number
        if values.get("PARENT") not in (None, "", name):
            named.add(values["PARENT"])
        if children := values.get("CHILDREN"):
            parent_of |= dict.fromkeys(children.split("\n"), name)
        if values.get("ROLE") == PARENT and not view and values.keys() & {"PARENT", "CHILDREN"}:
            marked.append(_names(values))
    named |= {parent for child, parent in parent_of.items() if child in main_rows or not main_rows}

    def main() -> Iterator[Row]:
        for row in rows():
            if not row.values.get("STORE_VIEW") or main_rows[_id(row.values)] == row.number:
                yield row

    for row in main() if named else ():
        for name in named.intersection(_names(row.values)):
            products.put(name, {column: text for column, text in row.values.items() if text})

    def offers() -> Iterator[Row]:
        for row in main():
            values = row.values
            if not row.fault and (values.get("ROLE") or not named.isdisjoint(_names(values))):
                continue
            name = values.get("PARENT") or parent_of.get(_id(values), "")
            parent = products.get(name) if name in named else None
            if parent:
                _inherit(values, parent, joiner)
            elif name in named and "title" in values:
                lost = Message(
                    "Its parent %(name)s is not in the file.", "parent_missing", name=quoted(name)
                )
                row = row.doubting(lost) if values["title"] else row._replace(fault=lost)
            if name in named:
                values.setdefault("item_group_id", _id(parent or {}) or name.removeprefix("id:"))
            yield row

    childless = [quoted(names[0]) for names in marked if named.isdisjoint(names)]
    notice = Message(
        "These rows stand for variants that are not in the file, and give no offer: %(ids)s.",
        "variants_missing",
        ids=", ".join(childless[:10] + ["…"] * (len(childless) > 10)),
    )
    return offers, [notice] if childless else []


def _id(values: dict[str, str]) -> str:
    return values.get("id") or values.get("SPARE_ID", "")


def _names(values: dict[str, str]) -> list[str]:
    return [_id(values), f"id:{values.get('SPARE_ID', '')}"]


def _inherit(values: dict[str, str], parent: dict[str, str], joiner: str) -> None:
    has_photos = any(map(values.get, ("image_link", "PHOTOS")))
    for name, text in parent.items():
        is_attribute = name not in FIELDS and not name.isupper()
        is_shared = not has_photos if name.startswith(_PHOTOS) else name in _INHERITED
        if (is_shared or is_attribute) and not values.get(name):
            values[name] = text
        elif name.lower().startswith("active") and not is_attribute and is_inactive(text):
            values["ACTIVE_PARENT"] = text
    if "title" in parent and values.get("title", "") in ("", parent["title"]):
        options = joiner.join(values.get("OPTIONS", "").splitlines())
        values["title"] = " - ".join(filter(None, (parent["title"], options)))
