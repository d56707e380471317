from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job


class CatalogConfig(AppConfig):
    name = "catalog"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from catalog.photos.work import JOB, has_due_photos

        register_job(
            JOB,
            handler="catalog.photos.fetching.fetch_photos",
            label=_("Fetching photos"),
            pending=has_due_photos,
        )
