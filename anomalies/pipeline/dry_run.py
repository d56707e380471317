"""What a run does with each offer, for finding the one that crashes it."""

from django.db.models import QuerySet

from anomalies.core.wording import Wording
from anomalies.pipeline.assessing import assess
from anomalies.pipeline.changes import behind, scoring_fingerprint
from anomalies.pipeline.reading import load_offers
from anomalies.pipeline.stored_models import Models
from anomalies.selectors import settled_reasons
from catalog.models import Offer
from catalog.taxonomy.category_names import own_category_ids


def suspects() -> QuerySet[Offer]:
    models = Models.active()
    return behind(Offer.objects.all(), models, own_category_ids(), scoring_fingerprint(models))


def dry_run(offer_ids: list[int]) -> None:
    offers = load_offers(offer_ids, outside_tree := own_category_ids())
    if models := Models.active():
        assess(offers, models, settled_reasons(offer_ids), outside_tree)
    else:
        Wording.fit(offers)
