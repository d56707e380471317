"""From the columns that a seller sent to those of an offer."""

import re
from datetime import datetime

from catalog.photos.addresses import photo_addresses
from feeds.reading import sales
from feeds.reading.layouts import Layout
from feeds.reading.lists import first_google_category, first_shipping_rate, split_list
from feeds.tables import Row
from feeds.values.numbers import TypedNumber
from feeds.values.terms import is_inactive

_GOOGLE_CATEGORY = "google_product_category"
_NO_CATEGORY = {"uncategorized", "uncategorised", "sem categoria"}
_WORKED = {*sales.COLUMNS, "stock", _GOOGLE_CATEGORY}
_LOOKS_LIKE_THOUSANDS = re.compile(r"[0-9]{1,3}\.[0-9]{3}")
_BECOMES = {"stock": "availability", **dict.fromkeys(sales.COLUMNS, "price")}


def is_google_text(layout: Layout) -> bool:
    return not layout.platform and {"id", "title", "link", "price"} <= set(layout.names)


def needs_finishing(layout: Layout) -> bool:
    return bool(layout.currency or is_google_text(layout)) or any(
        name in _WORKED or name.isupper() for name in layout.names
    )


def finished_columns(layout: Layout) -> list[str]:
    names = ["id"] if "HANDLE" in layout.names else []
    for name, target in zip(layout.names, layout.targets, strict=True):
        if name and (not name.isupper() or target in layout.fields):
            names.append(target if name.isupper() else _BECOMES.get(name, name))
    return list(dict.fromkeys([*names, "currency"] if layout.currency else names))


def finish(row: Row, now: datetime, *, currency: str = "", google_text: bool = False) -> Row:
    values = row.values
    doubt = None
    if not values.keys().isdisjoint(sales.COLUMNS):
        doubt, later_prices = sales.apply_sale(values, now)
        row = row._replace(later_prices=later_prices)
    if currency:
        _fill(values, "currency", currency)
    if "stock" in values:
        _fill(values, "availability", values.pop("stock"))
    if "SPARE_ID" in values:
        _fill(values, "id", values.pop("SPARE_ID"))
    if "LISTED" in values:
        switches = [values.pop(name) for name in list(values) if name.startswith("LISTED")]
        if any(map(is_inactive, switches)):
            values["availability"] = "out_of_stock"
    if "SHIPPING" in values:
        price, days = first_shipping_rate(values.pop("SHIPPING"))
        _fill(values, "shipping_price", price)
        if days:
            _fill(values, "delivery_days", days)
    _finish_category(values, google_text)
    _finish_photos(values)
    for name in ("price", "shipping_price"):
        text = values.get(name)
        if isinstance(text, TypedNumber) and _LOOKS_LIKE_THOUSANDS.fullmatch(text):
            values[name] = TypedNumber(f"{text}0")
    return row._replace(doubt=" ".join(filter(None, (row.doubt, doubt)))) if doubt else row


def _fill(values: dict[str, str], name: str, text: str) -> None:
    values[name] = values.get(name) or text


def _finish_category(values: dict[str, str], google_text: bool) -> None:
    if google_text and "," in values.get("product_type", ""):
        values["product_type"] = first_google_category(values["product_type"])
    if "CATEGORIES" in values:
        named = (c for c in split_list(values.pop("CATEGORIES")) if c.lower() not in _NO_CATEGORY)
        _fill(values, "product_type", next(named, ""))
    # Google's category may also be a number from its list, which names nothing here.
    if (text := values.get(_GOOGLE_CATEGORY)) and not text.isdigit() and "title" in values:
        _fill(values, "product_type", text)


def _finish_photos(values: dict[str, str]) -> None:
    columns = sorted(name for name in values if name.startswith("PHOTO"))
    if not columns:
        return
    further = [values.get("additional_image_link", ""), *(values.pop(name) for name in columns)]
    photos = photo_addresses({"additional_image_link": "\n".join(further)})
    if "PHOTOS" in columns:
        _fill(values, "image_link", photos[0] if photos else "")
    values["additional_image_link"] = ",".join(p for p in photos if p != values.get("image_link"))
