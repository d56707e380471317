"""What an evaluation is asked, and what it gives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from catalog.exports import ExportTable
from catalog.models import Offer
from catalog.policies.definitions import definition_of
from catalog.policies.word_lists import WORD_LISTS
from common.bulk import batches
from common.errors import Refused
from feeds.reports import Report
from matcher.grouping.rules import Rules
from matcher.store.pair_files import COLUMNS


@dataclass(frozen=True)
class Options:
    merge_at: Sequence[str] = ()
    policies: Mapping[str, str] = field(default_factory=dict)
    same_seller: bool = False
    leave_out_known: bool = False

    def trials(self) -> dict[str, Rules]:
        """The rules to try beside those in force, each named by what it overrides."""
        for name in self.policies:
            if definition_of(name).name in WORD_LISTS:
                raise Refused(f"{name} changes the scores, so it cannot be tried. Set it, and run.")
        overrides = [{**self.policies, "merge_at": threshold} for threshold in self.merge_at]
        trials = {}
        for values in filter(None, overrides or [dict(self.policies)]):
            rules = Rules()
            rules.policies = rules.policies.overridden(values)
            trials[" ".join(f"{name}={text}" for name, text in values.items())] = rules
        return trials


class Mistake(NamedTuple):
    left: int
    right: int
    truly_same: bool
    by: str


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, Any]
    # There can be far more than offers, so they are made as they are read.
    mistakes: Iterator[Mistake]

    def mistake_table(self) -> ExportTable:
        """Its first columns are those of a file of labels."""
        return (*COLUMNS, "match", "mistake", "by", "left_title", "right_title"), self._rows()

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        columns = Offer.objects.values_list("pk", "seller__name", "external_id", "title")
        for batch in batches(self.mistakes):
            ids = {offer for mistake in batch for offer in mistake[:2]}
            offers = {r[0]: r[1:] for some in batches(ids) for r in columns.filter(pk__in=some)}
            for left, right, same, by in batch:
                (*one, title), (*other, other_title) = offers[left], offers[right]
                yield *one, *other, int(same), "missed" if same else "wrong", by, title, other_title


def nothing_to_measure(report: Report) -> Refused:
    if not report.rejected:
        return Refused("The file has no rows to measure against.")
    first = report.rejected[0]
    return Refused(f"No row of the file can be used. Row {first['row']}: {first['reason']}")
