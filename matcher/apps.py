from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from jobs.registry import register_job
from matcher import names


class MatcherConfig(AppConfig):
    name = "matcher"

    def ready(self) -> None:
        from catalog.families.evidence import LINK_FINDERS
        from catalog.records.composing import SALES_TALK_FINDERS
        from catalog.topics import FAMILIES_CHANGED, OFFERS_STORED
        from engines.runs.registry import register_engine
        from feeds.importing.report import PRODUCT_FINDERS
        from feeds.reverts.followers import register_follower
        from jobs import outbox
        from matcher import triggers, variants
        from matcher.engine import ENGINE
        from matcher.review.queue import MatchQueue, hear_of_offers
        from reviews.registry import register

        register_job(
            names.REVERT_JOB,
            handler="matcher.runs.reverts.finish_reverts",
            label=_("Reverting runs"),
            pending=triggers.has_reverts,
        )
        register_engine(
            ENGINE, topics=triggers.TOPICS, hear=triggers.hear, has_work=triggers.has_work
        )
        outbox.subscribe("unclear-pairs", [OFFERS_STORED], hear_of_offers)
        outbox.subscribe("variant-questions", [FAMILIES_CHANGED], variants.hear_of_families)
        LINK_FINDERS.append(variants.links_between_variants)
        SALES_TALK_FINDERS.append(triggers.sales_talk)
        PRODUCT_FINDERS.append(triggers.likely_products)
        register(MatchQueue())
        register_follower(triggers.revert_follower)
