"""Filling an empty database with a backup's rows."""

from base64 import b64decode
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import DataError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import BinaryField, Model

from common.bulk import copy_rows
from common.errors import Refused
from sortiment.ops.backups.layout import Layout

# An installation that has only been started has rows of these.
_BOOKKEEPING = {"axes", "jobs", "sessions"}

Tables = Mapping[str, type[Model]]


def present_layout() -> Layout:
    return Layout(MigrationRecorder(connection).applied_migrations())


def require_no_rows(tables: Tables) -> None:
    for table, model in tables.items():
        is_bookkeeping = model._meta.app_label in _BOOKKEEPING
        if not is_bookkeeping and _execute(f"SELECT 1 FROM {_quote(table)} LIMIT 1"):
            raise Refused(
                f"This installation is not empty: its table {table} has rows. "
                "Restore into a new home or a new database."
            )


def migrate_to(layout: Layout) -> None:
    """For an empty database. One that is ahead starts again: not every migration can be undone."""
    present = present_layout()
    if present.migrations - layout.migrations:
        cascade = " CASCADE" if connection.vendor == "postgresql" else ""
        with connection.schema_editor() as editor:
            for table in present.all_tables:
                editor.execute(f"DROP TABLE {_quote(table)}{cascade}")
            editor.execute("DELETE FROM django_migrations")
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    plan = executor.migration_plan(graph.leaf_nodes())
    if plan := [step for step in plan if (step[0].app_label, step[0].name) in layout.migrations]:
        executor.migrate(None, plan=plan)


@contextmanager
def filling(tables: Tables) -> Iterator[None]:
    """One transaction, in which rows may come in any order: references are checked at its end."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        names = ", ".join(map(_quote, tables))
        if connection.vendor == "postgresql":
            _execute(f"SET LOCAL statement_timeout = 0; LOCK TABLE {names}")
        require_no_rows(tables)
        for table in tables:
            _execute(f"DELETE FROM {_quote(table)}")
        if connection.vendor == "sqlite":
            yield
            connection.check_constraints()
            return
        # Left in place, they would have the server remember every row until the commit.
        references = _execute(
            "SET CONSTRAINTS ALL IMMEDIATE;"
            "SELECT conrelid::regclass::text, conname, pg_get_constraintdef(oid) "
            "FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%s::regclass[])",
            [list(tables)],
        )
        for table, name, _ in references:
            _execute(f"ALTER TABLE {table} DROP CONSTRAINT {_quote(name)}")
        yield
        _execute(f"ANALYZE {names}")
        for table, name, definition in references:
            _execute(f"ALTER TABLE {table} ADD CONSTRAINT {_quote(name)} {definition}")


def insert(model: type[Model], columns: Sequence[str], rows: list[list[Any]]) -> None:
    for field in model._meta.concrete_fields:
        if isinstance(field, BinaryField):
            place = columns.index(str(field.column))
            for row in rows:
                row[place] = None if row[place] is None else b64decode(row[place])
    table = model._meta.db_table
    target = f"{_quote(table)} ({', '.join(map(_quote, columns))})"
    if connection.vendor == "sqlite":
        marks = ", ".join(["%s"] * len(columns))
        with connection.cursor() as cursor:
            cursor.executemany(f"INSERT INTO {target} VALUES ({marks})", rows)
        return
    try:
        copy_rows(target, rows)
    except DataError as error:  # SQLite enforces neither lengths nor ranges
        cause = str(error).partition("\n")[0]
        raise Refused(f"PostgreSQL cannot hold a row of {table}: {cause}.") from None


def continue_ids(tables: Tables, last_ids: Mapping[str, int]) -> None:
    for table, last in last_ids.items():
        column = str(tables[table]._meta.pk.column)
        [(highest,)] = _execute(f"SELECT MAX({_quote(column)}) FROM {_quote(table)}")
        last = max(last, highest or 0)
        if connection.vendor == "postgresql":
            _execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, column, last])
        else:
            _execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            _execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])


def _execute(statement: str, values: Sequence[Any] | None = None) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        return cursor.fetchall() if cursor.description else []


def _quote(name: str) -> str:
    return connection.ops.quote_name(name)
