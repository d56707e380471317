"""Reading and writing many rows at once.

Django's bulk_create and bulk_update build an expression for every value, which costs ten times
what the database does. All of it works on SQLite and on PostgreSQL.
"""

import io
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connection, models
from django.db.models.expressions import RawSQL

from common.wording import MessageField

T = TypeVar("T")

BATCH_SIZE = 2_000
# SQLite takes at most 32,766 parameters in a statement.
_PARAMETERS = 20_000
_COPIED_FROM = 200


def batches(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def rows_among(rows: "models.QuerySet[Any, T]", field: str, values: Iterable[Any]) -> Iterator[T]:
    """The rows whose field has one of any number of values, in a query for each batch."""
    for batch in batches(values):
        yield from rows.filter(**{f"{field}__in": batch})


def count_each(queries: Sequence["models.QuerySet[Any, Any]"]) -> list[int]:
    """In one statement."""
    columns, parameters = [], list[Any]()
    for each in queries:
        try:
            sql, values = each.query.sql_with_params()
        except EmptyResultSet:
            columns.append("0")
            continue
        columns.append(f"(SELECT COUNT(*) FROM ({sql}) AS counted)")
        parameters += values
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(columns)}", parameters)
        return list(cursor.fetchone())


def rows_matching(
    model: type[models.Model], names: Sequence[str], keys: Collection[Sequence[Any]]
) -> RawSQL:
    """For `pk__in`: the rows whose named fields, unique together, equal one of a batch of keys.

    One IN for each field would have the database try every combination of their values.
    """
    placeholders = ", ".join([f"({', '.join(['%s'] * len(names))})"] * len(keys))
    equal = " AND ".join(
        f"stored.{_column(field)} = given.column{position}"
        for position, field in enumerate(_fields(model, names), start=1)
    )
    found = (
        f"SELECT (SELECT stored.id FROM {_table(model)} AS stored WHERE {equal}) "
        f"FROM (VALUES {placeholders}) AS given"
    )
    if connection.vendor == "postgresql":
        # It takes an array for short, and so does not read the whole table to join it.
        found = f"SELECT unnest(ARRAY({found}))"
    return RawSQL(found, [value for key in keys for value in key])


def attach_related(rows: Sequence[models.Model], *names: str) -> None:
    """Load what these foreign keys name: a query for each, and one object for all that share it."""
    for name in names if rows else ():
        field: Any = rows[0]._meta.get_field(name)
        keys = [getattr(row, field.attname) for row in rows]
        if wanted := set(keys) - {None}:
            named = field.related_model._base_manager.filter(pk__among=wanted).order_by().in_bulk()
            for row, key in zip(rows, keys, strict=True):
                field.set_cached_value(row, named.get(key))


def insert_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Insert rows of values for the named fields. Other fields must be nullable."""
    fields = _fields(model, names)
    columns = ", ".join(_column(field) for field in fields)
    target = f"{_table(model)} ({columns})"
    for batch in batches(rows):
        if connection.vendor == "sqlite":
            # With no server to wait for, a short statement run often beats a long one.
            with connection.cursor() as cursor:
                statement = f"INSERT INTO {target} VALUES {_placeholders(fields)}"
                cursor.executemany(statement, _adapted(fields, batch))
        elif len(batch) < _COPIED_FROM:
            _execute(f"INSERT INTO {target} VALUES {{}}", fields, batch)
        else:
            copy_rows(target, _adapted(fields, batch))


def copy_rows(target: str, rows: Iterable[Sequence[Any]]) -> None:
    """PostgreSQL's quickest way into "table (columns)". The values are ready to be stored."""
    lines = "".join(",".join(map(_as_csv, row)) + "\n" for row in rows)
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.copy_expert(f"COPY {target} FROM STDIN (FORMAT csv)", io.StringIO(lines), 1 << 20)


def _as_csv(value: object) -> str:
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"'
    if isinstance(value, bytes):
        return "\\x" + value.hex()
    return "" if value is None else str(value)


def reserve_keys(model: type[models.Model], count: int) -> list[int]:
    """Rising keys for rows that must name each other. Insert them in this same transaction."""
    if not count:
        return []
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT nextval(name) FROM CAST(pg_get_serial_sequence(%s, 'id') AS regclass) "
                "AS name, generate_series(1, %s)",
                [table, count],
            )
            return sorted(key for (key,) in cursor.fetchall())
        # The transaction has the only write lock, and inserting moves the sequence on.
        cursor.execute("SELECT COALESCE(MAX(seq), 0) FROM sqlite_sequence WHERE name = %s", [table])
        (last,) = cursor.fetchone()
    return list(range(last + 1, last + 1 + count))


