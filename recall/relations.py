"""Taking in the relations of a knowledge graph."""

import re
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max

from catalog import limits
from catalog.text import one_line, quoted
from common.bulk import batches, insert_rows, rows_matching, update_rows
from common.errors import Refused
from common.progress import SILENT, Progress
from feeds.reports import Report
from feeds.tables import Row, Source, read_rows
from jobs.locks import lock
from recall import triggers
from recall.models import Relation

NAMES = ("head", "relation", "tail")

_LOCK = "recall.relations"
_WEIGHT = re.compile(r"((?:[0-9]{1,15}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?) ?(%?)")

Link = tuple[str, ...]


def import_relations(source: Source, *, progress: Progress = SILENT) -> Report:
    """Relations that the file leaves out are untouched; a weight of 0 switches one off."""
    progress.stage("Storing relations")
    with transaction.atomic():
        lock(_LOCK)
        store = _Store()
        for rows in batches(read_rows(source, required=NAMES, optional=("weight",))):
            store.take(rows)
            progress.advance(len(rows))
        if store.report.created or store.report.updated:
            triggers.request_build()
    return store.report


class _Store:
    def __init__(self) -> None:
        self.report = Report()
        # The file has already given a weight to every later key, and to the earlier ones in _met.
        self._last_before = Relation.objects.aggregate(last=Max("pk"))["last"] or 0
        self._met: set[int] = set()

    def take(self, rows: Sequence[Row]) -> None:
        checked = []
        for row in rows:
            try:
                checked.append((row, _link(row), _weight(row.values.get("weight", ""))))
            except Refused as refusal:
                self.report.reject(row.number, row.values["head"], str(refusal))
        if checked:
            self._write(checked)

    def _write(self, checked: Sequence[tuple[Row, Link, float]]) -> None:
        matching = rows_matching(Relation, NAMES, {link for _, link, _ in checked})
        found = Relation.objects.filter(pk__in=matching).values_list("pk", "weight", *NAMES)
        stored: dict[Link, tuple[int, float]] = {each[2:]: each[:2] for each in found}
        given = {
            link: weight
            for link, (pk, weight) in stored.items()
            if pk > self._last_before or pk in self._met
        }
        new, changed = [], []
        for row, link, weight in checked:
            if given.get(link, weight) != weight:
                reason = f"An earlier row gives this relation the weight {given[link]:g}."
                self.report.reject(row.number, row.values["head"], reason)
                continue
            if weight > 1:
                self.report.warn(row.number, row.values["head"], "A weight above 1 counts as 1.")
            if link in given or (link in stored and stored[link][1] == weight):
                self.report.unchanged += 1
            elif link in stored:
                changed.append((stored[link][0], weight))
            else:
                new.append((*link, weight))
            given[link] = weight
        insert_rows(Relation, [*NAMES, "weight"], new)
        update_rows(Relation, ["weight"], changed)
        self._met.update(pk for pk, _ in stored.values())
        self.report.created += len(new)
        self.report.updated += len(changed)


def _link(row: Row) -> Link:
    if row.fault:
        raise Refused(row.fault)
    # Tags have no case, so `Tent` must be able to switch off what `tent` switched on.
    link = tuple(one_line(row.values[column]).lower() for column in NAMES)
    for column, name in zip(NAMES, link, strict=True):
        if not name:
            raise Refused(f"The row has no {column}.")
        # Three such names, at four bytes a character, still fit PostgreSQL's index.
        if len(name) > limits.NAME_LENGTH:
            raise Refused(f"The {column} is longer than {limits.NAME_LENGTH} characters.")
    return link


def _weight(text: str) -> float:
    if not text:
        return 1.0
    number = _WEIGHT.fullmatch(text.replace(",", "."))
    if number is None:
        raise Refused(f"The weight must be a number from 0 to 1, not {quoted(text)}.")
    return float(number[1]) / (100 if number[2] else 1)
