"""From the columns that a seller sent to those of an offer."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from catalog.photos.addresses import photo_addresses
from catalog.text import quoted
from common.messages import Message
from feeds.reading import sales
from feeds.reading.fields import names_a_cost
from feeds.reading.layouts import Layout
from feeds.reading.lists import first_google_category, split_list
from feeds.reading.shipping import Rate, choose_rate, read_rates
from feeds.tables import Row
from feeds.values import UnreadableError
from feeds.values.barcodes import read_barcode
from feeds.values.numbers import TypedNumber
from feeds.values.prices import read_beside
from feeds.values.terms import is_inactive

_GOOGLE_CATEGORY = "google_product_category"
_NO_CATEGORY = {"uncategorized", "uncategorised", "sem categoria"}
_PACKED = {"additional_attributes", "attributes", "atributos"}
_WORKED = {*sales.COLUMNS, "stock", _GOOGLE_CATEGORY, *_PACKED}
_LOOKS_LIKE_THOUSANDS = re.compile(r"[0-9]{1,3}\.[0-9]{3}")
_BECOMES = {"stock": "availability", **dict.fromkeys(sales.COLUMNS, "price")}
_SOURCE_TYPE = re.compile(r'(?:default|trained_algorithmic_media)?:"?(.*?)"?', re.DOTALL)
_AMOUNT_IN_PACK = re.compile(
    r"""(?:^|[,;|{])([^,;|:={]{1,50})[:=][ "']*[R$€£ ]*[0-9]+(?:[.,][0-9]+)*"?"""
)
_WITHOUT_TAX = Message("The price is without tax, as the row gives no other.", "price_without_tax")


def is_google_text(layout: Layout) -> bool:
    return not layout.platform and {"id", "title", "link", "price"} <= set(layout.names)


def needs_finishing(layout: Layout) -> bool:
    return bool(layout.currency or layout.platform or is_google_text(layout)) or any(
        name in _WORKED or name.isupper() for name in layout.names
    )


def finished_columns(layout: Layout) -> list[str]:
    names = ["id"] if "HANDLE" in layout.names else []
    for name, target in zip(layout.names, layout.targets, strict=True):
        if name and (not name.isupper() or target in layout.fields):
            names.append(target if name.isupper() else _BECOMES.get(name, name))
    return list(dict.fromkeys([*names, "currency"] if layout.currency else names))


def fill_gaps(row: Row, layout: Layout) -> Row:
    """Where the first column for a field is empty, another stands in."""
    values = row.values
    for name, field in layout.spares.items():
        if not (text := values.get(name)):
            continue
        is_code = name in ("id", "SPARE_ID", "mpn") and field == "gtin"
        has_gap = not values.get(field) and not is_code
        if has_gap or (
            field == "gtin" and not _is_barcode(values.get(field, "")) and _is_barcode(text)
        ):
            values[field] = text if is_code else values.pop(name)
            if field == "price":
                heading = quoted(layout.heading_of(name))
                row = row.doubting(
                    Message(
                        "The price is empty, so it is taken from %(heading)s.",
                        "price_from_other_column",
                        heading=heading,
                    )
                )
    return row


def finish(
    row: Row,
    layout: Layout,
    now: datetime,
    *,
    google_text: bool = False,
    rates: Sequence[Rate] = (),
) -> Row:
    values = row.values
    if values.get("NET_PRICE") and not values.get("price"):
        values["price"] = values["NET_PRICE"]
        # Where every price is, the file says so once.
        row = row.doubting(_WITHOUT_TAX if "price" in layout.names else None)
    if not values.keys().isdisjoint(sales.COLUMNS):
        row = sales.apply_sale(row, now)
    if layout.currency:
        _fill(values, "currency", layout.currency)
    if "stock" in values:
        _fill(values, "availability", values.pop("stock"))
    _finish_category(values, google_text)
    if (worked := {name: values.pop(name) for name in [*filter(str.isupper, values)]}) or rates:
        _finish_names(values, worked)
        _finish_photos(values, worked)
        row = row.doubting(_finish_shipping(values, worked, layout, rates))
    for name in _PACKED.intersection(values):
        values[name] = _AMOUNT_IN_PACK.sub(
            lambda pair: "" if names_a_cost(pair[1]) else pair[0], values[name]
        )
    for name in ("price", "shipping_price"):
        text = values.get(name)
        if isinstance(text, TypedNumber) and _LOOKS_LIKE_THOUSANDS.fullmatch(text):
            values[name] = TypedNumber(f"{text}0")
    return row


def _fill(values: dict[str, str], name: str, text: str) -> None:
    values[name] = values.get(name) or text


def _is_barcode(text: str) -> bool:
    with suppress(UnreadableError):
        return bool(text and read_barcode(text).gtin)
    return False


def _finish_names(values: dict[str, str], worked: dict[str, str]) -> None:
    if "SPARE_ID" in worked:
        _fill(values, "id", worked["SPARE_ID"])
    for name, field in (("STRUCTURED_TITLE", "title"), ("STRUCTURED_DESCRIPTION", "description")):
        if text := worked.get(name):
            _fill(values, field, typed[1] if (typed := _SOURCE_TYPE.fullmatch(text)) else text)
    switches = [text for name, text in worked.items() if name.startswith("ACTIVE_") and text]
    # Google's other value, "ads", stops only its advertisements.
    if worked.get("PAUSE", "").lower() in ("all", "true", "yes"):
        switches.append("paused")
    if stopped := worked.get("STOPPED"):
        switches.append(_opposite(stopped))
    if sold_out := worked.get("SOLD_OUT"):
        said = _opposite(sold_out)
        values["availability"] = said if said == "no" else values.get("availability") or said
    if switches and not is_inactive(values.get("active", "")):
        values["active"] = next(filter(is_inactive, switches), switches[0])


def _opposite(answer: str) -> str:
    """A flag that is not clearly off is on, as an "x" is."""
    return "yes" if is_inactive(answer) or answer == "-" else "no"


def _finish_shipping(
    values: dict[str, str], worked: dict[str, str], layout: Layout, given: Sequence[Rate]
) -> str | None:
    rates = [*given]
    for name, text in worked.items():
        if text and name.startswith("SHIPPING"):
            rates += read_rates(text, layout.heading_of(name))
    if not rates:
        return None
    currency = values.get("currency", "").upper()
    if len(rates) > 1 and not currency:
        with suppress(UnreadableError):
            currency = read_beside(values.get("price", ""), "").currency
    rate, doubt = choose_rate(rates, currency)
    if rate:
        _fill(values, "shipping_price", rate.price)
    if rate and rate.transit is not None:
        usual = int(text) if re.fullmatch("[0-9]{1,3}", text := worked.get("HANDLING", "")) else 0
        _fill(
            values,
            "delivery_days",
            str(rate.transit + (usual if rate.handling is None else rate.handling)),
        )
    return doubt


def _finish_category(values: dict[str, str], google_text: bool) -> None:
    if google_text and "," in values.get("product_type", ""):
        values["product_type"] = first_google_category(values["product_type"])
    if "CATEGORIES" in values:
        named = (c for c in split_list(values.pop("CATEGORIES")) if c.lower() not in _NO_CATEGORY)
        _fill(values, "product_type", next(named, ""))
    # Google's category may also be a number from its list, which names nothing here.
    if (text := values.get(_GOOGLE_CATEGORY)) and not text.isdigit() and "title" in values:
        _fill(values, "product_type", text)


def _finish_photos(values: dict[str, str], worked: dict[str, str]) -> None:
    columns = sorted(name for name in worked if name.startswith("PHOTO"))
    if not columns:
        return
    further = [values.get("additional_image_link", ""), *(worked[name] for name in columns)]
    photos = photo_addresses({"additional_image_link": "\n".join(further)})
    if "PHOTOS" in columns:
        _fill(values, "image_link", photos[0] if photos else "")
    values["additional_image_link"] = ",".join(p for p in photos if p != values.get("image_link"))
