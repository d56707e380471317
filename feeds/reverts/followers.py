"""How an engine takes part in a revert, in the revert's own transactions."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Protocol

from catalog.products.membership import Cause


class Follower(Protocol):
    def between_runs(self) -> AbstractContextManager[object]:
        """Held throughout, so that no run stores what it found in the reverted values."""

    def if_between_runs(self) -> AbstractContextManager[bool]:
        """The same without waiting. It gives whether it is held."""

    def note_restored(self, renamed: Mapping[int, Sequence[str]]) -> Collection[int]:
        """These offers have lost these titles and barcodes. Returns those that were replaced."""

    def restore_decisions(self, replaced_offers: Collection[int], since: datetime) -> None: ...

    def regroup(self, offer_ids: Collection[int], cause: Cause) -> None:
        """These offers are back in their products. What still holds must be applied again."""


_LOADERS: list[Callable[[], Follower]] = []


def register_follower(load: Callable[[], Follower]) -> None:
    """It is loaded for a revert, so that no other process pays for the engine's imports."""
    _LOADERS.append(load)


def followers() -> list[Follower]:
    return [load() for load in _LOADERS]
