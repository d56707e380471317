from django.apps import AppConfig


class EncodersConfig(AppConfig):
    name = "engines.encoders"

    def ready(self) -> None:
        from engines.encoders.covers import placeholders_among
        from publishing.records import PLACEHOLDER_FINDERS

        PLACEHOLDER_FINDERS.append(placeholders_among)
