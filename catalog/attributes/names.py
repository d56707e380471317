"""The one name of each attribute, and which of a seller's columns are no attributes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from catalog.attributes.units import Unit, unit_named
from catalog.text import fold

# What the variants of one model differ in.
AXES = ("colour", "size", "voltage", "capacity", "weight", "flavour")
EVERY_OTHER = "*"

_ALIASES = {
    "colour": "color colors colours cor cores color_name colour_name cor_principal nome_da_cor",
    "size": "tamanho tam numeracao size_name screen_size display_size tamanho_da_tela polegadas",
    "voltage": "voltagem tensao tensao_eletrica tensao_de_alimentacao volts",
    "capacity": "capacidade storage storage_capacity internal_storage armazenamento "
    "armazenamento_interno memoria_interna contents net_content conteudo conteudo_liquido",
    "weight": "peso net_weight item_weight product_weight peso_liquido peso_do_produto",
    "flavour": "flavor sabor",
    "power": "wattage potencia",
    "battery": "battery_capacity bateria capacidade_da_bateria",
    "memory": "ram ram_memory memoria_ram",
    "pack": "multipack pack_size units_per_pack unidades_por_embalagem",
    "material": "materials materiais",
    "model": "modelo model_name",
    "part_number": "",
    "warranty": "guarantee garantia",
    "gender": "sexo",
    "height": "altura",
    "width": "largura",
    "length": "comprimento",
    "depth": "profundidade",
    "dimensions": "dimensoes medidas",
    "author": "authors autor autora autores",
    "publisher": "editora",
    "pages": "page_count number_of_pages paginas numero_de_paginas",
    "binding": "encadernacao",
    "edition": "edicao",
    "volume": "",
    "language": "idioma",
    "year": "ano",
    "publication_date": "published_date data_de_publicacao",
}
USUAL_NAMES = {
    alias: name for name, listed in _ALIASES.items() for alias in (name, *listed.split())
}
# A column with one of these words is about the seller's business, and not for shoppers or rivals.
_BUSINESS = frozenset(
    [
        "id",
        "ids",
        "sku",
        "asin",
        "code",
        "codigo",
        "cod",
        "ref",
        "reference",
        "referencia",
        "handle",
        "slug",
        "url",
        "link",
        "links",
        "image",
        "imagem",
        "photo",
        "foto",
        "video",
        "stock",
        "estoque",
        "inventory",
        "qty",
        "quantity",
        "quantidade",
        "qtd",
        "qtde",
        "price",
        "preco",
        "valor",
        "vlr",
        "cost",
        "custo",
        "discount",
        "desconto",
        "promo",
        "promocao",
        "sale",
        "sales",
        "sold",
        "vendas",
        "commission",
        "comissao",
        "supplier",
        "fornecedor",
        "seller",
        "vendedor",
        "buyer",
        "comprador",
        "customer",
        "cliente",
        "internal",
        "interno",
        "interna",
        "private",
        "note",
        "notes",
        "nota",
        "notas",
        "obs",
        "observacao",
        "observacoes",
        "comment",
        "comments",
        "comentario",
        "comentarios",
        "label",
        "shipping",
        "frete",
        "envio",
        "delivery",
        "entrega",
        "tax",
        "imposto",
        "ncm",
        "cest",
        "cfop",
        "icms",
        "ipi",
        "seo",
        "meta",
        "google",
        "ads",
        "adwords",
        "custom",
        "warehouse",
        "deposito",
        "location",
        "localizacao",
        "bin",
        "email",
        "mail",
        "phone",
        "telefone",
        "whatsapp",
        "contact",
        "contato",
        "status",
        "created",
        "updated",
        "modified",
        "rating",
        "reviews",
        "category",
        "categoria",
        "tags",
        "other",
    ]
)
_WORD = re.compile(r"[^\W_]+")
# "Tamanho:P" and "size=S,color=Red", but not "10:30" or an address.
_PACKED = re.compile(r"(?:^|[,;|\n])\s*[{\"']*([^\W\d][^:=,;|\n\"']{0,40})[\"']?\s*[:=：](?!//)")


def plain_name(heading: str) -> str:
    return "_".join(_WORD.findall(fold(heading)))


def unpack(name: str, value: str) -> list[tuple[str, str]]:
    """A cell's names and values: its own, and those that are packed into it."""
    before, *packed = _PACKED.split(value)
    pairs = [(name, before), *zip(packed[::2], packed[1::2], strict=True)]
    return [(name, text) for name, value in pairs if (text := value.strip(" \"'{}"))]


@dataclass(frozen=True, eq=False)
class Schema:
    """What admins say of a category's attributes."""

    aliases: Mapping[str, str] = field(default_factory=dict)
    # Those that are published whatever they are called, each with its unit if one was chosen.
    listed: Mapping[str, Unit | None] = field(default_factory=dict)
    hidden: frozenset[str] = frozenset()

    def name_of(self, heading: str) -> tuple[str, Unit | None]:
        """The attribute's name, and the unit that ends a heading such as "Peso (kg)"."""
        return _name_of(heading, self)

    def knows(self, name: str) -> bool:
        return name in USUAL_NAMES or name in self.listed or name in self.aliases.values()

    def publishes(self, name: str) -> bool:
        if name in self.listed or name in self.hidden or EVERY_OTHER in self.hidden:
            return name in self.listed
        return self.knows(name) or _BUSINESS.isdisjoint(name.split("_"))


@lru_cache(maxsize=10_000)
def _name_of(heading: str, schema: Schema) -> tuple[str, Unit | None]:
    name, unit = plain_name(heading), None
    stem, _, ending = name.rpartition("_")
    if stem and (unit := unit_named(ending)) and name not in schema.aliases:
        # "Made in" ends in no unit.
        name, unit = (stem, unit) if schema.knows(stem) or stem in schema.aliases else (name, None)
    name = schema.aliases.get(name) or USUAL_NAMES.get(name, name)
    return schema.aliases.get(name, name), unit
