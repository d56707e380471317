from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_GET, require_POST

from access.signed_in import user_of
from anomalies import browsing
from anomalies.models import Assessment
from anomalies.review.rulings import set_reference
from anomalies.selectors import flagged
from anomalies.tree_advice import tree_advice
from anomalies.views.histogram import suspicion_bars
from catalog.models import Category, Offer
from catalog.policies.services import load_policies
from catalog.selectors import unreverted
from catalog.taxonomy.category_names import own_category_ids
from catalog.text import quoted
from common.errors import Refused
from common.wording import worded
from reviews import departments

CATEGORIES_PER_PAGE = 50
REFERENCES_PER_PAGE = 24
EXTREMES_SHOWN = 8
FOUND_SHOWN = 7
LONGEST_QUERY = 200


@require_GET
def index(request: HttpRequest) -> HttpResponse:
    query = _query(request)
    healths, own = browsing.healths(), own_category_ids()
    found = [each for each in healths if browsing.holds_words(each.category, query)]
    context = {
        "query": query,
        "page": Paginator(found, CATEGORIES_PER_PAGE).get_page(request.GET.get("page")),
        "own_ids": own,
        "advice": None if query else tree_advice(),
        "unmapped": sum(each.category.pk in own for each in healths),
        "unfiled": unreverted().filter(category=None).count(),
    }
    return render(request, "anomalies/categories.html", context)


@require_GET
def search(request: HttpRequest) -> HttpResponse:
    """Where the desk may move an offer to."""
    query, current = _query(request), request.GET.get("except")
    matching = browsing.search_tree(query) if query else []
    found = [each for each in matching if str(each.pk) != current]
    context = {"query": query, "found": found[:FOUND_SHOWN], "more": len(found[FOUND_SHOWN:])}
    return render(request, "anomalies/found.html", context)


@require_GET
def detail(request: HttpRequest, category_id: int) -> HttpResponse:
    category = get_object_or_404(Category, pk=category_id)
    health = next(iter(browsing.healths(category)), None)
    flag_at = load_policies().value("flag_at", category.pk)
    references = browsing.references(category)
    page = Paginator(references, REFERENCES_PER_PAGE).get_page(request.GET.get("page"))
    most, least = browsing.extremes(category, EXTREMES_SHOWN)
    shown = [*page, *most, *least]
    on_page = Offer.objects.filter(pk__in=[offer.pk for offer in shown])
    context = {
        "category": category,
        "is_own_name": category.pk in own_category_ids(),
        "may_change": departments.has_category(user_of(request), category.pk),
        "health": health,
        "advice": tree_advice(category),
        "reasons": browsing.flags_by_reason(category),
        "flag_at": flag_at,
        "bars": suspicion_bars(Assessment.objects.filter(offer__category=category), flag_at),
        "page": page,
        "most_typical": most,
        "least_typical": least,
        "pictured": any(offer.trusted_photo for offer in shown),
        "reference_ids": set(references.values_list("pk", flat=True)),
        "flagged_ids": set(flagged(on_page).values_list("pk", flat=True)),
    }
    return render(request, "anomalies/category.html", context)


@require_POST
def refer(request: HttpRequest, category_id: int) -> HttpResponse:
    category = get_object_or_404(Category, pk=category_id)
    departments.require(departments.has_category(user_of(request), category.pk))
    adding = "add" in request.POST
    member = forms.ModelChoiceField(category.offers.all())
    try:
        offer = member.clean(request.POST.get("add" if adding else "remove"))
        set_reference(offer_id=offer.pk, curator=user_of(request), on=adding)
    except forms.ValidationError:
        messages.warning(request, gettext("That offer is no longer in this category."))
    except Refused as refusal:
        messages.warning(request, worded(refusal))
    else:
        if adding:
            done = gettext("%(title)s is now a reference.")
        else:
            done = gettext("%(title)s is no longer a reference.")
        messages.success(request, done % {"title": quoted(offer.title, 80)})
    return redirect("category", category.pk)


def _query(request: HttpRequest) -> str:
    return request.GET.get("q", "")[:LONGEST_QUERY].strip()
