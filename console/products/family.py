"""A product's family: its members, and joining and parting them."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from access.signed_in import user_of
from catalog.attributes.wording import label_of
from catalog.families import arranging
from catalog.families.selectors import family_of
from catalog.models import Product
from catalog.search.products import described, find_products
from catalog.selectors import resolve_product
from common.errors import Refused
from common.pages import keys_in, telling_refusals
from console.products.selector import axis_names
from console.products.views import own_product
from console.selectors import portrait, search_results, visible_family
from matcher.selectors import likeliest_products
from publishing.publisher import publish_now
from reviews import departments

MOST_CANDIDATES = 10


@require_http_methods(["GET", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    product = own_product(request)
    if request.method == "POST":
        with telling_refusals(request):
            messages.success(request, _change(request, product))
            publish_now([product.pk])
        return redirect(request.get_full_path())
    family, query = visible_family(product.pk, user_of(request)), request.GET.get("q", "").strip()
    names = axis_names(family)
    members = search_results(list(described(Product.objects.filter(pk__in=family)).order_by("pk")))
    candidates = search_results(_candidates(product, query, taken={product.pk, *family}))
    context = {
        "whole": portrait(product),
        "family_id": family[product.pk].family if family else "",
        "axes": [*map(label_of, names)],
        "members": [
            (each, [family[each.product.pk].axes.get(name) for name in names]) for each in members
        ],
        "acts": arranging.acts_on(product.pk).select_related("curator"),
        "query": query,
        "results": candidates,
        "foreign": departments.foreign_products(
            user_of(request), [c.product.pk for c in candidates]
        ),
    }
    return render(request, "console/family.html", context)


def _change(request: HttpRequest, product: Product) -> str:
    curator, sent = user_of(request), request.POST
    other = resolve_product(sent.get("join", ""))
    concerned = {*family_of(product.pk), *([other.pk, *family_of(other.pk)] if other else ())}
    departments.require(not departments.foreign_products(curator, concerned))
    if "undo" in sent:
        arranging.undo_act(product=product.pk, act=sent["undo"], curator=curator)
        return _("Undone.")
    if "join" not in sent:
        arranging.part_family(product=product.pk, leaving=keys_in(sent, "leaving"), curator=curator)
        return _("The family is parted.")
    if other is None:
        raise Refused(_("There is no such product."))
    arranging.join_families(one=product.pk, other=other.pk, curator=curator)
    return _("They are one family now.")


def _candidates(product: Product, query: str, *, taken: set[int]) -> list[Product]:
    found = described(find_products(query).products).exclude(pk__in=taken)
    if query:
        return list(found[:MOST_CANDIDATES])
    likeliest = likeliest_products(product.pk, limit=MOST_CANDIDATES)
    return sorted(found.filter(pk__in=likeliest), key=lambda each: likeliest.index(each.pk))
