from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job


class ConsoleConfig(AppConfig):
    name = "console"

    def ready(self) -> None:
        from catalog.storage_marks import register_file_field
        from console import names
        from console.models import ShadowReport

        register_file_field(ShadowReport, "file")
        register_job(
            names.CENSUS_JOB,
            handler="console.overview.census.renew",
            label=_("Counting the catalog"),
        )
        register_job(
            names.REPORT_JOB,
            handler="console.going_live.report.make_report",
            label=_("Comparing with what is published"),
        )
