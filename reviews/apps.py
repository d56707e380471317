from django.apps import AppConfig

from jobs.registry import register_job

RETRACTION_JOB = "retraction"


class ReviewsConfig(AppConfig):
    name = "reviews"

    def ready(self) -> None:
        register_job(
            RETRACTION_JOB, handler="reviews.retractions.retract", label="Withdrawing decisions"
        )
