"""Restoring a backup into an empty installation: all of it, or nothing."""

import gzip
import json
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import call_command

from catalog.storage_marks import mark_storage
from common.bulk import batches
from common.errors import Refused
from common.progress import SILENT, Progress
from feeds.tables.destinations import STANDARD_OUTPUT
from jobs.locks import wait_for_process_lock
from sortiment.config.home import private_file
from sortiment.config.storage import secret_key_file
from sortiment.ops.backups import loading
from sortiment.ops.backups.archive import MISSING, entries, read_manifest
from sortiment.ops.backups.layout import Layout
from sortiment.ops.backups.snapshot import AT_ONCE, THREADS
from sortiment.ops.stored_files import files_under
from sortiment.schema import is_behind


@dataclass
class Restored:
    made_at: str
    missing: list[str]
    rows: int = 0
    files: int = 0


def verify(path: Path, *, progress: Progress = SILENT) -> dict[str, Any]:
    """The manifest of an undamaged backup that this version can restore. Needs no database.

    Under "missing" are the files that the storage lacked when the backup was made.
    """
    manifest = _manifest(path)
    manifest["missing"] = []
    progress.stage("Checking the backup")
    for name, content in entries(path):
        if name == MISSING:
            manifest["missing"] = json.load(content)
        content.close()
        progress.advance()
    return manifest


def restore(path: Path, *, progress: Progress = SILENT) -> Restored:
    _manifest(path)
    # Every other command waits at its start, rather than meet half an installation.
    with wait_for_process_lock("migrate"):
        _require_empty()
        manifest = verify(path, progress=progress)
        layout = Layout(manifest["migrations"])
        tables = layout.tables()
        progress.stage("Making the tables")
        loading.migrate_to(layout)
        restored = Restored(manifest["made_at"], manifest["missing"])
        with _removing_files_on_failure() as written, loading.filling(tables):
            for folder, group in groupby(entries(path), lambda entry: entry[0].partition("/")[0]):
                if folder == "tables":
                    progress.stage("Restoring the database")
                    restored.rows += _load_rows(group, tables, manifest["columns"], progress)
                elif folder == "files":
                    progress.stage("Restoring files")
                    _store_files(group, written, progress)
                    restored.files = len(written)
            loading.continue_ids(tables, manifest["last_ids"])
            progress.stage("Checking references")
        private_file(secret_key_file(settings.HOME)).write_text(manifest["secret_key"])
        mark_storage()
        if is_behind():
            progress.stage("Upgrading")
            call_command("migrate", interactive=False, verbosity=0)
    return restored


def _manifest(path: Path) -> dict[str, Any]:
    if path == STANDARD_OUTPUT:
        raise Refused(
            "Cannot read standard input: a backup must be a file, since it is read twice."
        )
    if path.exists() and not path.is_file():
        raise Refused(f"Cannot read {path}: a backup must be a file, since it is read twice.")
    manifest = read_manifest(path)
    if Layout(manifest["migrations"]).unknown:
        raise Refused(
            f"{path} was made by a newer Sortiment ({manifest['version']}). Upgrade this one first."
        )
    return manifest


def _require_empty() -> None:
    present = loading.present_layout()
    if present.unknown:
        raise Refused("This database is another program's, or a newer Sortiment's. Use a new one.")
    loading.require_no_rows(present.tables())
    # They may be another installation's, and each one's clean-up would delete the other's files.
    if name := next(_stored_files(), None):
        raise Refused(
            f"The file storage is not empty: it holds {name}. Restore into a new folder or prefix."
        )


def _stored_files() -> Iterator[str]:
    """Sortiment keeps every file in a folder."""
    with suppress(FileNotFoundError):
        for folder in default_storage.listdir("")[0]:
            if folder != "lost+found":
                yield from files_under(folder)


@contextmanager
def _removing_files_on_failure() -> Iterator[list[str]]:
    written: list[str] = []
    try:
        yield written
    except BaseException:
        with suppress(OSError):
            for name in written:
                default_storage.delete(name)
        raise


def _load_rows(
    chunks: Iterable[tuple[str, IO[bytes]]],
    tables: loading.Tables,
    columns: dict[str, list[str]],
    progress: Progress,
) -> int:
    count = 0
    for name, content in chunks:
        table = name.split("/")[1]
        with content:
            rows = json.loads(gzip.decompress(content.read()))
        loading.insert(tables[table], columns[table], rows)
        count += len(rows)
        progress.advance(len(rows))
    return count


def _store_files(
    files: Iterable[tuple[str, IO[bytes]]], written: list[str], progress: Progress
) -> None:
    def store(entry: tuple[str, IO[bytes]]) -> None:
        name = entry[0].removeprefix("files/")
        written.append(name)  # beforehand: a full disk leaves half a file
        with entry[1] as content:
            default_storage.save(name, File(content, name))

    with ThreadPoolExecutor(THREADS) as threads:
        for batch in batches(files, AT_ONCE):
            progress.advance(len(list(threads.map(store, batch))))
