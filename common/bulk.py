"""Reading and writing many rows at once.

Django's bulk_create and bulk_update build an expression for every value, which costs ten times
what the database does. The statements here run unchanged on SQLite and PostgreSQL.
"""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, TypeVar

from django.core.exceptions import EmptyResultSet
from django.db import connection, models
from django.db.models.expressions import RawSQL

T = TypeVar("T")

BATCH_SIZE = 2_000
# SQLite takes at most 32,766 parameters in a statement.
_PARAMETERS = 20_000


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
    return RawSQL(
        f"SELECT (SELECT stored.id FROM {_table(model)} AS stored WHERE {equal}) "
        f"FROM (VALUES {placeholders}) AS given",
        [value for key in keys for value in key],
    )


def insert_rows(
    model: type[models.Model], names: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """Insert rows of values for the named fields. Other fields must be nullable."""
    fields = _fields(model, names)
    columns = ", ".join(_column(field) for field in fields)
    _execute(f"INSERT INTO {_table(model)} ({columns}) VALUES {{}}", fields, rows, repeatable=True)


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
    statement: str,
    fields: Sequence["models.Field[Any, Any]"],
    rows: Iterable[Sequence[Any]],
    *,
    repeatable: bool = False,
) -> None:
    placeholders = f"({', '.join(['%s'] * len(fields))})"
    adapters = [(place, adapt) for place, field in enumerate(fields) if (adapt := _adapter(field))]
    width = len(fields)
    for batch in batches(rows, _PARAMETERS // width):
        values = list(chain.from_iterable(batch))
        for place, adapt in adapters:
            values[place::width] = map(adapt, values[place::width])
        with connection.cursor() as cursor:
            if repeatable and connection.vendor == "sqlite":
                # With no server to wait for, a short statement run often beats a long one.
                each = [values[start : start + width] for start in range(0, len(values), width)]
                cursor.executemany(statement.format(placeholders), each)
            else:
                cursor.execute(statement.format(", ".join([placeholders] * len(batch))), values)


def _adapter(field: "models.Field[Any, Any]") -> Callable[[Any], Any] | None:
    if isinstance(field, models.JSONField):
        return _as_json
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
