"""An offer as the algorithms see it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

from matcher.core.word_rules import WordRules

Features = dict[str, NDArray[Any]]  # numbers or flags, one for each pair

NO_CATEGORY = -1
_COMPARABLE_COLUMNS = {
    "title",
    "description",
    "brand",
    "gtin",
    "mpn",
    "currency",
    "product_type",
    "product_kind",
    "condition",
}


@dataclass(frozen=True, slots=True)
class PlainOffer:
    seller: int
    title: str
    description: str = ""
    brand: str = ""
    gtin: str = ""
    mpn: str = ""
    price: float | None = None
    currency: str = ""
    category: int = NO_CATEGORY
    item_group: str = ""
    attributes: Mapping[str, str] = field(default_factory=dict)
    product_type: str = ""  # the category's path
    product_kind: str = ""
    condition: str = ""
    photo: int = 0  # none, or only a placeholder
    word_rules: WordRules = field(default_factory=WordRules)

    def value_of(self, name: str) -> str:
        """An attribute by the name that a policy uses for it, the fixed columns included."""
        return getattr(self, name) if name in _COMPARABLE_COLUMNS else self.attributes.get(name, "")
