"""An offer as the algorithms see it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]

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


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def under(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}/"
    return {name.removeprefix(start): arrays[name] for name in arrays if name.startswith(start)}


def places(ordered: Ints, wanted: Ints) -> Ints:
    """Where each wanted number stands in a sorted array, or -1."""
    return np.where(np.isin(wanted, ordered), np.searchsorted(ordered, wanted), -1)
