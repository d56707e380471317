"""Making a backup while work goes on."""

import gzip
import json
import shutil
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, cast

from django.conf import settings
from django.core.files.storage import default_storage
from django.utils import timezone

from common.bulk import batches
from common.errors import Refused
from common.progress import SILENT, Progress
from jobs.locks import wait_for_process_lock
from sortiment.ops.backups.archive import MISSING, Writer
from sortiment.ops.backups.layout import columns_of
from sortiment.ops.backups.snapshot import (
    AT_ONCE,
    THREADS,
    Snapshot,
    fleeting_files,
    lasting_files,
    open_snapshot,
)
from sortiment.ops.cleanup import LOCK as CLEANUP_LOCK

MOST_SNAPSHOTS = 50
# A file that so many snapshots in a row name, and that is not there, was lost before.
LOST_AFTER = 3
PAUSE_SECONDS = 0.2


@dataclass
class Saved:
    rows: int = 0
    files: int = 0
    missing: list[str] = field(default_factory=list)


def back_up(stream: IO[bytes], *, progress: Progress = SILENT) -> Saved:
    saved = Saved()
    with (
        wait_for_process_lock(
            CLEANUP_LOCK, on_wait=lambda: progress.note("Waiting for a clean-up or another backup.")
        ),
        TemporaryDirectory() as folder,
        _snapshot_with_copies(Path(folder)) as (snapshot, copies),
    ):
        writer = Writer(stream, _manifest(snapshot))
        progress.stage("Copying the database")
        for table in snapshot.tables:
            for number, (count, content) in enumerate(snapshot.chunks(table)):
                packed = gzip.compress(content, compresslevel=1)
                writer.add(f"tables/{table}/{number}.json.gz", BytesIO(packed))
                saved.rows += count
                progress.advance(count)
        progress.stage("Copying files")
        for name, file in _opened(copies, lasting_files(snapshot)):
            if file is None:
                saved.missing.append(name)
                continue
            with file:
                writer.add(f"files/{name}", file)
            saved.files += 1
            progress.advance()
        if saved.missing:
            writer.add(MISSING, BytesIO(json.dumps(saved.missing).encode()))
        writer.seal()
    return saved


def _manifest(snapshot: Snapshot) -> dict[str, object]:
    return {
        "version": version("sortiment"),
        "made_at": timezone.now().isoformat(timespec="seconds"),
        "secret_key": settings.SECRET_KEY,
        "migrations": sorted(snapshot.layout.migrations),
        "columns": {table: columns_of(model) for table, model in snapshot.tables.items()},
        "last_ids": snapshot.last_ids(),
    }


@contextmanager
def _snapshot_with_copies(folder: Path) -> Iterator[tuple[Snapshot, dict[str, Path | None]]]:
    """A snapshot, and copies of its fleeting files.

    If one went before it was copied, its row has moved on, and a later snapshot will not name it.
    Stored files never change, so each attempt has only the newest to copy.
    """
    copies: dict[str, Path] = {}
    misses: dict[str, int] = {}
    for _ in range(MOST_SNAPSHOTS):
        with open_snapshot() as snapshot:
            names = fleeting_files(snapshot)
            for name in names - copies.keys():
                if file := _open(name):
                    copies[name] = folder / str(len(copies))
                    with file, copies[name].open("wb") as copy:
                        shutil.copyfileobj(file, copy)
            misses = {name: misses.get(name, 0) + 1 for name in names - copies.keys()}
            if all(count >= LOST_AFTER for count in misses.values()):
                yield snapshot, {name: copies.get(name) for name in sorted(names)}
                return
        time.sleep(PAUSE_SECONDS)
    raise Refused("Uploads came and went faster than they could be copied. Try again.")


def _opened(
    copies: dict[str, Path | None], stored: Iterable[str]
) -> Iterator[tuple[str, IO[bytes] | None]]:
    for name, copy in copies.items():
        yield name, copy.open("rb") if copy else None
    with ThreadPoolExecutor(THREADS) as threads:
        for names in batches(stored, AT_ONCE):
            yield from zip(names, threads.map(_open, names), strict=True)


def _open(name: str) -> IO[bytes] | None:
    with suppress(FileNotFoundError):
        return cast("IO[bytes]", default_storage.open(name))
    return None
