"""The sellers, and suspending one."""

from django.contrib import messages
from django.db.models import Count, Exists, F, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from access.signed_in import admin_required, user_of
from catalog import limits, sellers
from catalog.models import Offer, Seller
from catalog.selectors import shown
from common.errors import Refused
from common.pages import page_of
from common.wording import worded
from publishing.withheld import Shadow

PAGE_SIZE = 50
CHANGES_SHOWN = 50


@admin_required
@require_GET
def index(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").replace("\0", "").strip()[: limits.NAME_LENGTH]
    found = Seller.objects.filter(name__icontains=query)
    in_order = found.order_by(F("suspended_at").desc(nulls_last=True), "name")
    page = page_of(request, in_order, PAGE_SIZE)
    listed = Offer.objects.filter(seller__in=[each.pk for each in page], withdrawn_at=None)
    counts = dict(listed.values_list("seller").annotate(Count("pk")).order_by())
    rows = [(each, counts.get(each.pk, 0)) for each in page]
    return render(
        request, "console/sellers/list.html", {"page": page, "rows": rows, "query": query}
    )


@admin_required
@require_http_methods(["GET", "POST"])
def seller(request: HttpRequest, seller_id: int) -> HttpResponse:
    seller = get_object_or_404(Seller, pk=seller_id)
    reason, error = request.POST.get("reason", ""), ""
    if request.method == "POST":
        try:
            _change_standing(request, seller, reason)
        except Refused as refusal:
            error = worded(refusal)
        else:
            return redirect("seller", seller.pk)
    listed = seller.offers.filter(withdrawn_at=None)
    rivals = shown().filter(product=OuterRef("product")).exclude(seller=seller)
    context = {
        "seller": seller,
        **listed.aggregate(offers=Count("pk"), products=Count("product", distinct=True)),
        "sole_products": listed.filter(~Exists(rivals)).values("product").distinct().count(),
        "changes": seller.standing_changes.select_related("admin").order_by("-pk")[:CHANGES_SHOWN],
        "frozen": Shadow().frozen_offers(seller.pk),
        "reason": reason,
        "reason_length": sellers.REASON_LENGTH,
        "error": error,
    }
    return render(request, "console/sellers/seller.html", context)


def _change_standing(request: HttpRequest, seller: Seller, reason: str) -> None:
    action, admin = request.POST.get("action"), user_of(request)
    if action == "suspend" and sellers.suspend(seller=seller, reason=reason, admin=admin):
        messages.success(request, _("The seller is suspended."))
    elif action == "reinstate" and sellers.reinstate(seller=seller, reason=reason, admin=admin):
        messages.success(request, _("The seller is reinstated."))
    else:
        messages.warning(request, _("Nothing was changed."))
