"""How an engine takes part in a revert, in the revert's own transactions."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from importlib import import_module
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from catalog.products.membership import Cause

_MODULES: list[str] = []


class Follower(Protocol):
    def between_runs(self) -> AbstractContextManager[object]:
        """Held throughout, so that no run stores what it found in the reverted values."""

    def note_restored(self, renamed: Mapping[int, Sequence[str]]) -> Collection[int]:
        """These offers have lost these titles and barcodes. Returns those that were replaced."""

    def restore_decisions(self, replaced_offers: Collection[int], since: datetime) -> None: ...

    def regroup(self, offer_ids: Collection[int], cause: "Cause") -> None:
        """These offers are back in their products. What still holds must be applied again."""


def register_follower(module: str) -> None:
    if module not in _MODULES:
        _MODULES.append(module)


def followers() -> list[Follower]:
    return [cast("Follower", import_module(module)) for module in _MODULES]
