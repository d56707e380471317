from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job


class PublishingConfig(AppConfig):
    name = "publishing"

    def ready(self) -> None:
        from jobs import outbox
        from publishing import triggers

        outbox.subscribe("publishing", triggers.TOPICS, triggers.hear)
        register_job(
            triggers.JOB,
            handler="publishing.publisher.publish_backlog",
            label=_("Publishing changes"),
            pending=triggers.has_work,
        )
