from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job


class CatalogConfig(AppConfig):
    name = "catalog"

    def ready(self) -> None:
        from catalog import taxonomy
        from catalog.photos.work import JOB, has_due_photos
        from catalog.search import index as search_index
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
