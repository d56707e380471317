"""Nuvemshop's product export, which is laid out as Shopify's is."""

from collections.abc import Iterator

from feeds.reading.fields import vocabulary
from feeds.reading.platforms import shopify
from feeds.reading.platforms.product_rows import Products
from feeds.tables import Row

_HEADINGS = vocabulary(
    {
        "HANDLE": "identificador url",
        "PUBLISHED": "exibir na loja",
        **{f"OPTION_{n}_NAME": f"nome da variacao {n}" for n in (1, 2, 3)},
        **{f"OPTION_{n}_VALUE": f"valor da variacao {n}" for n in (1, 2, 3)},
    },
    first_rank=-100,
)
_UNLIMITED = "-"


def _offers(rows: Iterator[Row], products: Products) -> Iterator[Row]:
    for row in shopify.PLATFORM.offers(rows, products):
        if row.values.get("stock") == _UNLIMITED:
            row.values["stock"] = "in_stock"
        yield row


PLATFORM = shopify.PLATFORM._replace(
    format="Nuvemshop export",
    recognises=lambda keys: "identificadorurl" in keys,
    claim=_HEADINGS.get,
    offers=_offers,
)
