"""The tables as they were after a given set of migrations, which need not be today's."""

from collections.abc import Iterable
from functools import cached_property

from django.db.migrations.loader import MigrationLoader
from django.db.migrations.state import ProjectState
from django.db.models import Model

# Every migration makes the first two anew. The others, in older layouts, were about processes.
_LEFT_OUT = ("auth.", "contenttypes.", "jobs.Part", "jobs.Worker")


class Layout:
    def __init__(self, migrations: Iterable[Iterable[str]]) -> None:
        self._graph = MigrationLoader(None).graph
        self.migrations = {(app, name) for app, name in migrations}
        self.unknown = sorted(self.migrations - self._graph.nodes.keys())

    @cached_property
    def all_tables(self) -> dict[str, type[Model]]:
        state = ProjectState()
        if self.migrations:
            state = self._graph.make_state(sorted(self.migrations))
        models = state.apps.get_models(include_auto_created=True)
        return {model._meta.db_table: model for model in models}

    def tables(self) -> dict[str, type[Model]]:
        """Those that a backup holds."""
        return {
            table: model
            for table, model in sorted(self.all_tables.items())
            if not {model._meta.label, f"{model._meta.app_label}."} & set(_LEFT_OUT)
        }


def columns_of(model: type[Model]) -> list[str]:
    return [str(field.column) for field in model._meta.concrete_fields]
