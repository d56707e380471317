from django.apps import AppConfig


class VersionsConfig(AppConfig):
    name = "engines.versions"
    label = "modelstore"  # names the tables
