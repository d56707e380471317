from django.db.models import OuterRef, Subquery

from catalog.models import Offer
from catalog.search.products import described, find_products


def search_products(query="", **within):
    """Each with its oldest offer's `title`."""
    oldest = Offer.objects.filter(product=OuterRef("pk"), is_reverted=False).order_by("pk")
    found = described(find_products(query, **within).products)
    return found.annotate(title=Subquery(oldest.values("title")[:1]))
