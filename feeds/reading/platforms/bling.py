"""The product exports of Bling and Tiny, two Brazilian back offices with like layouts."""

import re

from common.messages import Message
from feeds.reading.fields import add_attribute
from feeds.reading.platforms.parents import PARENT, with_parents
from feeds.reading.platforms.platform import Platform, any_of, own
from feeds.reading.platforms.products import Arranged, Products, Rows
from feeds.tables import Row

_HEADINGS = {
    "id": "codigo, codigo sku",
    "SPARE_ID": "id",
    "title": "descricao",
    "description": "descricao complementar, descricao curta",
    "PARENT": "codigo pai, codigo do pai",
    "product_type": "categoria do produto, categoria",
}
_SETTINGS = (
    r"unidade|ncm|classificacao|origem|valor|observac|cod.*fornecedor|fornecedor|localizacao|estoquem"
    r"|gtinean(da|trib)|.*embalagem|datavalidade|descricao(doprodutono|seo)|itensp|produtovariacao"
    r"|tipo(producao|doitem)|classede|codigo(na|da|de|integ)|grupode|tributos|cest|volumes|crossdocking"
    r"|link|mesesgarantia|clonar|fretegratis|numerofci|video|departamento|informacoesadicionais"
    r"|tituloseo|palavraschave|slug|diaspara|controlar|permitir|extipi|pesobruto"
)
_BETWEEN_OPTIONS = re.compile(r";|\|\|?")
_WITH_VARIANTS = "V"


def _tidy(values: dict[str, str]) -> None:
    values["ROLE"] = PARENT if values.get("ROLE", "").upper() == _WITH_VARIANTS else ""
    if "product_type" in values:
        values["product_type"] = re.sub(" *-?>+ *", " > ", values["product_type"])
    _read_options(values, values.get("OPTIONS", ""))


def _read_options(values: dict[str, str], text: str) -> None:
    """As in `Cor:Azul;Tamanho:P`."""
    pairs = [part.partition(":")[::2] for part in _BETWEEN_OPTIONS.split(text) if ":" in part]
    values["OPTIONS"] = "\n".join(value.strip() for _, value in pairs)
    for name, value in pairs:
        add_attribute(values, name, value.strip())


def _arrange_bling(rows: Rows, products: Products) -> Arranged:
    """A variant's name is its options, perhaps after its parent's name."""

    def with_options(row: Row) -> Row:
        values = row.values
        parent = products.get(values["PARENT"]) if values.get("PARENT") else None
        if parent and ":" in (
            text := values.get("title", "").removeprefix(parent.get("title", ""))
        ):
            values["title"] = ""
            _read_options(values, text.lstrip(" -"))
        return row

    return with_parents(lambda: map(with_options, rows()), products)


BLING = Platform(
    Message("Bling export"),
    any_of("produtovariacao gtineandaembalagem clonardadosdopai"),
    own(_HEADINGS),
    _SETTINGS,
    tidy=_tidy,
    arrange=_arrange_bling,
)
TINY = Platform(
    Message("Tiny export"),
    lambda keys: "gtineantributavel" in keys or {"codigodopai", "descricao"} <= keys,
    own(_HEADINGS | {"OPTIONS": "variacoes", "ROLE": "tipo do produto"}),
    _SETTINGS,
    tidy=_tidy,
)
