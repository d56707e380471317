import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, Self, TypedDict

from common.messages import code_of, pack, unpack
from feeds.importing.rows.differences import Differences
from feeds.reports import Entry, Report, column_of, entry_for

if TYPE_CHECKING:
    from feeds.importing.rows.offer_rows import CleanRow

LISTED_ROWS = 10_000
# docs/sellers.md states it.
MOST_LOOKED_UP = 2_000


class Joining(TypedDict):
    """A new offer, and the published product that it is likely to be."""

    id: str
    title: str
    product: str
    product_title: str
    probability: float


# Higher packages add theirs.
PRODUCT_FINDERS: list[Callable[[Sequence["CleanRow"]], Iterable[Joining]]] = []


@dataclass
class OfferReport(Report):
    """What became of a file of offers. Its rows are reported in their order."""

    withdrawn: int = 0
    withdrawn_examples: list[str] = field(default_factory=list)
    # The keys of the offers that a replacement lacks.
    missing: Sequence[int] = ()
    differences: Differences = field(default_factory=Differences)
    # By our name for a column, the seller's.
    headings: dict[str, str] = field(default_factory=dict)
    # Why the file needs confirming. Then nothing was stored, and the counts are a forecast.
    hold: str = ""
    replaced_seller: str = ""
    rejected_count: int = 0
    warning_count: int = 0
    spool: IO[str] | None = None
    # Of a preview: how many new offers may be looked up, how many were, and those that were found.
    may_look_up: int = 0
    looked_up: int = 0
    joining: list[Joining] = field(default_factory=list)

    @classmethod
    def spooled(cls) -> Self:
        """A report that lists only its first entries, and has them all on disk until closed."""
        return cls(spool=TemporaryFile("w+", encoding="ascii"))

    def close(self) -> None:
        if self.spool:
            self.spool.close()

    def reject(self, row: int, id: str | None, reason: str, sheet: str = "") -> None:
        self.rejected_count += 1
        self._add("rejected", entry_for(row, id, reason), sheet)

    def warn(self, row: int, id: str | None, reason: str, sheet: str = "") -> None:
        self.warning_count += 1
        self._add("warnings", entry_for(row, id, reason), sheet)

    def forget_rows(self) -> None:
        """So that they can be gone through again."""
        self.created = self.updated = self.unchanged = self.rejected_count = self.warning_count = 0
        self.rejected, self.warnings, self.differences = [], [], Differences()
        if self.spool:
            self.spool.seek(0)
            self.spool.truncate()

    def look_up(self, new: Sequence["CleanRow"]) -> None:
        if rows := new[: self.may_look_up - self.looked_up]:
            self.looked_up += len(rows)
            self.joining += (each for find in PRODUCT_FINDERS for each in find(rows))

    def entries(self) -> Iterator[tuple[str, Entry]]:
        """All of a spooled report's entries, each after the name of its list."""
        if self.spool is None:
            raise ValueError("The report is not spooled.")
        self.spool.seek(0)
        return read_entries(self.spool)

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {
            "withdrawn": self.withdrawn,
            "withdrawn_examples": self.withdrawn_examples,
            "hold": self.hold,
            "hold_code": code_of(self.hold),
            "changes": self.differences.by_column,
        }

    def as_json(self) -> Iterator[str]:
        """A spooled report with every entry, in pieces, so that it is never whole in memory."""
        separator = "{"
        for name, value in self.as_dict().items():
            yield f'{separator}\n  "{name}": '
            separator = ","
            if value and name in ("rejected", "warnings"):
                entries = (entry for kind, entry in self.entries() if kind == name)
                for place, entry in enumerate(entries):
                    yield f"{',' if place else '['}\n    {json.dumps(entry, ensure_ascii=False)}"
                yield "\n  ]"
            else:
                yield json.dumps(value, ensure_ascii=False)
        yield "\n}\n"

    def _add(self, kind: str, entry: Entry, sheet: str) -> None:
        if sheet:
            entry["sheet"] = sheet
        if heading := self.headings.get(column_of(entry["reason"])):
            entry["column"] = heading
        if self.spool:
            self.spool.write(json.dumps((kind, packed(entry))) + "\n")
        if self.spool is None or len(getattr(self, kind)) < LISTED_ROWS:
            getattr(self, kind).append(entry)


def packed(entry: Entry) -> dict[str, Any]:
    return {**entry, "reason": pack(entry["reason"])}


def read_entries(lines: Iterable[str | bytes]) -> Iterator[tuple[str, Entry]]:
    for kind, entry in map(json.loads, lines):
        yield kind, entry | {"reason": unpack(entry["reason"])}
