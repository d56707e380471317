"""What starts a search for anomalies."""

from django.db.models import Count, Q

from anomalies import names
from anomalies.core.prices import FEWEST_IN_PRODUCT
from anomalies.engine import ENGINE
from anomalies.models import Assessment
from anomalies.review.flags import refresh_flags
from catalog import topics
from catalog.models import Offer
from common.bulk import batches
from engines.runs.worklists import ask_for_survey, has_unscored, note_events
from jobs.models import Event
from jobs.services import request_job
from reviews.services import DECIDED_TOPIC

# These change some flags or prices, and call for a run only where they do.
_INDIRECT = (topics.OFFERS_RESTOCKED, topics.PRODUCTS_CHANGED, topics.SELLER_STANDING_CHANGED)
TOPICS = (*_INDIRECT, topics.CATEGORIES_CHANGED, topics.IMPORT_REVERTED, DECIDED_TOPIC)


def hear(events: list[Event]) -> None:
    for event in events:
        if event.topic == topics.SELLER_STANDING_CHANGED:
            _note_standing(event.payload["seller_id"])
    direct = [event for event in events if event.topic not in _INDIRECT]
    regrouped = [event for event in events if event.topic == topics.PRODUCTS_CHANGED]
    products = (pk for event in regrouped for pk in event.payload["product_ids"])
    if sum(_expire_prices(batch) for batch in batches(products)):
        direct += regrouped
    if any(event.topic == topics.POLICY_CHANGED for event in events):
        # The scores stand, so the queue need not wait for a run.
        refresh_flags()
    elif restocked := _restocked(events):
        # They may have been withdrawn, or listed again.
        refresh_flags(restocked)
    note_events(ENGINE, direct)
    ENGINE.request_runs(direct)


def _expire_prices(product_ids: list[int]) -> int:
    """A price and a category are judged against the product's others, and again as those change."""
    offers = Offer.objects.filter(product__in=product_ids)
    sizes = offers.values("product").annotate(size=Count("pk")).order_by()
    with_peers = sizes.filter(size__gt=FEWEST_IN_PRODUCT).values("product")
    shared = sizes.annotate(sellers=Count("seller", distinct=True)).filter(sellers__gt=1)
    concerned = Assessment.objects.filter(offer__in=offers).filter(
        Q(price_against_product=True)
        | Q(offer__price__gt=0, offer__product__in=with_peers)
        | Q(offer__product__in=shared.values("product"))
        | Q(evidence__sellers_disagree__gt=0)
        | Q(evidence__sellers_disagree__lt=0)
    )
    # As after a new price: its content's revision stands, so nothing is encoded again.
    return concerned.update(revision=0)


def _note_standing(seller_id: int) -> None:
    """Its flags go or come back, and the prices beside its own are judged again."""
    offers = Offer.objects.filter(seller=seller_id)
    refresh_flags(offers.values_list("pk", flat=True))
    for batch in batches(set(offers.values_list("product", flat=True))):
        _expire_prices(batch)
    ask_for_survey(ENGINE)
    request_job(kind=names.JOB)


def _restocked(events: list[Event]) -> list[int]:
    restocked = (e.payload["offer_ids"] for e in events if e.topic == topics.OFFERS_RESTOCKED)
    return [pk for offers in restocked for pk in offers]


def has_work() -> bool:
    return has_unscored(ENGINE)
