"""The differences in counts and examples. A worker stores them, with their table, for the page."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from catalog.models import Category
from common.progress import Progress
from console.going_live.departments import discard_reports
from console.going_live.table import COLUMNS, LIST_SEPARATOR, Line, difference_lines
from console.models import ShadowReport
from feeds.tables import write_table
from publishing.models import ChangeType

EXAMPLES = 5
OFFERS_IN_AN_EXAMPLE = 6

Example = dict[str, Any]


class Sample:
    """How many of each kind, and a fair few of them: the first would all be one seller's."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._kept: dict[str, dict[int, Line]] = defaultdict(dict)
        self._chance = random.Random(0)

    def add(self, kind: str, line: Line) -> None:
        seen = self._counts[kind]
        place = seen if seen < EXAMPLES else self._chance.randint(0, seen)
        if place < EXAMPLES:
            self._kept[kind][place] = line
        self._counts[kind] += 1

    def findings(self) -> list[dict[str, Any]]:
        return [
            {"kind": kind, "count": count, "examples": [*map(_example, self._kept[kind].values())]}
            for kind, count in self._counts.most_common()
        ]


class Tally:
    def __init__(self) -> None:
        self._changes, self._departures = Sample(), Sample()
        self._totals = dict.fromkeys(("total", "products", "as_sent", "departing"), 0)
        self._last_product: int | None = None

    def add(self, line: Line) -> None:
        self._totals["total"] += 1
        self._changes.add(line.difference.type, line)
        # One product's changes follow each other.
        if line.difference.product_key != self._last_product:
            self._last_product = line.difference.product_key
            self._totals["products"] += 1
            if line.departure:
                self._totals["departing" if line.departure.kinds else "as_sent"] += 1
                for kind in line.departure.kinds:
                    self._departures.add(kind, line)

    def metrics(self) -> dict[str, Any]:
        lists = {"changes": self._changes.findings(), "departures": self._departures.findings()}
        return self._totals | lists


def make_report(*, progress: Progress, category_id: int | None) -> None:
    category = Category.objects.filter(pk=category_id).first() if category_id else None
    if category_id and category is None:
        return
    tally, report = Tally(), ShadowReport(category=category, begun_at=timezone.now())

    def rows() -> Iterator[tuple[str | None, ...]]:
        for line in difference_lines(category, progress):
            tally.add(line)
            yield line.row()

    with TemporaryDirectory() as folder:
        write_table(path := Path(folder) / "differences.csv.gz", COLUMNS, rows())
        with path.open("rb") as file:
            report.file.save(f"shadow-reports/{uuid4().hex}.csv.gz", File(file), save=False)
    report.metrics = tally.metrics()
    with transaction.atomic():
        discard_reports(ShadowReport.objects.filter(category=category))
        report.save()


def _example(line: Line) -> Example:
    members = line.departure.members if line.departure else []
    # An offer for each group and category that was sent comes first: those show the departure.
    firsts = {(each.sent_product, each.sent_category): each for each in reversed(members)}
    listed = list(dict.fromkeys([*reversed(firsts.values()), *members]))[:OFFERS_IN_AN_EXAMPLE]
    return {
        "product": line.difference.product,
        "title": line.title,
        "before": _parts(line.before, line),
        "after": _parts(line.after, line),
        "members": [member._asdict() for member in listed],
        "more": len(members) - len(listed),
    }


def _parts(text: str | None, line: Line) -> list[str]:
    if not text or line.difference.type in (ChangeType.TITLE_CHANGED, ChangeType.CATEGORY_CHANGED):
        return [text] if text else []
    parts = text.split(LIST_SEPARATOR)
    return parts[:OFFERS_IN_AN_EXAMPLE] + ["…"] * (len(parts) > OFFERS_IN_AN_EXAMPLE)
