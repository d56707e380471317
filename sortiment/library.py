"""Sortiment for one table of offers, from Python.

Each call runs the commands in a temporary home, in processes of their own. So it needs no set-up,
touches no installation, and can be called from a program that uses Django itself.
"""

import json
import os
import shutil
import subprocess
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from csv import DictWriter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from feeds.reading.fields import COMMON, heading_key
from sortiment.demo.installation import REAL_INSTALLATION

Rows = list[dict[str, Any]]
# A pandas DataFrame, or dicts with the same keys as a file's columns.
Table = Any

_SOME_ROWS_REFUSED = 3
_MOST_PROBLEMS = 10


class InputError(ValueError):
    """Says which rows or policies cannot be used, and why."""


def match(
    offers: Table,
    *,
    labels: Table = None,
    groups: Table = None,
    policies: Mapping[str, object] | None = None,
) -> Table:
    """Group offers into products.

    Returns `seller`, `id`, `product` and `probability` for each offer, in its order and as the same
    kind of table. The probability is that of the offer's strongest tie in its product.

    `labels` are answers on pairs, and `groups` products that are known. Without either, only sure
    pairs merge; `policies={"merge_at": 0.5}` merges all that are likely.
    """
    with _home(offers, policies) as home:
        for kind, table in ("groups", groups), ("labels", labels):
            if table is not None and (rows := _rows_of(table)):
                home.ingest_table(kind, rows)
        return home.results("match", "matches")


def find_anomalies(offers: Table, *, policies: Mapping[str, object] | None = None) -> Table:
    """Find offers in the wrong category, or with the wrong photo or price.

    Returns the columns of `sortiment export anomalies` for each offer, in its order and as the same
    kind of table. Offers need a `product_type`.
    """
    with _home(offers, policies) as home:
        return home.results("anomalies", "anomalies")


class _Home:
    def __init__(self, folder: Path, offers: Table) -> None:
        self._folder, self._given, self._rows = folder, offers, _rows_of(offers)
        self._env = {
            name: text for name, text in os.environ.items() if name not in REAL_INSTALLATION
        }
        self._env |= {"SORTIMENT_HOME": str(folder / "home"), "TMPDIR": str(folder)}
        fields = {
            COMMON.get(heading_key(name), ("",))[0]: name for row in self._rows for name in row
        }
        self._id, self._has_sellers = fields.get("id"), "seller" in fields
        self._id = "id" if any("id" in row for row in self._rows) else self._id

    @property
    def has_offers(self) -> bool:
        return bool(self._rows)

    def ingest_offers(self) -> None:
        """Offers without a seller each get one, since one seller seldom lists a product twice."""
        with (path := self._folder / "offers.jsonl").open("w", encoding="utf-8") as file:
            for number, row in enumerate(self._rows):
                offer = row | self._copied_photo(row, number) | ({} if self._id else {"id": number})
                if not self._has_sellers:
                    offer["seller"] = _own_seller(offer.get(self._id or "id"))
                file.write(json.dumps(offer, default=str) + "\n")
        self._ingest("offers", path)

    def ingest_table(self, kind: str, rows: Rows) -> None:
        for row in () if self._has_sellers else rows:
            for side in ("left_", "right_") if kind == "labels" else ("",):
                row[f"{side}seller"] = _own_seller(row.get(f"{side}id"))
        with (path := self._folder / f"{kind}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = DictWriter(file, list({name: None for row in rows for name in row}))
            writer.writeheader()
            writer.writerows(rows)
        self._ingest(kind, path)

    def results(self, engine: str, table: str) -> Table:
        found: Rows = []
        if self._rows:
            self.run("run", engine)
            self.run("export", table, "-o", str(path := self._folder / "results.jsonl"))
            with path.open(encoding="utf-8") as file:
                found = list(map(json.loads, file))
        for number, (row, given) in enumerate(zip(found, self._rows, strict=True)):
            row["id"] = given[self._id] if self._id else number
            row["seller"] = given.get("seller", row["seller"]) if self._has_sellers else None
        if hasattr(self._given, "to_dict"):
            return type(self._given)(found, index=self._given.index)
        return found

    def run(self, *arguments: str, allowed: int = 0) -> None:
        command = [sys.executable, "-m", "sortiment", *arguments]
        ended = subprocess.run(
            command, env=self._env, cwd=self._folder, capture_output=True, text=True
        )
        if ended.returncode not in (0, allowed):
            cause = ended.stderr.strip().rpartition("Error: ")[2]
            raise (RuntimeError if arguments[0] in ("run", "export") else InputError)(cause)

    def _ingest(self, kind: str, path: Path) -> None:
        report = self._folder / "report.json"
        self.run("ingest", kind, str(path), "--report", str(report), allowed=_SOME_ROWS_REFUSED)
        problems = json.loads(report.read_text(encoding="utf-8"))
        if problems["rejected"]:
            raise InputError(_listed(f"Some {kind} cannot be used.", problems["rejected"]))
        if problems["warnings"]:
            warnings.warn(
                _listed(f"Some {kind} were not read whole.", problems["warnings"]), stacklevel=6
            )

    def _copied_photo(self, row: Mapping[str, Any], number: int) -> dict[str, str]:
        """A file may only name pictures in its own folder."""
        if "://" in (link := str(row.get("image_link", ""))) or not Path(link).is_file():
            return {}
        shutil.copyfile(link, self._folder / (name := f"photo-{number}{Path(link).suffix}"))
        return {"image_link": name}


@contextmanager
def _home(offers: Table, policies: Mapping[str, object] | None) -> Iterator[_Home]:
    with TemporaryDirectory(prefix="sortiment-") as folder:
        home = _Home(Path(folder), offers)
        if policies:
            home.run(
                "policy", "set", *(f"{name}={_written(value)}" for name, value in policies.items())
            )
        if home.has_offers:
            home.ingest_offers()
        yield home


def _rows_of(table: Table) -> Rows:
    """Without missing values, and with whole numbers that pandas made floats as they were."""
    if hasattr(table, "to_dict"):
        table = table.astype(object).where(table.notna(), None).to_dict("records")
    rows = list(table)
    if not all(isinstance(row, Mapping) for row in rows):
        raise InputError("Give a DataFrame, or a list with a dict for each row.")
    return [
        {
            str(name): int(value) if isinstance(value, float) and value.is_integer() else value
            for name, value in row.items()
            if value is not None and not (isinstance(value, float) and value != value)
        }
        for row in rows
    ]


def _own_seller(name: object) -> str:
    return f"seller of {name}"


def _written(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _listed(heading: str, entries: Iterable[Mapping[str, Any]]) -> str:
    lines = [f"{entry['id'] or 'Row ' + str(entry['row'])}: {entry['reason']}" for entry in entries]
    more = [f"And {len(lines) - _MOST_PROBLEMS:,} more."] * (len(lines) > _MOST_PROBLEMS)
    return "\n".join([heading, *lines[:_MOST_PROBLEMS], *more])
