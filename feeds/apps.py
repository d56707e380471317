from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job


class FeedsConfig(AppConfig):
    name = "feeds"

    def ready(self) -> None:
        from catalog import topics
        from catalog.selectors import with_a_price_due
        from catalog.storage_marks import register_file_field
        from feeds.importing import records
        from feeds.models import Upload
        from feeds.scheduled.services import FEEDS_JOB, due_feeds
        from feeds.scheduled.warnings import hear_uploads
        from feeds.uploads import selectors, services
        from jobs import outbox

        register_job(
            "sales",
            handler="feeds.importing.later_prices.apply_due_prices",
            label=_("Starting and ending sales"),
            pending=lambda: with_a_price_due().exists(),
        )
        register_job(
            records.REVERT_JOB,
            handler="feeds.reverts.services.work",
            label=_("Reverting imports"),
            pending=records.has_work,
        )
        register_job(
            services.UPLOADS_JOB,
            handler="feeds.uploads.worker.import_uploads",
            label=_("Importing uploads"),
            pending=selectors.has_upload_work,
        )
        register_job(
            FEEDS_JOB,
            handler="feeds.scheduled.fetching.fetch_due",
            label=_("Fetching feeds"),
            pending=lambda: due_feeds().exists(),
        )
        outbox.subscribe(FEEDS_JOB, [services.UPLOAD_FINISHED], hear_uploads)
        outbox.subscribe("uploads", [topics.IMPORT_REVERTED], services.hear_reverts)
        register_file_field(Upload, "file")
        register_file_field(Upload, "long_report")
