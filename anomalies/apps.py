from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from anomalies import names
from jobs.registry import register_job


class AnomaliesConfig(AppConfig):
    name = "anomalies"

    def ready(self) -> None:
        from anomalies import triggers
        from anomalies.review.queue import AnomalyQueue
        from catalog.extent import sparingly
        from catalog.taxonomy.followers import register_follower
        from engines.runs.registry import Engine, register_engine
        from jobs import outbox
        from reviews.registry import register

        register_job(
            names.JOB,
            handler="anomalies.pipeline.run",
            label=_("Finding anomalies"),
            queue="gpu",
            pending=sparingly(triggers.has_work),
        )
        register_job(
            names.FRESH_JOB,
            handler="anomalies.pipeline.runs.run_fresh",
            label=_("Checking new uploads"),
            queue="gpu",
        )
        register_engine(Engine(names.JOB, "anomalies.pipeline.dry_run", (names.FRESH_JOB,)))
        outbox.subscribe("anomalies", triggers.TOPICS, triggers.hear)
        register(AnomalyQueue())
        register_follower(self.get_model("Ruling"), offer_field="offer")
