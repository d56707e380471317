"""Rows of numbers, to and from NumPy, by the million.

PostgreSQL's binary COPY spares making a Python object of each value, which costs ten times what
the database does. In a float column, NaN stands for NULL; in an integer one, 0 does when reading.
"""

import io
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from django.db import connection, models, transaction
from numpy.typing import NDArray

_HEADER, _TRAILER = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"


def read_numbers(rows: models.QuerySet[Any, Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """A `values_list`, whose columns are the fields of `dtype` in order."""
    query, parameters = rows.query.sql_with_params()
    columns = _columns(dtype)
    if connection.vendor != "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(query, parameters)
            found = np.fromiter(chain.from_iterable(cursor), float).reshape(-1, len(columns))
        result = np.empty(len(found), dtype)
        for column, (name, is_float) in zip(found.T, columns, strict=True):
            result[name] = column if is_float else np.nan_to_num(column)
        return result
    names = ", ".join(f"c{at}" for at in range(len(columns)))
    values = ", ".join(
        f"COALESCE(c{at}::float8, 'NaN')" if is_float else f"COALESCE(c{at}::int8, 0)"
        for at, (_, is_float) in enumerate(columns)
    )
    file = io.BytesIO()
    with connection.cursor() as cursor, connection.wrap_database_errors:
        query = cursor.mogrify(query, parameters).decode()
        cursor.copy_expert(
            f"COPY (SELECT {values} FROM ({query}) AS found ({names})) TO STDOUT BINARY", file
        )
    copied = np.frombuffer(file.getbuffer()[len(_HEADER) : -len(_TRAILER)], _copied(dtype))
    return copied[[name for name, _ in columns]].astype(dtype)


def put_numbers(model: type[models.Model], rows: NDArray[Any], *, unique: Sequence[str]) -> None:
    """Insert rows, or update those whose `unique` columns are there. Fields bear columns' names."""
    columns = _columns(rows.dtype)
    names = ", ".join(f'"{name}"' for name, _ in columns)
    updates = ", ".join(
        f'"{name}" = excluded."{name}"' for name, _ in columns if name not in unique
    )
    statement = (
        f"INSERT INTO {model._meta.db_table} ({names}) {{}} "
        f"ON CONFLICT ({', '.join(unique)}) DO UPDATE SET {updates}"
    )
    with transaction.atomic(), connection.cursor() as cursor, connection.wrap_database_errors:
        if connection.vendor != "postgresql":
            # SQLite stores NaN as NULL by itself.
            values = f"VALUES ({', '.join(['%s'] * len(columns))})"
            cursor.executemany(statement.format(values), rows.tolist())
            return
        copied = np.empty(len(rows), _copied(rows.dtype))
        copied["count"] = len(columns)
        for name, _ in columns:
            copied[name], copied[f"{name} size"] = rows[name], 8
        types = ", ".join(f'"{name}" {"float8" if f else "int8"}' for name, f in columns)
        values = ", ".join(
            f"NULLIF(\"{name}\", 'NaN')" if f else f'"{name}"' for name, f in columns
        )
        cursor.execute(f"CREATE TEMPORARY TABLE given_numbers ({types})")
        file = io.BytesIO(_HEADER + copied.tobytes() + _TRAILER)
        cursor.copy_expert("COPY given_numbers FROM STDIN BINARY", file)
        cursor.execute(statement.format(f"SELECT {values} FROM given_numbers"))
        cursor.execute("DROP TABLE given_numbers")


def _columns(dtype: np.dtype[Any]) -> list[tuple[str, bool]]:
    return [(name, dtype[name].kind == "f") for name in dtype.names or ()]


def _copied(dtype: np.dtype[Any]) -> np.dtype[Any]:
    fields = [("count", ">i2")]
    for name, is_float in _columns(dtype):
        fields += [(f"{name} size", ">i4"), (name, ">f8" if is_float else ">i8")]
    return np.dtype(fields)
