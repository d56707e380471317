import csv
import gzip
import json
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from catalog.tables.formulas import neutralise
from jobs.errors import Refused


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
    """Write CSV, or JSON Lines to a name ending in .jsonl, and return the number of rows.

    A further .gz compresses it. The file appears whole or not at all.
    """
    name = path.name.lower()
    write = _write_json_lines if name.removesuffix(".gz").endswith(".jsonl") else _write_csv
    opener = gzip.open if name.endswith(".gz") else open
    try:
        with _draft_of(path) as draft, opener(draft, "wt", encoding="utf-8", newline="") as file:
            return write(file, columns, rows)
    except OSError as error:
        raise Refused(f"Cannot write {path}: {error.strerror}.") from None


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    if path.exists() and not path.is_file():
        # A pipe or a terminal is written to, never replaced.
        yield path
        return
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _write_csv(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
    writer = csv.writer(file)
    writer.writerow(columns)
    count = 0
    for row in rows:
        writer.writerow([neutralise(cell) if isinstance(cell, str) else cell for cell in row])
        count += 1
    return count


def _write_json_lines(file: TextIO, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
    count = 0
    for row in rows:
        record = dict(zip(columns, row, strict=True))
        file.write(json.dumps(record, ensure_ascii=False, default=str) + "\n")
        count += 1
    return count
