from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from recall.browsing import directory
from recall.serving import lookups
from recall.serving.current import current_ranker
from recall.serving.summaries import ProductList
from recall.serving.tags import Tag
from recall.views.common import asked, needs_network

SHOPPERS_PER_PAGE = 50
EVENTS_PER_PAGE = 15
RECOMMENDED = 10
TAGS_SHOWN = 12
SIMILAR_SHOWN = 6


@require_GET
def index(request: HttpRequest) -> HttpResponse:
    query = asked(request, "q")
    found = directory.search_shoppers(query)
    page = Paginator(found, SHOPPERS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"query": query, "page": page, "rows": directory.activities(list(page))}
    return render(request, "recall/shoppers.html", context)


@require_GET
@never_cache
@needs_network
def preview(request: HttpRequest) -> HttpResponse:
    """A name without events is previewed too, since the storefront gets an answer for it."""
    name, ranker = asked(request, "name"), current_ranker()
    events = directory.shopper_events(name)
    page = Paginator(events, EVENTS_PER_PAGE).get_page(request.GET.get("page"))
    profile = [
        (Tag(ranker, position), share)
        for label, share in lookups.shopper_profile(name, limit=TAGS_SHOWN)
        if (position := ranker.network.find(label)) is not None
    ]
    context = {
        "name": name,
        "page": page,
        "history": directory.history(list(page)),
        "profile": profile,
        "recommended": ProductList.of_results(
            lookups.recommend_for_shopper(name, limit=RECOMMENDED)
        ),
        "similar": lookups.similar_shoppers(name, limit=SIMILAR_SHOWN),
    }
    return render(request, "recall/shopper.html", context)
