from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET

from access.signed_in import user_of
from recall.browsing.directory import STATES, search_tags
from recall.browsing.graph import draw
from recall.browsing.record import answers_on_tag
from recall.serving.current import ranker_for
from recall.serving.summaries import ProductList
from recall.serving.tags import Tag, tag_with_key
from recall.views.common import asked, needs_network

TAGS_PER_PAGE = 50
NEIGHBOURS_IN_LIST = 4
NEIGHBOURS_PER_PAGE = 20
PRODUCTS_SHOWN = 10


@require_GET
@needs_network
def index(request: HttpRequest) -> HttpResponse:
    ranker = ranker_for(user_of(request))
    query, state = asked(request, "q"), asked(request, "state")
    found = search_tags(ranker, query, state)
    page = Paginator(found, TAGS_PER_PAGE).get_page(request.GET.get("page"))
    tags = [Tag(ranker, position) for position in page]
    context = {
        "query": query,
        "state": state,
        "states": STATES,
        "page": page,
        "rows": [(tag, [each.tag for each in tag.neighbours(NEIGHBOURS_IN_LIST)]) for tag in tags],
    }
    return render(request, "recall/tags.html", context)


@require_GET
@needs_network
def detail(request: HttpRequest) -> HttpResponse:
    tag = tag_with_key(key := asked(request, "key"), ranker_for(user_of(request)))
    if tag is None:
        return render(request, "recall/no_tag.html", {"key": key}, status=404)
    neighbours = tag.neighbours(len(tag.ranker.index.vocabulary))
    answers = answers_on_tag(tag, user_of(request))
    context = {
        "tag": tag,
        "graph": draw(tag, neighbours),
        "page": Paginator(neighbours, NEIGHBOURS_PER_PAGE).get_page(request.GET.get("page")),
        "synonyms": tag.synonyms(),
        "products": ProductList.of_cards(tag.products(PRODUCTS_SHOWN)),
        "answers": answers,
        "is_answered": any(answer.about == [tag] for answer in answers),
    }
    return render(request, "recall/tag.html", context)
