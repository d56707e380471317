"""Creating a new database, and bringing an older one up to this version."""

from django.core.management import call_command
from django.core.management.sql import emit_post_migrate_signal
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from jobs.locks import wait_for_process_lock

# The hint of a RunPython that makes what no model describes, such as a special index.
NEW_DATABASES_TOO = "new_databases_too"


def is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate_if_behind() -> None:
    # Even looking needs the lock: two first connections to SQLite collide in switching to WAL.
    with wait_for_process_lock("migrate"):
        if not MigrationRecorder(connection).has_table():
            _create_tables()
        elif is_behind():
            call_command("migrate", interactive=False, verbosity=0)


def _create_tables() -> None:
    """As the last migrations leave them, in one transaction. Step by step, it takes seconds."""
    graph = MigrationLoader(None).graph
    apps = graph.make_state().apps
    names = dict.fromkeys(name for leaf in graph.leaf_nodes() for name in graph.forwards_plan(leaf))
    applied = MigrationRecorder.Migration
    with connection.schema_editor() as editor:
        for model in (applied, *apps.get_models()):
            editor.create_model(model)
        while editor.deferred_sql:
            editor.execute(editor.deferred_sql.pop(0), None)
        for app, name in names:
            for step in graph.nodes[app, name].operations:
                if getattr(step, "hints", {}).get(NEW_DATABASES_TOO):
                    step.code(apps, editor)
        applied.objects.bulk_create(applied(app=app, name=name) for app, name in names)
        emit_post_migrate_signal(0, False, connection.alias)
