"""ONIX 3, the book trade's format. The numbers are those of its code lists."""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import TextIO

from babel.numbers import get_territory_currencies
from django.conf import settings
from django.utils import timezone

from common.errors import Refused
from common.messages import Message
from feeds.reading.formats.markup import ItemReader, Node
from feeds.reading.objects import Item
from feeds.tables import Row
from feeds.values.numbers import TypedNumber

ROOT = "onixmessage"
# A message may use short tags. Those of composites are the long ones in lower case.
_SHORT = {
    **{"a001": "recordreference", "a002": "notificationtype", "b221": "productidtype"},
    **{"b244": "idvalue", "b012": "productform", "b202": "titletype", "x409": "titleelementlevel"},
    **{
        "b203": "titletext",
        "b030": "titleprefix",
        "b031": "titlewithoutprefix",
        "b029": "subtitle",
    },
    **{"b035": "contributorrole", "b036": "personname", "b037": "personnameinverted"},
    **{
        "b039": "namesbeforekey",
        "b040": "keynames",
        "b047": "corporatename",
        "b057": "editionnumber",
    },
    **{"b253": "languagerole", "b252": "languagecode", "b218": "extenttype", "b219": "extentvalue"},
    **{"b067": "subjectschemeidentifier", "b070": "subjectheadingtext", "x425": "mainsubject"},
    **{"x426": "texttype", "d104": "text", "x436": "resourcecontenttype", "x435": "resourcelink"},
    **{
        "b081": "publishername",
        "x448": "publishingdaterole",
        "b306": "date",
        "x476": "pricedaterole",
    },
    **{"j396": "productavailability", "x462": "pricetype", "j261": "pricequalifier"},
    **{"j151": "priceamount", "j152": "currencycode", "m186": "defaultcurrencycode"},
    "x310": "defaultpricetype",
}
_BARCODES = ("15", "03", "14", "04", "02")
# What a shopper pays, with tax before without. The other types are what the trade pays.
_RETAIL = ("02", "04", "42", "22", "24", "01", "03", "41", "21", "23", "")
_FOR_ANYONE = ("", "00", "05")
_CAN_BE_ORDERED = ("20", "21", "22", "23")
_BINDINGS = {"BB": "hardback", "BC": "paperback", "BE": "spiral", "BH": "board book"}
_MEDIA = {"E": "e-book", "D": "e-book", "A": "audiobook"}
_DELETED, _KEYWORDS, _FROM, _UNTIL = "05", "20", "14", "15"
_SEVERAL_CURRENCIES = Message(
    "It has prices in several currencies. The first is used.", "several_currencies"
)


def onix_items(text: TextIO) -> Iterator[Item]:
    header, number = Node("", "header", {}), 0
    for node in ItemReader({"header", "product"}).read(text):
        if node.name.lower() == "header":
            header = node
            continue
        if _all(node, "title"):
            raise Refused(Message("This is ONIX 2, and only ONIX 3 is read.", "onix_too_old"))
        number += 1
        price, doubt = _price(node, header)
        yield Item(number, _book(node) | price, row=Row(number, {}).doubting(doubt))


