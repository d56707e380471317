from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job


class SortimentConfig(AppConfig):
    name = "sortiment"

    def ready(self) -> None:
        from sortiment.ops import timetable

        register_job(
            timetable.CLEAN_UP_JOB,
            handler="sortiment.ops.cleanup.clean_up",
            label=_("Cleaning up"),
            pending=timetable.is_clean_up_due,
        )
