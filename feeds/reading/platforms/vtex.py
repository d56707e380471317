"""VTEX's sheet of products and SKUs. It has no prices or stock."""

from catalog.text import fold
from common.messages import Message
from feeds.reading.platforms.platform import Platform, own

_HEADINGS = {
    "id": "codigo referencia sku, sku reference code",
    "SPARE_ID": "sku id, id sku",
    "title": "nome produto, product name, nombre producto",
    "VARIANT": "nome sku, sku name, nombre sku",
    "gtin": "sku ean, ean sku",
    "mpn": "codigo fabricante, manufacturer code",
    "item_group_id": "id produto, product id, id producto",
    "description": "descricao produto, product description, descripcion producto, "
    "breve descricao produto, product short description",
    "active": "active sku, active product, sku ativo, "
    "sku is active, sku activo, produto ativo, product is active, "
    "producto activo, exibe no site, mostrar no site, show on site, mostrar en sitio",
    "DEPARTMENT": "nome departamento, departament name, department name, nombre departamento, "
    "department, departamento",
    "product_type": "nome categoria, category name, nombre categoria",
}
_SETTINGS = (
    r"ac?tivar|activate|(altura|largura|comprimento|peso|height|width|length|weight)$|unidade?med"
    r"|measurement|multiplicador|unitmult|valorfid|reward|data|fecha|.*date|codigoreferenciaprodu"
    r"|productreference|nomecomplemento|textolink|linktexto|captionlink|palavras|palabras|keywords"
    r"|titulosit|sitetitle|.*metatag|id(?!ioma|ade)|.*id$|mostrarsem|exibesem|showout|kit|.*cubic"
    r"|condi.*comercial|commercial|lojas|stores|acessorios|accessories|similar|sugest|suggest|.*junto"
    r"|showtogether|anexos|attach"
)
_TELLING = ("codigoreferenciasku", "skureferencecode", "nomesku", "nombresku")


def _recognises(keys: set[str]) -> bool:
    return any(key.startswith(_TELLING) for key in keys)


def _tidy(values: dict[str, str]) -> None:
    product, variant = values.get("title", ""), values.get("VARIANT", "")
    # A SKU's name may be the whole title, or only what sets it apart.
    if variant and fold(product) in fold(variant):
        values["title"] = variant
    elif variant:
        values["title"] = f"{product} - {variant}"
    steps = (values.get("DEPARTMENT"), values.get("product_type"))
    if path := " > ".join(dict.fromkeys(filter(None, steps))):
        values["product_type"] = path


PLATFORM = Platform(
    Message("VTEX export"),
    _recognises,
    own(_HEADINGS),
    _SETTINGS,
    {"VARIANT": "title", "DEPARTMENT": "product_type"},
    _tidy,
)
