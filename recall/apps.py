from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job
from recall import names


class RecallConfig(AppConfig):
    name = "recall"

    def ready(self) -> None:
        from catalog.extent import sparingly
        from engines.runs.registry import Engine, register_engine
        from jobs import outbox
        from recall import triggers
        from recall.review import queues
        from reviews.registry import register

        register_job(
            names.JOB,
            handler="recall.pipeline.run",
            label=_("Building the tag network"),
            queue="gpu",
            pending=sparingly(triggers.has_work),
        )
        register_engine(Engine(names.JOB, "recall.pipeline.dry_run", reads_photos=False))
        outbox.subscribe("recall", triggers.TOPICS, triggers.hear)
        for queue in queues.QUEUES:
            register(queue)
