"""Nuvemshop's product export, which is laid out as Shopify's is."""

from common.messages import Message
from feeds.reading.platforms import shopify
from feeds.reading.platforms.platform import own

_HEADINGS = own(
    {
        "HANDLE": "identificador url",
        "PUBLISHED": "exibir na loja",
        **{f"OPTION_{n}_NAME": f"nome da variacao {n}" for n in (1, 2, 3)},
        **{f"OPTION_{n}_VALUE": f"valor da variacao {n}" for n in (1, 2, 3)},
    },
)
_UNLIMITED = "-"


def _tidy(values: dict[str, str]) -> None:
    if values.get("stock") == _UNLIMITED:
        values["stock"] = "in_stock"


PLATFORM = shopify.PLATFORM._replace(
    format=Message("Nuvemshop export"),
    recognises=lambda keys: "identificadorurl" in keys,
    headings=_HEADINGS,
    settings="titulo.*seo|descricao.*seo",
    tidy=_tidy,
)
