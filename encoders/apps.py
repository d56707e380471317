from django.apps import AppConfig


class EncodersConfig(AppConfig):
    name = "encoders"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from encoders.covers import placeholders_among
        from publishing.records import PLACEHOLDER_FINDERS

        PLACEHOLDER_FINDERS.append(placeholders_among)
