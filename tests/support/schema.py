"""What a database consists of, in a form that does not depend on how it came about."""

import re

from django.contrib.auth.models import Permission
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

_POSTGRESQL = """
SELECT table_name::text, concat_ws(' ', column_name, udt_name, character_maximum_length,
    numeric_precision, numeric_scale, collation_name, is_nullable, is_identity, column_default)
FROM information_schema.columns WHERE table_schema = current_schema
UNION ALL SELECT tablename, indexdef FROM pg_indexes WHERE schemaname = current_schema
UNION ALL SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint
    WHERE connamespace = current_schema::regnamespace
UNION ALL SELECT relname, array_to_string(reloptions, ' ') FROM pg_class
    WHERE relnamespace = current_schema::regnamespace AND reloptions IS NOT NULL
UNION ALL SELECT tgrelid::regclass::text, pg_get_triggerdef(oid) FROM pg_trigger
    WHERE NOT tgisinternal
UNION ALL SELECT 'extension', extname FROM pg_extension
"""
_SQLITE = "SELECT tbl_name, sql FROM sqlite_master WHERE sql IS NOT NULL"
# A name that Django or the server made up keeps a table's or a column's former name.
_MADE_UP = re.compile(r'(?<=INDEX )"?\w+(_[0-9a-f]{8}(_like|_uniq)?|_pkey|_key)"?')
_COMMA_OUTSIDE_BRACKETS = re.compile(r", (?=\"\w+\" \w|CONSTRAINT)")


def describe_database():
    """A line for each column, index, constraint, applied migration and permission."""
    with connection.cursor() as cursor:
        cursor.execute(_POSTGRESQL if connection.vendor == "postgresql" else _SQLITE)
        lines = [f"{table}: {part}" for table, sql in cursor.fetchall() for part in _parts(sql)]
    lines += map(".".join, MigrationRecorder(connection).applied_migrations())
    lines += map(".".join, Permission.objects.values_list("content_type__model", "codename"))
    return sorted(lines)


def _parts(sql):
    if sql.startswith("CREATE TABLE"):
        return _COMMA_OUTSIDE_BRACKETS.split(sql[sql.index("(") + 1 : -1])
    return [_MADE_UP.sub("", sql)]
