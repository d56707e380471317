from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from jobs.locks import wait_for_process_lock


def is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate_if_behind() -> None:
    # Even looking needs the lock: two first connections to SQLite collide in switching to WAL.
    with wait_for_process_lock("migrate"):
        if is_behind():
            call_command("migrate", interactive=False, verbosity=0)
