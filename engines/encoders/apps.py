from django.apps import AppConfig


class EncodersConfig(AppConfig):
    name = "engines.encoders"

    def ready(self) -> None:
        from catalog.records.gallery import LOOK_FINDERS
        from engines.encoders.covers import looks_of

        LOOK_FINDERS.append(looks_of)
