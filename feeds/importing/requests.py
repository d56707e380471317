"""What a request asks of a seller's offers, and where it stands among the others."""

from collections.abc import Container
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple


class Mode(StrEnum):
    MERGE = "merge"  # a row is the whole offer
    UPDATE = "update"  # a row changes only the columns that it fills
    PRICES = "prices"  # as UPDATE, but only the terms of sale
    REPLACE = "replace"  # as MERGE, and offers without a row are withdrawn

    @property
    def required(self) -> tuple[str, ...]:
        return ("id",) if self.is_partial else ("id", "title")

    @property
    def is_partial(self) -> bool:
        return self in (Mode.UPDATE, Mode.PRICES)


class EverySeller:
    def __contains__(self, name: object) -> bool:
        return True


class Turn(NamedTuple):
    """A request leaves alone what one that arrived after it has set."""

    arrival: datetime
    # The sellers with an earlier request that may yet be applied. Even their unchanged offers must
    # remember this one.
    overtakes: Container[str] = frozenset()
