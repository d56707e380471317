"""What a run does with each offer, for finding the one that crashes it."""

from django.db.models import QuerySet

from anomalies.core.wording import Wording
from anomalies.pipeline.assessing import assess
from anomalies.pipeline.changes import behind, scoring_grounds
from anomalies.pipeline.reading import load_goods
from anomalies.selectors import own_category_ids, settled_reasons
from anomalies.stored_models import Models
from catalog.models import Offer


def suspects() -> QuerySet[Offer]:
    return behind(Offer.objects.all(), scoring_grounds(Models.active(), own_category_ids()))


def rehearse(offer_ids: list[int]) -> None:
    goods = load_goods(offer_ids, own_category_ids())
    if models := Models.active():
        assess(goods, models, settled_reasons(offer_ids))
    else:
        Wording.fit(goods)
