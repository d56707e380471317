from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Q, QuerySet
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy, pgettext_lazy
from django.views.decorators.http import require_POST, require_safe

from access.signed_in import seller_of
from catalog import limits
from catalog.attributes.wording import column_label
from catalog.models import Offer
from catalog.photos.files import photo_response
from catalog.photos.selectors import photo_status
from catalog.search.terms import holding, read_terms, read_words
from catalog.taxonomy.category_names import own_category_ids
from catalog.taxonomy.selectors import in_sight
from common.errors import Refused
from common.pages import page_of, telling_refusals
from common.wording import worded
from feeds.importing.withdrawals import withdraw_offers
from partners.api.products import describe_product
from partners.appeals.filing import NOTE_LENGTH, appeals_of, file_appeal, withdraw_appeal
from partners.offers.standing import Basis, standings, with_flags
from partners.offers.unpublished import is_withheld, last_known_product

FILTERS = {
    "": gettext_lazy("All offers"),
    "listed": pgettext_lazy("offers", "Listed"),
    "flagged": pgettext_lazy("offers", "Flagged"),
    "withdrawn": pgettext_lazy("offers", "Withdrawn"),
}
A_DAY = 24 * 3600


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    own = Offer.objects.filter(seller_id=seller_of(request))
    query, show = request.GET.get("q", ""), request.GET.get("show", "")
    found = _filtered(_matching(own, query), show).select_related("photo")
    page = page_of(request, found.defer("description", "sent").order_by("external_id"))
    standing = standings(page)
    context = {
        "page": page,
        "rows": [(offer, standing[offer.pk]) for offer in page],
        "query": query,
        "show": show,
        "filters": FILTERS,
        "has_offers": own.exists(),
        "has_photos": any(offer.photo_id for offer in page),
    }
    return render(request, "partners/portal/offers.html", context)


@require_safe
def detail(request: HttpRequest) -> HttpResponse:
    return _offer_page(request, _named_offer(request))


@require_POST
def withdraw(request: HttpRequest) -> HttpResponse:
    offer = _named_offer(request)
    with telling_refusals(request):
        withdraw_offers(seller_id=offer.seller_id, ids=[offer.external_id])
    return _back_to(offer)


@require_POST
def appeal(request: HttpRequest) -> HttpResponse:
    offer, form = _named_offer(request), request.POST
    try:
        file_appeal(
            offer=offer,
            kind=form.get("kind", ""),
            note=form.get("note", ""),
            product=form.get("product", "").strip() or None,
            category=form.get("category", "").strip() or None,
        )
    except Refused as refusal:
        return _offer_page(request, offer, status=400, error=worded(refusal), typed=form.dict())
    messages.success(
        request, gettext("Your appeal is with the curators. Its outcome will be shown here.")
    )
    return _back_to(offer)


@require_safe
def appeals(request: HttpRequest) -> HttpResponse:
    page = page_of(request, appeals_of(seller_of(request)))
    return render(request, "partners/portal/appeals.html", {"page": page})


@require_POST
def drop_appeal(request: HttpRequest, appeal_id: UUID) -> HttpResponse:
    appeal = get_object_or_404(appeals_of(seller_of(request)), public_id=appeal_id)
    with telling_refusals(request):
        withdraw_appeal(appeal)
        messages.success(request, gettext("The appeal is taken back."))
    return redirect("portal-appeals")


@require_safe
def photo(request: HttpRequest, sha256: str, size: str) -> FileResponse:
    if not Offer.objects.filter(seller_id=seller_of(request), photo__sha256=sha256).exists():
        raise Http404
    return photo_response(sha256, size, max_age=A_DAY)


def _named_offer(request: HttpRequest) -> Offer:
    name = request.GET.get("id", "")
    if "\0" in name:
        raise Http404
    return get_object_or_404(Offer, seller_id=seller_of(request), external_id=name)


def _back_to(offer: Offer) -> HttpResponse:
    return redirect(reverse("portal-offer", query={"id": offer.external_id}))


def _offer_page(request: HttpRequest, offer: Offer, status: int = 200, **more: Any) -> HttpResponse:
    told = [each.as_told() for each in appeals_of(offer.seller_id).filter(offer=offer)]
    hidden = own_category_ids() | {offer.category_id}
    standing = standings([offer])[offer.pk]
    is_published = standing.basis != Basis.UNPUBLISHED
    if is_published:
        product = describe_product(offer.product, seller_id=offer.seller_id)
    else:
        known = last_known_product(standing.product or "", seller_id=offer.seller_id)
        product = known or {"title": offer.title}
    context = {
        "offer": offer,
        "standing": standing,
        "product": product,
        "can_appeal": is_published and not offer.withdrawn_at,
        "photo_status": photo_status(offer),
        "details": [(column_label(name), text) for name, text in offer.attributes.items()],
        "note_length": NOTE_LENGTH,
        "appeals": told,
        "under_appeal": {each.kind for each in told if each.status == "open"},
        "tree": [path for pk, path in in_sight().values_list("pk", "path") if pk not in hidden],
    }
    return render(request, "partners/portal/offer.html", context | more, status=status)


def _matching(offers: QuerySet[Offer], query: str) -> QuerySet[Offer]:
    query = query.replace("\0", " ").strip()[: limits.TITLE_LENGTH]
    words = read_words(query)
    if not words:
        return offers
    has_words = holding(read_terms(words))
    named = "imported_product" if is_withheld(query) else "product"
    return offers.filter(has_words | Q(**{f"{named}__public_id": query}))


def _filtered(offers: QuerySet[Offer], show: str) -> QuerySet[Offer]:
    if show == "flagged":
        return with_flags(offers)
    if show in ("listed", "withdrawn"):
        return offers.filter(withdrawn_at__isnull=show == "listed")
    return offers
