from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job

BULK_UNDO_JOB = "retraction"


class ReviewsConfig(AppConfig):
    name = "reviews"

    def ready(self) -> None:
        from catalog.taxonomy.followers import register_follower

        items = self.get_model("ReviewItem")
        register_follower(items, offer_field="first_offer", may_be_unfiled=True)
        register_job(
            BULK_UNDO_JOB,
            handler="reviews.history.undoing.undo_in_bulk",
            label=_("Undoing decisions"),
        )
