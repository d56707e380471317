"""What a column can hold, and the headings that sellers give it."""

import re
from functools import lru_cache

from django.utils.translation import gettext_lazy

from catalog import limits
from catalog.text import column_name, fold, repaired

IGNORE = "ignore"
ATTRIBUTE = "attribute"

FIELDS = {
    "id": gettext_lazy("Id (SKU)"),
    "title": gettext_lazy("Title"),
    "description": gettext_lazy("Description"),
    "price": gettext_lazy("Price"),
    "currency": gettext_lazy("Currency"),
    "sale_price": gettext_lazy("Sale price"),
    "sale_price_effective_date": gettext_lazy("Sale period"),
    "sale_start": gettext_lazy("Sale start"),
    "sale_end": gettext_lazy("Sale end"),
    "availability": gettext_lazy("Availability"),
    "stock": gettext_lazy("Number in stock"),
    "active": gettext_lazy("Active or not"),
    "backorders": gettext_lazy("Sold without stock"),
    "expiration_date": gettext_lazy("Listed until"),
    "gtin": gettext_lazy("Barcode"),
    "brand": gettext_lazy("Brand"),
    "mpn": gettext_lazy("Part number"),
    "product_type": gettext_lazy("Category"),
    "product_kind": gettext_lazy("Kind of product"),
    "condition": gettext_lazy("Condition"),
    "image_link": gettext_lazy("Main photo"),
    "additional_image_link": gettext_lazy("Further photos"),
    "shipping_price": gettext_lazy("Shipping price"),
    "delivery_days": gettext_lazy("Days to deliver"),
    "item_group_id": gettext_lazy("Group of variants"),
    "for_product": gettext_lazy("Product that it is for"),
    "tags": gettext_lazy("Tags"),
    "seller": gettext_lazy("Seller"),
}

# Names in capitals stand for columns that are worked into a field. No heading gives such a name.
WORKED_INTO = {
    "CATEGORIES": "product_type",
    "PHOTOS": "image_link",
    "SHIPPING": "shipping_price",
    "HANDLING": "delivery_days",
    "PAUSE": "active",
    "STOPPED": "active",
    "SOLD_OUT": "availability",
    "NET_PRICE": "price",
    "STRUCTURED_TITLE": "title",
    "STRUCTURED_DESCRIPTION": "description",
    "PARENT": "item_group_id",
    "CHILDREN": "item_group_id",
    "ROLE": "item_group_id",
    "SPARE_ID": "id",
}
# Of these, every column counts. A further one has its place after the name, as in PHOTO_007.
GATHERED = {"additional_image_link": "PHOTO", "active": "ACTIVE", "SHIPPING": "SHIPPING"}