def _book(product: Node) -> dict[str, str]:
    titles = _coded(_all(product, "descriptivedetail/titledetail"), "titletype", ("01", ""))
    elements = [element for title in titles for element in _all(title, "titleelement")]
    title = next(iter(_coded(elements, "titleelementlevel", ("01",)) or elements), product)
    barcodes = _coded(_all(product, "productidentifier"), "productidtype", _BARCODES)
    authors = _coded(_all(product, "descriptivedetail/contributor"), "contributorrole", ("A01",))
    texts = _coded(_all(product, "collateraldetail/textcontent"), "texttype", ("03", "02"))
    covers = _coded(
        _all(product, "collateraldetail/supportingresource"), "resourcecontenttype", ("01",)
    )
    extents = _coded(
        _all(product, "descriptivedetail/extent"), "extenttype", ("00", "11", "07", "08")
    )
    languages = _coded(_all(product, "descriptivedetail/language"), "languagerole", ("01",))
    dates = _coded(_all(product, "publishingdetail/publishingdate"), "publishingdaterole", ("01",))
    subjects = [
        subject
        for subject in _all(product, "descriptivedetail/subject")
        if _text([subject], "subjectschemeidentifier") != _KEYWORDS
    ]
    subjects.sort(key=lambda subject: not _all(subject, "mainsubject"))
    form, day = _text([product], "descriptivedetail/productform"), _text(dates, "date")
    states = [
        node.text().strip()
        for node in _all(product, "productsupply/supplydetail/productavailability")
    ]
    is_sold_out = states and set(states).isdisjoint(_CAN_BE_ORDERED)
    return {
        "id": _text([product], "recordreference"),
        "title": _text([title], "titletext") or _joined(title, "titleprefix", "titlewithoutprefix"),
        "subtitle": _text([title], "subtitle"),
        "gtin": _text(barcodes, "idvalue"),
        "description": _text(texts, "text"),
        "image_link": _text(covers, "resourceversion/resourcelink"),
        "product_type": _text(subjects, "subjectheadingtext").replace(" / ", " > "),
        "availability": "out_of_stock" if is_sold_out else "in_stock",
        "active": "deleted" if _text([product], "notificationtype") == _DELETED else "",
        "author": ", ".join(filter(None, map(_person, authors))),
        "publisher": _text([product], "publishingdetail/publisher/publishername"),
        "binding": _BINDINGS.get(form) or _MEDIA.get(form[:1], ""),
        "edition": _text([product], "descriptivedetail/editionnumber"),
        "pages": _text(extents, "extentvalue"),
        "language": _text(languages, "languagecode"),
        "publication_date": "-".join(filter(None, (day[:4], day[4:6], day[6:8]))),
    }


def _price(product: Node, header: Node) -> tuple[dict[str, str], str | None]:
    usual_type, usual_currency = (
        _text([header], f"default{n}") for n in ("pricetype", "currencycode")
    )
    found = []
    for price in _all(product, "productsupply/supplydetail/price"):
        kind, amount = _text([price], "pricetype") or usual_type, _text([price], "priceamount")
        if (
            amount
            and kind in _RETAIL
            and _text([price], "pricequalifier") in _FOR_ANYONE
            and _is_in_force(price)
        ):
            found.append(
                (_RETAIL.index(kind), amount, _text([price], "currencycode") or usual_currency)
            )
    wanted = get_territory_currencies(settings.COUNTRY) if settings.COUNTRY else [usual_currency]
    found = [price for price in found if price[2] in wanted] or found
    if not found:
        return {"price": ""}, None
    _, amount, currency = min((each for each in found if each[2] == found[0][2]), key=itemgetter(0))
    is_unsure = any(price[2] != currency for price in found)
    return {
        "price": TypedNumber(amount),
        "currency": currency,
    }, _SEVERAL_CURRENCIES if is_unsure else None


def _is_in_force(price: Node) -> bool:
    today, dates = f"{timezone.localdate():%Y%m%d}", _all(price, "pricedate")
    first, last = (
        _text(_coded(dates, "pricedaterole", (role,)), "date")[:8] for role in (_FROM, _UNTIL)
    )
    return first <= today <= (last or today)


def _person(contributor: Node) -> str:
    return (
        _text([contributor], "personname")
        or _joined(contributor, "namesbeforekey", "keynames")
        or _text([contributor], "corporatename")
        or _text([contributor], "personnameinverted")
    )


def _all(node: Node, path: str) -> list[Node]:
    nodes = [node]
    for step in path.split("/"):
        nodes = [c for n in nodes for c in n.children if _SHORT.get(c.name, c.name).lower() == step]
    return nodes


def _coded(nodes: Sequence[Node], path: str, codes: Sequence[str]) -> list[Node]:
    """Those with one of these codes, in the order of the codes."""
    return [node for code in codes for node in nodes if _text([node], path) == code]


def _text(nodes: Sequence[Node], path: str) -> str:
    return next((found.text().strip() for node in nodes for found in _all(node, path)), "")


def _joined(node: Node, *paths: str) -> str:
    return " ".join(filter(None, (_text([node], path) for path in paths)))
