"""WooCommerce's product export: variations point at a parent, which is itself no offer."""

import html
import re
from collections.abc import Iterator

from catalog.text import fold, quoted
from feeds.reading.fields import IGNORE, add_attribute, vocabulary
from feeds.reading.lists import split_list
from feeds.reading.platforms.product_rows import Platform, Products, unmarked
from feeds.tables import Row
from feeds.values.terms import is_inactive

_HEADINGS = vocabulary(
    {
        "id": "sku, ref",
        "POST_ID": "id",
        "TYPE": "type, tipo",
        "PUBLISHED": "published, publicado",
        "PARENT": "parent, ascendente, pai, produto pai, superior",
        "SUMMARY": "short description, descricao curta, descricao breve",
    },
    first_rank=-100,
)
_ATTRIBUTE_NAME = re.compile(r"attribute([0-9]+)name|nomedoatributo([0-9]+)|atributo([0-9]+)nome")
_ATTRIBUTE_VALUE = re.compile(
    r"attribute([0-9]+)values?|valor(?:es)?doatributo([0-9]+)|atributo([0-9]+)valor(?:es)?"
)
_SHOP_SETTINGS = re.compile(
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
_PARENTS = {"variable", "grouped", "variavel", "agrupado"}
_INHERITED = (
    *("description", "SUMMARY", "brand", "product_type", "CATEGORIES", "tags", "PHOTOS"),
    "image_link",
)
_ENTITY = re.compile(r"&#?\w{1,8};")
_LINE_BREAK = re.compile(r"(?<!\\)\\n")


def _recognises(keys: set[str]) -> bool:
    if "title" in keys or not keys & {"id", "sku", "ref"} or not keys & _TELLING:
        return False
    return bool(keys & {"type", "tipo"}) or {"id", "sku"} <= keys or "parent" in keys


def _claim(key: str) -> tuple[str, int] | None:
    for part, pattern in (("NAME", _ATTRIBUTE_NAME), ("VALUE", _ATTRIBUTE_VALUE)):
        if found := pattern.fullmatch(key):
            return f"ATTRIBUTE_{part}_{found[found.lastindex or 0]}", 0
    return _HEADINGS.get(key) or ((IGNORE, 0) if _SHOP_SETTINGS.match(key) else None)


def _is_parent(values: dict[str, str]) -> bool:
    return not _PARENTS.isdisjoint(split_list(fold(values.get("TYPE", ""))))


def _id(values: dict[str, str]) -> str:
    return unmarked(values.get("id", "")) or _post_id(values)


def _post_id(values: dict[str, str]) -> str:
    return values.get("POST_ID", "").removesuffix(".0")


def _survey(rows: Iterator[Row], products: Products) -> None:
    for row in rows:
        if _is_parent(row.values):
            facts = {name: text for name, text in row.values.items() if text}
            products.put(_id(facts), facts)
            if "POST_ID" in facts:
                products.put(f"id:{_post_id(facts)}", facts)


def _offers(rows: Iterator[Row], products: Products) -> Iterator[Row]:
    for row in rows:
        if _is_parent(row.values) and not row.fault:
            continue
        named = unmarked(row.values.get("PARENT", ""))
        parent = (products.get(named) or products.get(f"id:{named}")) if named else None
        if named and not parent and "title" in row.values:
            row = row._replace(doubt=row.doubt or f"Its parent {quoted(named)} is not in the file.")
        yield row._replace(values=_offer(row.values, parent or {}))


def _offer(own: dict[str, str], parent: dict[str, str]) -> dict[str, str]:
    cells = own | {name: parent[name] for name in _INHERITED if name in parent and not own[name]}
    cells["id"] = _id(own)
    attributes = _attributes(own)
    if "PARENT" in cells:
        cells.setdefault("item_group_id", _id(parent) or cells["PARENT"].removeprefix("id:"))
    if "title" in parent and not cells["title"]:
        variation = ", ".join(attributes.values())
        cells["title"] = " - ".join(filter(None, (parent["title"], variation)))
    # WordPress keeps these as HTML.
    for name in ("title", "brand", "CATEGORIES", "tags"):
        if name in cells:
            cells[name] = _ENTITY.sub(lambda found: html.unescape(found[0]), cells[name])
    if "SUMMARY" in cells or "description" in cells:
        description = cells.get("description") or cells.get("SUMMARY", "")
        cells["description"] = _LINE_BREAK.sub("\n", description).replace("\\\\n", "\\n")
    if "tags" in cells:
        cells["tags"] = "|".join(split_list(cells["tags"]))
    if cells.get("brand"):
        cells["brand"] = next(iter(split_list(cells["brand"])), "")
    if is_inactive(cells.get("PUBLISHED", "")) or is_inactive(parent.get("PUBLISHED", "")):
        cells["availability"] = "out_of_stock"
    # A parent's list of values is the choice that it offers; a single value holds for all.
    for name, text in (_attributes(parent, single=True) | attributes).items():
        add_attribute(cells, name, text)
    return {name: text for name, text in cells.items() if not name.startswith(_OWN_NAMES)}


def _attributes(values: dict[str, str], *, single: bool = False) -> dict[str, str]:
    found = {}
    for column, name in values.items():
        if name and column.startswith("ATTRIBUTE_NAME_"):
            texts = split_list(values.get(column.replace("NAME", "VALUE"), ""))
            if len(texts) == 1 or (texts and not single):
                found[name] = ", ".join(texts)
    return found


_WORKED_INTO = {
    "POST_ID": "id",
    "TYPE": IGNORE,
    "PUBLISHED": "availability",
    "PARENT": "item_group_id",
    "SUMMARY": "description",
}
_OWN_NAMES = (*_WORKED_INTO, "ATTRIBUTE_")
PLATFORM = Platform("WooCommerce export", _recognises, _claim, _WORKED_INTO, _survey, _offers)
