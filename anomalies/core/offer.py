"""An offer as the algorithms see it."""

from dataclasses import dataclass

UNFILED = 0


@dataclass(frozen=True, slots=True)
class PlainOffer:
    id: int
    title: str
    category: int = UNFILED
    description: str = ""
    price: float | None = None
    currency: str = ""
    photo: int = 0
    brand: str = ""
