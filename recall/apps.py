from django.apps import AppConfig


class RecallConfig(AppConfig):
    name = "recall"

    def ready(self) -> None:
        from engines.runs.registry import register_engine
        from recall import triggers
        from recall.engine import ENGINE
        from recall.review import queues
        from reviews.registry import register

        register_engine(
            ENGINE, topics=triggers.TOPICS, hear=triggers.hear, has_work=triggers.has_work
        )
        for queue in queues.QUEUES:
            register(queue)
