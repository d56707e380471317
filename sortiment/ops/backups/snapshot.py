"""The whole database as it was at one moment, read without keeping any writer waiting."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import FileField

from catalog.photos.files import SIZES, file_name
from common.errors import Refused
from sortiment.ops.backups.layout import Layout, columns_of

CHUNK_BYTES = 4 * 2**20
MOST_ROWS = 2_000
# Requests to a bucket are slow one by one.
THREADS = 8
AT_ONCE = 32


@contextmanager
def open_snapshot() -> Iterator["Snapshot"]:
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as own:
        if own.vendor == "postgresql":
            own.set_autocommit(False)
            own.cursor().execute(
                "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;"
                "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"
            )
        else:
            own.cursor().execute("BEGIN DEFERRED")
        yield Snapshot(own)


class Snapshot:
    def __init__(self, connection: BaseDatabaseWrapper) -> None:
        self._connection = connection
        if "django_migrations" not in connection.introspection.table_names():
            raise Refused("There is nothing to back up. Check SORTIMENT_HOME and DATABASE_URL.")
        self.layout = Layout(self.rows("django_migrations", ["app", "name"]))
        if self.layout.unknown:
            raise Refused("A newer Sortiment has upgraded this database. Back it up with that one.")
        self.tables = self.layout.tables()

    def rows(self, table: str, columns: Sequence[str], *, where: str = "TRUE") -> Iterator[Any]:
        with self._select(table, columns, where) as cursor:
            while batch := cursor.fetchmany(MOST_ROWS):
                yield from batch

    def chunks(self, table: str) -> Iterator[tuple[int, bytes]]:
        """A number of rows, and the rows as JSON that reads the same from either database."""
        wanted = 16  # a row may be a few bytes or a megabyte
        with self._select(table, columns_of(self.tables[table])) as cursor:
            while batch := cursor.fetchmany(wanted):
                content = json.dumps(batch, default=_as_text, separators=(",", ":")).encode()
                yield len(batch), content
                wanted = min(CHUNK_BYTES * len(batch) // len(content) + 1, 4 * wanted, MOST_ROWS)

    def last_ids(self) -> dict[str, int]:
        """Also of rows since deleted: others may remember such an id, so it is never reused."""
        if self._connection.vendor == "sqlite":
            found = dict(self.rows("sqlite_sequence", ["name", "seq"]))
            return {table: found[table] for table in self.tables if found.get(table)}
        found = {}
        with self._connection.cursor() as cursor:
            for table, model in self.tables.items():
                if model._meta.auto_field:
                    cursor.execute(
                        "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))",
                        [table, model._meta.pk.column],
                    )
                    found[table] = cursor.fetchone()[0]
        return {table: last for table, last in found.items() if last}

    @contextmanager
    def _select(self, table: str, columns: Sequence[str], where: str = "TRUE") -> Iterator[Any]:
        quote = self._connection.ops.quote_name
        with self._connection.chunked_cursor() as cursor:
            names = ", ".join(map(quote, columns))
            cursor.execute(f"SELECT {names} FROM {quote(table)} WHERE {where}")
            yield cursor


def fleeting_files(snapshot: Snapshot) -> set[str]:
    """Uploads, reports and the tag network, which ordinary work deletes."""
    columns = [
        (table, str(field.column))
        for table, model in snapshot.tables.items()
        for field in model._meta.concrete_fields
        if isinstance(field, FileField) or (table, field.name) == ("recall_build", "file")
    ]
    return {
        name
        for table, column in columns
        for (name,) in snapshot.rows(table, [column], where=f"\"{column}\" <> ''")
    }


def lasting_files(snapshot: Snapshot) -> Iterator[str]:
    """Models and photos, which only the clean-up deletes."""
    if "modelstore_modelversion" in snapshot.tables:
        for folder, checksums in snapshot.rows("modelstore_modelversion", ["folder", "checksums"]):
            yield from (f"{folder}/{name}" for name in json.loads(checksums))
    if "catalog_photo" in snapshot.tables:
        for (sha256,) in snapshot.rows("catalog_photo", ["sha256"]):
            yield from (file_name(sha256, size) for size in SIZES)


def _as_text(value: object) -> str:
    """As Django writes the value to SQLite, which PostgreSQL reads as well."""
    match value:
        case datetime():
            return str(value.astimezone(UTC).replace(tzinfo=None) if value.tzinfo else value)
        case bytes() | memoryview():
            return b64encode(value).decode()
        case UUID():
            return value.hex
        case Decimal():
            return format(value, "f")
    return str(value)
