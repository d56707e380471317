from django.apps import AppConfig


class AnomaliesConfig(AppConfig):
    name = "anomalies"

    def ready(self) -> None:
        from anomalies import triggers
        from anomalies.engine import ENGINE
        from anomalies.review.queue import AnomalyQueue
        from catalog.taxonomy.followers import register_follower
        from engines.runs.registry import register_engine
        from reviews.registry import register

        register_engine(
            ENGINE, topics=triggers.TOPICS, hear=triggers.hear, has_work=triggers.has_work
        )
        register(AnomalyQueue())
        register_follower(self.get_model("Ruling"), offer_field="offer")
