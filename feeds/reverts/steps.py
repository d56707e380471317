"""What a revert does to one offer."""

from enum import StrEnum
from typing import Any, NamedTuple


class Fate(StrEnum):
    RESTORED = "restored"
    PARTLY = "partly"  # but for what was changed since
    REMOVED = "removed"
    RELISTED = "relisted"
    REGROUPED = "regrouped"
    KEPT = "kept"  # as something later left it


class Step(NamedTuple):
    offer: int
    fate: Fate
    # Whether it bears on which product the offer belongs in.
    regroups: bool = False
    # What the chunk's `revert` needs.
    detail: Any = None
