from django.apps import AppConfig


class PartnersConfig(AppConfig):
    name = "partners"

    def ready(self) -> None:
        from catalog.taxonomy.followers import register_follower
        from partners import triggers

        triggers.connect()
        register_follower(self.get_model("Appeal"))
