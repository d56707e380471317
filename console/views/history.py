from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET

from access.signed_in import user_of
from catalog.models import Offer
from catalog.text import has_control_character
from common.pages import page_of
from console.products.history import Timeline
from console.products.views import named_product
from console.selectors import portrait

EVENTS_PER_PAGE = 50


@require_GET
def product(request: HttpRequest) -> HttpResponse:
    found = named_product(request)
    whole = portrait(found)
    context = {"product": found, "lead": whole.offers[0], "title": whole.title}
    return _page(request, Timeline.of_product(found), context)


@require_GET
def offer(request: HttpRequest) -> HttpResponse:
    seller, external_id = request.GET.get("seller", ""), request.GET.get("id", "")
    if has_control_character(seller + external_id):
        raise Http404
    offers = Offer.objects.select_related("seller", "product")
    found = get_object_or_404(offers, seller__name=seller, external_id=external_id)
    context = {"product": found.product, "lead": found, "offer": found, "title": found.title}
    return _page(request, Timeline.of_offer(found), context)


def _page(request: HttpRequest, timeline: Timeline, context: dict[str, Any]) -> HttpResponse:
    page = page_of(request, timeline.rows(), EVENTS_PER_PAGE)
    events = timeline.events(list(page), user_of(request))
    return render(request, "history/timeline.html", context | {"page": page, "events": events})