# Of two headings that want one name, the earlier here gets it. A field's own name comes first.
_HEADINGS = {
    "id": "sku, offer id, seller sku, variant sku, item sku, product sku, codigo sku, "
    "sku do produto, product id, item id, product code, item code, item number, item no, "
    "article number, stock code, codigo, cod, codigo do produto, codigo produto, cod produto, "
    "id do produto, id produto, codigo interno, code, referencia, reference, "
    "ref, ref id, sku id, handle",
    "title": "product title, product name, item title, item name, titulo, titulo do produto, "
    "nome do produto, nome produto, name, nome, product, produto, designacao",
    "description": "product description, long description, descricao, descricao do produto, "
    "descricao completa, descricao longa, descricao complementar, body html, short description, "
    "descricao curta, item description",
    "price": "regular price, variant price, selling price, price tax included, price tax incl, "
    "price incl tax, price incl vat, price inc vat, price including tax, preco com imposto, "
    "retail price, preco, preco de venda, "
    "preco venda, preco com iva, preco normal, preco regular, valor de venda, valor, pvp, "
    "unit price, preco unitario, valor unitario, preco de, preco cheio, "
    "base price, list price, "
    "preco de tabela",
    "NET_PRICE": "price tax excluded, price tax excl, price excl tax, price excl vat, "
    "price ex vat, price excluding tax, preco sem iva, preco sem imposto",
    "currency": "currency code, price currency, moeda",
    "sale_price": "special price, promo price, promotional price, discount price, "
    "discounted price, preco promocional, preco de promocao, preco promocao, preco de oferta, "
    "preco com desconto, valor promocional, preco por",
    "sale_price_effective_date": "sale period, periodo da promocao, "
    "data de vigencia do preco promocional",
    "sale_start": "date sale price starts, sale start date, sale starts, sale price start date, "
    "special price from date, inicio da promocao, inicio promocao, data de inicio da promocao, "
    "data de preco promocional comeca em, data de inicio do preco promocional",
    "sale_end": "date sale price ends, sale end date, sale ends, sale price end date, "
    "special price to date, fim da promocao, fim promocao, data de fim da promocao, "
    "data de preco promocional termina em, data de fim do preco promocional",
    "availability": "stock status, in stock, is in stock, available, disponibilidade, "
    "disponivel, em estoque, "
    "em stock",
    "active": "is active, enabled, is enabled, published, is published, visible, "
    "is visible, visibility, status, product status, listing status, show in store, ativo, ativa, "
    "activo, produto ativo, habilitado, publicado, publicada, visivel, visibilidade, situacao, "
    "situacao do produto, status do produto, exibir na loja, mostrar na loja, exibir no site",
    "PAUSE": "pause",
    "STOPPED": "discontinued, inactive, disabled, descontinuado, fora de linha, inativo",
    "SOLD_OUT": "sold out, out of stock, unavailable, esgotado, sem estoque, indisponivel",
    "backorders": "backorders allowed, allow backorders, sob encomenda, vender sem estoque",
    "expiration_date": "listed until, anunciado ate",
    "STRUCTURED_TITLE": "structured title",
    "STRUCTURED_DESCRIPTION": "structured description",
    "HANDLING": "max handling time",
    "stock": "stock quantity, stock qty, quantity in stock, inventory, inventory quantity, "
    "variant inventory qty, estoque, quantidade em estoque, qtd estoque, estoque atual, "
    "available quantity, quantity, qty, quantidade, qtd, qtde",
    "gtin": "gtins, gtin 13, gtin 14, gtin 12, gtin ean, ean gtin, ean, ean 13, ean code, "
    "codigo ean, ean upc, upc ean, upc, upc code, barcode, barcodes, variant barcode, "
    "global unique id, variant barcodes, codigo de barras, codigo barras, cod barras, cod de "
    "barras, "
    "gtin upc ean or isbn, gtin upc ean ou isbn, gtin upc ean isbn, isbn 13, isbn, isbn 10",
    "brand": "brand name, brands, marca, marcas, manufacturer, fabricante",
    "mpn": "manufacturer part number, part number, codigo do fabricante, referencia do fabricante",
    "product_type": "product types, category, product category, category path, categoria, "
    "categoria do produto, tipo de produto, tipo do produto, department, departamento",
    "CATEGORIES": "categories, categorias",
    "condition": "item condition, condicao, condicao do produto, estado do produto",
    "image_link": "image url, main image, main image url, base image, image, image src, product "
    "image url, "
    "photo, photo url, picture, link da imagem, url da imagem, imagem principal, imagem, foto, "
    "url da foto, url imagem, url imagem externa, foto principal",
    "PHOTOS": "images, image urls, photos, pictures, imagens, fotos, url imagens externas",
    "additional_image_link": "additional image links, additional images, imagens adicionais, "
    "link de imagem adicional, other image url",
    "shipping_price": "shipping cost, shipping fee, delivery cost, valor do frete, preco do frete",
    "SHIPPING": "shipping, frete, portes",
    "delivery_days": "delivery time, prazo de entrega, dias para entrega",
    "item_group_id": "group id, parent sku, parent id, codigo pai, sku pai, id do grupo de itens",
    "for_product": "catalog product id, para o produto, id do produto no catalogo",
    "tags": "etiquetas",
    # What a seller pays is not for shoppers, and a former price says nothing of the product.
    IGNORE: "cost price, unit cost, cost per item, cost of goods sold, preco de custo, "
    "compare at price, variant compare at price",
}
_NOT_A_LETTER = re.compile(r"[\W_]+")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[0-9_]")
_COST = re.compile(
    r"\b(?:costs?|custos?|costes?|costos?|cogs?|cmv|margins?|marge(?:m|ns)|markup|profit|lucro"
    r"|wholesale|atacado|einkauf\w*|ek|cto|c m v|landed|dealer|compras?|aquisicao)\b"
    r"|(?=.*\b(?:price|preco|precio|prix|prc|pr|valor|vlr?)\b)"
    r"(?=.*\b(?:purchas\w+|buy(?:ing)?|paid|pago|supplier|trade|forn\w*|achat|min\w*|floor)\b)"
)
# As in "g:price" and Amazon's "color[language_tag=en_US]#1.value".
_DECORATION = re.compile(r"^[gc]:|\[\w+=(?!B2B)[^\]]*\]|#1(?=\.)|\.value$", re.IGNORECASE)
_CARRIAGE = re.compile(r"\b(?:shipping|delivery|freight|postage|frete|envio|entrega|portes)\b")

# For a heading's key, the name that it wants and its precedence, the lowest first.
Vocabulary = dict[str, tuple[str, int]]


def field_labels() -> dict[str, str]:
    return {name: str(label) for name, label in FIELDS.items()}


def plain_heading(heading: str) -> str:
    return _DECORATION.sub("", repaired(heading.strip()))


def heading_words(heading: str) -> str:
    """As in `vlr venda`, for `Vlr. Venda` and `vlrVenda2`."""
    return _NOT_A_LETTER.sub(" ", fold(_WORD_BREAK.sub(" ", heading))).strip()


def heading_key(heading: str) -> str:
    """A heading without case, accents, spacing or punctuation."""
    return _NOT_A_LETTER.sub("", fold(heading)) or heading.strip()


def vocabulary(headings: dict[str, str], *, first_rank: int) -> Vocabulary:
    return {
        heading_key(heading): (name, rank)
        for name, listed in headings.items()
        for rank, heading in enumerate(listed.split(","), first_rank)
    }


COMMON = vocabulary(_HEADINGS, first_rank=1) | {heading_key(name): (name, 0) for name in FIELDS}


@lru_cache(maxsize=1024)
def names_a_cost(heading: str) -> bool:
    """Whether it tells what the seller pays or earns, which is not for shoppers."""
    words = heading_words(heading[: limits.NAME_LENGTH])
    return bool(_COST.search(words)) and not _CARRIAGE.search(words)


def attribute_name(heading: str) -> str:
    name = column_name(heading)
    return f"other_{name}" if name in FIELDS else name


def add_attribute(values: dict[str, str], name: str, text: str) -> None:
    """Add an attribute that a row names itself. Shops keep brands and barcodes that way too."""
    field = COMMON.get(heading_key(name), ("", 0))[0]
    if field in ("brand", "gtin", "mpn", "condition") and not values.get(field):
        values[field] = text
    elif not names_a_cost(name) and (name := attribute_name(name)):
        values.setdefault(name, text)
