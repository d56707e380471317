from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job


class CatalogConfig(AppConfig):
    name = "catalog"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from catalog import import_records, taxonomy
        from catalog.photos.work import JOB, has_due_photos
        from catalog.search import index as search_index
        from catalog.selectors import with_a_price_due
        from catalog.taxonomy import refiling

        register_job(
            JOB,
            handler="catalog.photos.fetching.fetch_photos",
            label=_("Fetching photos"),
            pending=has_due_photos,
        )
        register_job(
            taxonomy.JOB,
            handler="catalog.taxonomy.refiling.refile_offers",
            label=_("Refiling offers"),
            pending=refiling.has_work,
        )
        register_job(
            search_index.JOB,
            handler="catalog.search.index.extend_index",
            label=_("Indexing the catalog"),
            pending=search_index.has_work,
        )
        register_job(
            "sales",
            handler="catalog.importing.later_prices.apply_due_prices",
            label=_("Starting and ending sales"),
            pending=lambda: with_a_price_due().exists(),
        )
        register_job(
            import_records.REVERT_JOB,
            handler="catalog.importing.reverts.services.work",
            label=_("Reverting imports"),
            pending=import_records.has_work,
        )
