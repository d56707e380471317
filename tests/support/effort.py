"""How much the database reads for some work, whatever the machine's speed."""

from itertools import count

from django.db import connection


def database_effort(work):
    """SQLite's steps, or the rows that PostgreSQL reads. It needs a test's transaction."""
    if connection.vendor == "postgresql":
        before = _rows_read()
        work()
        return _rows_read() - before
    steps = count()
    connection.connection.set_progress_handler(lambda: next(steps) < 0, 10)
    try:
        work()
    finally:
        connection.connection.set_progress_handler(None, 0)
    return next(steps)


def _rows_read():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT SUM(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class "
            "WHERE relnamespace = current_schema::regnamespace"
        )
        return int(cursor.fetchone()[0])
