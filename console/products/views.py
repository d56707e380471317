from urllib.parse import urlencode

from django import forms
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET, require_safe

from access.signed_in import user_of
from catalog import limits
from catalog.attributes.wording import label_of
from catalog.models import Product, Seller
from catalog.photos.files import photo_response
from catalog.photos.selectors import load_photos
from catalog.policies.services import load_policies
from catalog.products.best_offers import best_offers, competing
from catalog.search.products import Found, find_products
from catalog.search.products import page_of as products_page
from catalog.selectors import resolve_product, unreverted
from catalog.taxonomy.choices import CategoryField
from common.choices import LongChoiceField
from common.pages import keys_in, page_of
from console.overview.census import product_count
from console.products.selector import selector
from console.selectors import category_path, members, portrait, search_results, visible_family
from matcher import names
from recall.browsing.products import product_in_network
from reviews import departments
from reviews.models import Decision
from reviews.selectors import hidden_from, standing_decisions

PRODUCTS_PER_PAGE = 40
OFFERS_PER_PAGE = 100
FORMER_IDS_SHOWN = 8
A_YEAR = 365 * 24 * 3600


class SearchForm(forms.Form):
    q = forms.CharField(
        label=gettext_lazy("Search"),
        required=False,
        max_length=limits.TITLE_LENGTH,
        widget=forms.SearchInput(
            {"placeholder": gettext_lazy("Words, barcode, product or offer id"), "autofocus": True}
        ),
    )
    category = CategoryField(empty_label=gettext_lazy("All categories"))
    seller = LongChoiceField(
        Seller.objects.all(), shown="name", required=False, empty_label=gettext_lazy("All sellers")
    )


@require_GET
def search(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    found = Found(Product.objects.none(), at_least=0, is_counted=True)
    if form.is_valid():
        wanted = form.cleaned_data
        found = find_products(wanted["q"], category=wanted["category"], seller=wanted["seller"])
    after, before = (request.GET.get(name, "") for name in ("after", "before"))
    page = products_page(found.products, length=PRODUCTS_PER_PAGE, after=after, before=before)
    results = search_results(page.products)
    context = {
        "form": form,
        "respelled": found.respelled,
        "page": page,
        "total": product_count() if found.at_least is None else found.at_least,
        "has_more": found.at_least is not None and not found.is_counted,
        "results": results,
        "has_photos": any(result.photo for result in results),
        "catalog_is_empty": not unreverted().exists(),
    }
    return render(request, "console/search.html", context)


@require_GET
def product(request: HttpRequest) -> HttpResponse:
    public_id, found = request.GET.get("id", ""), named_product(request)
    if found.public_id != public_id:
        # Not permanent: an undo gives the id its own product back.
        return redirect(reverse("product", query={"id": found.public_id, "from": public_id}))
    whole = portrait(found)
    offers = whole.offers
    former_ids = found.redirects.order_by("pk").values_list("public_id", flat=True)
    contests = best_offers(competing(offers), load_policies(), whole.record.category)
    reader = user_of(request)
    hidden = hidden_from(reader).filter(item__first_offer__product=found)
    blind = set(hidden.values_list("item__first_offer", "item__second_offer"))
    page = page_of(request, members(offers, blind), OFFERS_PER_PAGE)
    load_photos([member.offer for member in page])
    came_from = request.GET.get("from", "")
    context = {
        "product": found,
        "named": "?" + urlencode({"id": public_id}),
        "title": whole.title,
        "record": whole.record,
        "may_change": departments.has_product(reader, found.pk),
        "blind_offers": {offer for offer, other in blind if other is None},
        "done": _just_done(request),
        "category": category_path(whole.record),
        "attributes": [
            (label_of(name), each) for name, each in whole.record.attributes.items() if each.text
        ],
        "selector": selector(found.pk, visible_family(found.pk, reader)),
        "network": product_in_network(offers, reader),
        "contests": contests,
        "winners": [contest.winner for contest in contests],
        "seller_count": len({offer.seller_id for offer in offers}),
        "page": page,
        "cover": whole.cover,
        "former_ids": former_ids[:FORMER_IDS_SHOWN],
        "former_id_count": former_ids.count(),
        "came_from": came_from if came_from and resolve_product(came_from) == found else "",
    }
    return render(request, "console/product.html", context)


@require_safe
def photo(request: HttpRequest, sha256: str, size: str) -> FileResponse:
    return photo_response(sha256, size, max_age=A_YEAR)


def named_product(request: HttpRequest) -> Product:
    if (found := resolve_product(request.GET.get("id", ""))) is None:
        raise Http404
    return found


def own_product(request: HttpRequest) -> Product:
    """The named product, for a page that changes it."""
    product = named_product(request)
    departments.require(departments.has_product(user_of(request), product.pk))
    return product


def _just_done(request: HttpRequest) -> Decision | None:
    """The curator's merge or split that led here, while it can be undone."""
    own = standing_decisions(names.QUEUE).filter(curator=request.user.pk)
    return own.filter(pk__in=keys_in(request.GET, "done"), detail__has_key=names.BY_HAND).first()
