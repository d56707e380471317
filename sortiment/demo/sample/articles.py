"""What the sample's sellers have to sell, before any of them describes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from biip.checksums import gs1_standard_check_digit


class Words(NamedTuple):
    """One thing, said in both of the marketplace's languages."""

    en: str
    pt: str

    @classmethod
    def of(cls, text: str) -> "Words":
        """From "Black/Preto", or from text that is the same in both."""
        english, _, portuguese = text.partition("/")
        return cls(english, portuguese or english)

    def said_in(self, language: str) -> str:
        return self.pt if language == "pt" else self.en


def word_list(text: str) -> tuple[Words, ...]:
    return tuple(Words.of(part.strip()) for part in text.split("|"))


@dataclass(frozen=True)
class Article:
    """One true product."""

    category: str
    kind: Words
    name: str
    price: float
    gtin: str
    # Articles of one family are near-duplicates: capacities, volumes, a thing and its cover.
    family: str
    brand: str = ""
    model_code: str = ""
    # What tells this article from the rest of its family, by attribute name.
    variant: Mapping[str, Words] = field(default_factory=dict)
    features: tuple[Words, ...] = ()
    attributes: Mapping[str, str] = field(default_factory=dict)
    # An accessory's title also names what it fits.
    fits: str = ""
    language: str | None = None

    @property
    def is_book(self) -> bool:
        return self.category.startswith("Books")


def barcode(prefix: str, random: Random) -> str:
    body = prefix + "".join(random.choices("0123456789", k=12 - len(prefix)))
    return body + str(gs1_standard_check_digit(body))


def invented_name(random: Random) -> str:
    starts = "Al Bel Cor Dra El Fen Gal Hal Is Jor Kel Lum Mar Nor Os Pel Quen Ros Tal Ul Ver Wen"
    middles = "a e i o an en il or ud"
    ends = "brin dor fel gast lim mund quist rel strom thorn vane wick"
    return "".join(random.choice(part.split()) for part in (starts, middles, ends))
