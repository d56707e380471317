"""Merging two products, and splitting offers off one. Each is shown first, and then done."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from access.signed_in import user_of
from catalog.models import Product
from catalog.search.products import described, find_products
from catalog.selectors import resolve_product
from common.errors import Refused
from common.pages import key_in, keys_in, page_of, telling_refusals
from common.wording import worded
from console.products.views import named_product, own_product
from console.selectors import portrait, search_results
from console.templatetags.frame import product_url
from matcher.review.answers.arranging import Arrangement, merge_products, split_offers
from matcher.review.answers.contradictions import EARLIER_SHOWN, with_offers
from matcher.review.differences import mark_differences
from matcher.review.presentation import compare_facts
from matcher.selectors import likeliest_products
from reviews import departments
from reviews.models import Decision
from reviews.selectors import hidden_from
from reviews.services import undo_decision

MOST_CANDIDATES = 1000
CANDIDATES_PER_PAGE = 20


@require_http_methods(["GET", "POST"])
def merge(request: HttpRequest) -> HttpResponse:
    product = own_product(request)
    if "other" not in request.GET:
        return _search(request, product)
    if (other := resolve_product(request.GET["other"])) is None:
        raise Http404
    departments.require(departments.has_product(user_of(request), other.pk))
    try:
        if request.method == "POST":
            given = merge_products(one=product.pk, other=other.pk, **_confirmation(request))
            return _done(product, given)
        plan = Arrangement.merge(product.pk, other.pk)
    except Refused as refusal:
        return _refused(request, product, refusal)
    one, another = sides = portrait(product), portrait(other)
    context = {
        "sides": sides,
        "titles": [
            mark_differences(one.title, another.title),
            mark_differences(another.title, one.title),
        ],
        "facts": compare_facts(one.offers[0], another.offers[0]),
    }
    return render(request, "console/merge.html", context | _to_confirm(request, product, plan))


@require_http_methods(["GET", "POST"])
def split(request: HttpRequest) -> HttpResponse:
    product = own_product(request)
    leaving, singly = keys_in(request.GET, "offer"), "singly" in request.GET
    try:
        if request.method == "POST":
            confirmed = _confirmation(request)
            given = split_offers(product=product.pk, leaving=leaving, singly=singly, **confirmed)
            return _done(product, given)
        plan = Arrangement.split(product.pk, leaving, singly=singly)
    except Refused as refusal:
        return _refused(request, product, refusal)
    whole = portrait(product)
    offers = {offer.pk: offer for offer in whole.offers}
    staying, *parts = ([offers[pk] for pk in group if pk in offers] for group in plan.groups)
    context = {"whole": whole, "staying": staying, "parts": parts}
    return render(request, "console/split.html", context | _to_confirm(request, product, plan))


@require_POST
def undo(request: HttpRequest) -> HttpResponse:
    product = named_product(request)
    decision = key_in(request.POST, "decision")
    if given := Decision.objects.filter(pk=decision).first():
        departments.require(departments.has_decision(user_of(request), given))
    with telling_refusals(request):
        undo_decision(decision_id=decision, curator=user_of(request))
        messages.success(request, _("Undone. The products are as they were before."))
    return redirect(product_url(product))


def _search(request: HttpRequest, product: Product) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    sought = find_products(query)
    found = described(sought.products).exclude(pk=product.pk)
    if query:
        page = page_of(request, found[:MOST_CANDIDATES], CANDIDATES_PER_PAGE)
    else:
        likeliest = likeliest_products(product.pk, limit=CANDIDATES_PER_PAGE)
        ranked = sorted(found.filter(pk__in=likeliest), key=lambda each: likeliest.index(each.pk))
        page = Paginator(ranked, CANDIDATES_PER_PAGE).get_page(1)
    results = search_results(list(page))
    context = {
        "whole": portrait(product),
        "query": query,
        "respelled": sought.respelled,
        "page": page,
        "results": results,
        "foreign": departments.foreign_products(user_of(request), [each.pk for each in page]),
    }
    return render(request, "console/merge_search.html", context)


def _to_confirm(request: HttpRequest, product: Product, plan: Arrangement) -> dict[str, Any]:
    hidden = hidden_from(user_of(request)).filter(pk__among=[d.pk for d in plan.contradicted])
    blind = set(hidden.values_list("pk", flat=True))
    earlier = [decision for decision in plan.contradicted if decision.pk not in blind]
    return {
        "product": product,
        "seal": str(plan.seal),
        "earlier": with_offers(earlier[:EARLIER_SHOWN]),
        "earlier_count": len(earlier),
        "hidden_count": len(blind),
        "replaced_count": len(plan.contradicted),
    }


def _confirmation(request: HttpRequest) -> dict[str, Any]:
    return {"curator": request.user, "seal": next(iter(keys_in(request.POST, "seal")), -1)}


def _done(product: Product, given: list[Decision]) -> HttpResponse:
    now = resolve_product(product.public_id) or product
    return redirect(reverse("product", query={"id": now.public_id, "done": given[0].pk}))


def _refused(request: HttpRequest, product: Product, refusal: Refused) -> HttpResponse:
    messages.warning(request, worded(refusal))
    return redirect(product_url(product))
