from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job
from recall import names


class RecallConfig(AppConfig):
    name = "recall"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from catalog.extent import sparingly
        from jobs import outbox
        from recall import review, triggers
        from reviews.registry import register
        from triage.registry import Engine, register_engine

        register_job(
            names.JOB,
            handler="recall.pipeline.run",
            label=_("Building the tag network"),
            queue="gpu",
            pending=sparingly(triggers.has_work),
        )
        register_engine(Engine(names.JOB, "recall.pipeline.rehearsal", reads_photos=False))
        outbox.subscribe("recall", triggers.TOPICS, triggers.hear)
        for queue in review.QUEUES:
            register(queue)
