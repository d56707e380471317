from django.apps import AppConfig

from jobs.registry import register_job

UPLOADS_JOB = "uploads"


class PartnersConfig(AppConfig):
    name = "partners"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from partners.selectors import has_unfinished_uploads

        register_job(
            UPLOADS_JOB,
            handler="partners.services.import_uploads",
            label="Importing uploads",
            pending=has_unfinished_uploads,
        )
