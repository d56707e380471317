from django.apps import AppConfig


class VersionsConfig(AppConfig):
    name = "engines.versions"
    label = "modelstore"  # names the tables

    def ready(self) -> None:
        from catalog.storage_marks import register_files
        from engines.versions.selectors import oldest_files

        register_files(oldest_files)
