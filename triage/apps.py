from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job
from triage import names


class TriageConfig(AppConfig):
    name = "triage"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from jobs import outbox
        from jobs.runner import CRASHED_TOPIC
        from triage import triggers

        register_job(
            names.JOB,
            handler="triage.search.find_culprits",
            label=_("Looking for the offer that crashed a run"),
            queue="gpu",
        )
        outbox.subscribe("triage", [CRASHED_TOPIC], triggers.hear)
