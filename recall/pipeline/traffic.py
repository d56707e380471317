"""Tells the review queues which offers shoppers meet most."""

from datetime import timedelta

from django.db.models import Count, Max

from catalog.models import Offer
from common.bulk import batches
from recall.models import MICROSECONDS, ShopperEvent
from reviews.traffic import record_traffic

# Counted back from the latest event, so that an imported history counts too.
WINDOW = timedelta(days=30)


def write_traffic() -> None:
    """Shoppers see products, so each offer counts the events of its whole product."""
    latest = ShopperEvent.objects.aggregate(at=Max("at"))["at"] or 0
    recent = ShopperEvent.objects.filter(at__gte=latest - WINDOW.total_seconds() * MICROSECONDS)
    events = dict(recent.values_list("offer__product").annotate(total=Count("pk")).order_by())
    offers = Offer.objects.values_list("pk", "product")
    record_traffic(
        {
            offer: events[product]
            for products in batches(events)
            for offer, product in offers.filter(product__in=products)
        }
    )
