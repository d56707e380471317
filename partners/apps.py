from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job

UPLOADS_JOB = "uploads"


def _has_upload_work() -> bool:
    # Loads every feed reader, which most commands have no use for.
    from partners.uploads.selectors import has_upload_work

    return has_upload_work()


class PartnersConfig(AppConfig):
    name = "partners"

    def ready(self) -> None:
        from catalog.taxonomy.followers import register_follower
        from partners import triggers

        triggers.connect()
        register_follower(self.get_model("Appeal"))
        register_job(
            UPLOADS_JOB,
            handler="partners.uploads.worker.import_uploads",
            label=_("Importing uploads"),
            pending=_has_upload_work,
        )
