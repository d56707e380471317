"""WooCommerce's product export, and the products of its REST API."""

import re
from functools import partial

from catalog.text import fold
from common.messages import Message
from feeds.reading.fields import add_attribute
from feeds.reading.lists import split_list
from feeds.reading.platforms.parents import GROUP, PARENT, with_parents
from feeds.reading.platforms.platform import Platform, own
from feeds.reading.platforms.products import unmarked

_ATTRIBUTES = range(1, 51)
_HEADINGS = {
    "id": "sku, ref",
    "SPARE_ID": "id",
    "ROLE": "type, tipo",
    "PARENT": "parent, ascendente, pai, produto pai, superior",
    "SUMMARY": "short description, descricao curta, descricao breve",
    **{
        f"NAME_{n}": f"attribute {n} name, nome do atributo {n}, atributo {n} nome"
        for n in _ATTRIBUTES
    },
    **{
        f"VALUE_{n}": f"attribute {n} values, attribute {n} value, valores do atributo {n}, "
        f"valor do atributo {n}, atributo {n} valores, atributo {n} valor"
        for n in _ATTRIBUTES
    },
}
_SETTINGS = (
    r"attribute[0-9]|atributo|meta(?!l)|download|isfeatured|visibility|tax(status|class)|lowstock"
    r"|backorders|soldindividually|allowcustomer|purchasenote|shippingclass|groupedproducts"
    r"|upsells|crosssells|externalurl|buttontext|position|emdestaque|visibilidade|statusdoimposto"
    r"|classede|quantidadebaixa|saopermitidas|vendidoindividual|permitiravalia|observacaodecompra"
    r"|notade|limitededownload|diasparaexpirar|grupodeprodutos|vendacruzada|urlexterna"
    r"|textodobotao|posicao"
)
_TELLING = {
    *("regularprice", "datesalepricestarts", "visibilityincatalog", "attribute1name", "parent"),
    *("instock", "published", "emestoque", "publicado", "visibilidadenocatalogo", "ascendente"),
    *("nomedoatributo1", "preconormal"),
}
_JSON_HEADINGS = {
    # Its `price` is the one in force when the file was made.
    "PRICE_NOW": "price",
    "sale_start": "date on sale from",
    "sale_end": "date on sale to",
    "PARENT": "parent id",
}
_JSON_SETTINGS = (
    r"|slug|permalink|date|featured|catalogvisibility|pricehtml|onsale|purchasable|totalsales|virtual"
    r"|managestock|backordered|shipping|reviews|averagerating|ratingcount|related|upsell|crosssell"
    r"|defaultattributes|variations|menuorder|hasoptions|postpassword|links|yoast|jetpack"
)
_ROLES = {"variable": PARENT, "variavel": PARENT, "grouped": GROUP, "agrupado": GROUP}
_LINE_BREAK = re.compile(r"(?<!\\)\\n")


def _recognises(keys: set[str]) -> bool:
    if "title" in keys or not keys & {"id", "sku", "ref"} or not keys & _TELLING:
        return False
    return bool(keys & {"type", "tipo"}) or {"id", "sku"} <= keys or "parent" in keys


def _tidy(values: dict[str, str]) -> None:
    kinds = split_list(fold(values.get("ROLE", "")))
    values["ROLE"] = next(filter(None, map(_ROLES.get, kinds)), "")
    for name in values.keys() & {"id", "PARENT"}:
        values[name] = unmarked(values[name])
    if "SPARE_ID" in values:
        values["SPARE_ID"] = values["SPARE_ID"].removesuffix(".0")
    if "SUMMARY" in values or "description" in values:
        description = values.get("description") or values.get("SUMMARY", "")
        values["description"] = _LINE_BREAK.sub("\n", description).replace("\\\\n", "\\n")
    if "tags" in values:
        values["tags"] = "|".join(split_list(values["tags"]))
    if values.get("brand"):
        values["brand"] = next(iter(split_list(values["brand"])), "")
    options = []
    for column, name in list(values.items()):
        if name and column.startswith("NAME_"):
            texts = split_list(values.get(column.replace("NAME", "VALUE"), ""))
            # A parent's list of values is the choice that it offers; a single value holds for all.
            if len(texts) == 1 or (texts and not values["ROLE"]):
                options.append(", ".join(texts))
                add_attribute(values, name, options[-1])
    values.setdefault("OPTIONS", "\n".join(options))


def _tidy_json(values: dict[str, str]) -> None:
    _tidy(values)
    # The list of products leaves variations out. A product is then an offer itself.
    values["ROLE"] = values["ROLE"].replace(PARENT, "")
    values["PARENT"] = "" if (parent := values.get("PARENT", "0")) in ("", "0") else f"id:{parent}"
    if values.get("PRICE_NOW") and not values.get("price"):
        values["price"] = values["PRICE_NOW"]


PLATFORM = Platform(
    Message("WooCommerce export"),
    _recognises,
    own(_HEADINGS),
    _SETTINGS,
    {"SUMMARY": "description", "PRICE_NOW": "price"},
    _tidy,
    partial(with_parents, joiner=", "),
)
JSON = PLATFORM._replace(
    format="WooCommerce JSON",
    recognises=lambda keys: (
        {"id", "regularprice"} <= keys
        and not keys.isdisjoint(("stockstatus", "dateonsalefrom", "permalink"))
    ),
    headings=own(_HEADINGS | _JSON_HEADINGS),
    settings=_SETTINGS + _JSON_SETTINGS,
    tidy=_tidy_json,
)