def put_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """As `insert_rows`, but a row whose first field is there already is updated."""
    fields = _fields(model, names)
    key, *others = map(_column, fields)
    updates = ", ".join(f"{column} = excluded.{column}" for column in others)
    _execute(
        f"INSERT INTO {_table(model)} ({', '.join([key, *others])}) VALUES {{}} "
        f"ON CONFLICT ({key}) DO UPDATE SET {updates}",
        fields,
        rows,
    )


def update_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Update the named fields. Each row is a primary key followed by the new values."""
    fields = _fields(model, ["id", *names])
    # PostgreSQL takes a list of untyped values for text; SQLite has no need of types.
    typed = connection.vendor == "postgresql"
    assignments = ", ".join(
        f"{_column(field)} = given.column{position}"
        + (f"::{field.db_type(connection)}" if typed else "")
        for position, field in enumerate(fields[1:], start=2)
    )
    table = _table(model)
    _execute(
        f"UPDATE {table} SET {assignments} FROM (VALUES {{}}) AS given "
        f"WHERE {table}.id = given.column1",
        fields,
        rows,
    )


def _execute(
    statement: str, fields: Sequence["models.Field[Any, Any]"], rows: Iterable[Sequence[Any]]
) -> None:
    for batch in batches(rows, _PARAMETERS // len(fields)):
        given = statement.format(", ".join([_placeholders(fields)] * len(batch)))
        with connection.cursor() as cursor:
            cursor.execute(given, list(chain.from_iterable(_adapted(fields, batch))))


def _placeholders(fields: Sequence["models.Field[Any, Any]"]) -> str:
    return f"({', '.join(['%s'] * len(fields))})"


def _adapted(
    fields: Sequence["models.Field[Any, Any]"], rows: Sequence[Sequence[Any]]
) -> list[tuple[Any, ...]]:
    columns = zip(map(_adapter, fields), zip(*rows, strict=True), strict=True)
    return list(
        zip(*(map(adapt, cells) if adapt else cells for adapt, cells in columns), strict=True)
    )


def _adapter(field: "models.Field[Any, Any]") -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        return _as_json
    if isinstance(field, MessageField):
        return lambda message: message and field.get_prep_value(message)
    if isinstance(field, models.DateTimeField):
        # A batch's rows mostly share one moment.
        return lru_cache(maxsize=1)(connection.ops.adapt_datetimefield_value)
    return None


def _as_json(value: Any) -> str:
    # Most offers have no tags and no attributes, and json.dumps is slow to start.
    if not value and isinstance(value, list | dict):
        return "[]" if isinstance(value, list) else "{}"
    return json.dumps(value)


def _fields(model: type[models.Model], names: Sequence[str]) -> list["models.Field[Any, Any]"]:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    return [by_name[name] for name in names]


def _table(model: type[models.Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)


def _column(field: "models.Field[Any, Any]") -> str:
    return connection.ops.quote_name(str(field.column))


def refresh_statistics(*changed: type[models.Model]) -> None:
    """After writing many rows. For a minute or more, PostgreSQL would plan for small tables."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE (SKIP_LOCKED) {', '.join(map(_table, changed))}")


def keep_statistics(*growing: type[models.Model]) -> None:
    """Between the batches of long work: refresh those of each table that has doubled."""
    if connection.vendor != "postgresql":
        return
    tables = {model._meta.db_table: model for model in growing}
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT relname FROM pg_class WHERE oid = ANY(%s::regclass[]) AND "
            "pg_relation_size(oid) / current_setting('block_size')::int > 2 * relpages + 10",
            [list(tables)],
        )
        doubled = [tables[name] for (name,) in cursor.fetchall()]
    if doubled:
        refresh_statistics(*doubled)


def go_by_indexes() -> None:
    """For the rest of a transaction that finds a batch of rows by their keys.

    PostgreSQL expects each to cost a disk's seek, and would rather read the table for every batch.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            # It would take any plan with a scan left in it for long enough to be compiled.
            cursor.execute("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
