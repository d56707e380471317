from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict

from catalog import limits
from common.messages import Message, code_of, unpack
from common.wording import worded
from feeds.reading.fields import FIELDS


class Entry(TypedDict):
    row: int
    id: str | None
    reason: str
    # Names the problem for programs. It may be empty.
    code: str
    # The sheet, where several are read, and the seller's heading for the column at fault.
    sheet: NotRequired[str]
    column: NotRequired[str]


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
            "rejected": _in_order(self.rejected),
            "warnings": _in_order(self.warnings),
        }


def _in_order(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.get("sheet", ""), entry["row"]))


def entry_for(row: int, name: str | None, reason: str) -> Entry:
    # The id may be the very thing that is wrong, and the report must still be storable.
    shown = name[: limits.NAME_LENGTH].replace("\0", "\ufffd") if name else None
    return {"row": row, "id": shown, "reason": reason, "code": code_of(reason)}


def worded_reason(entry: Entry) -> str:
    """In the reader's language, and with the seller's own heading."""
    reason, columns = unpack(entry["reason"]), {}
    if name := column_of(reason):
        columns[name] = entry.get("column") or str(FIELDS.get(name, name))
    return worded(reason, columns)


def column_of(reason: str) -> str:
    return str(reason.values.get("column", "")) if isinstance(reason, Message) else ""
