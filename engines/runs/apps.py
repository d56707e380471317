from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job


class RunsConfig(AppConfig):
    name = "engines.runs"
    label = "triage"  # names the tables

    def ready(self) -> None:
        from engines.runs.culprits import triggers
        from jobs import outbox
        from jobs.runner import CRASHED_TOPIC

        register_job(
            triggers.JOB,
            handler="engines.runs.culprits.search.find_culprits",
            label=_("Looking for the offer that crashed a run"),
            queue="gpu",
        )
        outbox.subscribe("triage", [CRASHED_TOPIC], triggers.hear)
