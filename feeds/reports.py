from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, TypedDict

from catalog import limits


class Entry(TypedDict):
    row: int
    id: str | None
    reason: str


@dataclass
class Report:
    """What became of the rows of one file."""

    created: int = 0
    updated: int = 0
    unchanged: int = 0
    rejected: list[Entry] = field(default_factory=list)
    warnings: list[Entry] = field(default_factory=list)

    def reject(self, row: int, id: str | None, reason: str) -> None:
        self.rejected.append(entry_for(row, id, reason))

    def warn(self, row: int, id: str | None, reason: str) -> None:
        self.warnings.append(entry_for(row, id, reason))

    def as_dict(self) -> dict[str, Any]:
        return {
            "created": self.created,
            "updated": self.updated,
            "unchanged": self.unchanged,
            "rejected": sorted(self.rejected, key=itemgetter("row")),
            "warnings": sorted(self.warnings, key=itemgetter("row")),
        }


def entry_for(row: int, name: str | None, reason: str) -> Entry:
    # The id may be the very thing that is wrong, and the report must still be storable.
    shown = name[: limits.NAME_LENGTH].replace("\0", "\ufffd") if name else None
    return {"row": row, "id": shown, "reason": reason.replace("\0", "\ufffd")}
