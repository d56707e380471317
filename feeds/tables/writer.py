import codecs
import csv
import gzip
import json
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from common.errors import Refused
from feeds.tables.destinations import open_destination
from feeds.tables.formulas import neutralise


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> int:
    """Write CSV, or JSON Lines to a name ending in .jsonl, and return the number of rows.

    A further .gz compresses it. A file appears whole or not at all; "-" is standard output.
    """
    name = path.name.lower()
    write = _write_json_lines if name.removesuffix(".gz").endswith(".jsonl") else _write_csv
    try:
        with ExitStack() as stack:
            stream: Any = stack.enter_context(open_destination(path))
            if name.endswith(".gz"):
                stream = stack.enter_context(gzip.GzipFile(path.name, "wb", fileobj=stream))
            return write(codecs.getwriter("utf-8")(stream), columns, rows)
    except BrokenPipeError:
        # The reader has seen enough, as `head` does: that needs no message.
        raise
    except OSError as error:
        raise Refused(f"Cannot write {path}: {error.strerror}.") from None


def _write_csv(
    file: codecs.StreamWriter, columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> int:
    writer = csv.writer(file)
    writer.writerow(columns)
    count = 0
    for row in rows:
        writer.writerow([neutralise(cell) if isinstance(cell, str) else cell for cell in row])
        count += 1
    return count


def _write_json_lines(
    file: codecs.StreamWriter, columns: Sequence[str], rows: Iterable[Sequence[Any]]
) -> int:
    count = 0
    for row in rows:
        record = dict(zip(columns, row, strict=True))
        file.write(json.dumps(record, ensure_ascii=False, default=str) + "\n")
        count += 1
    return count
