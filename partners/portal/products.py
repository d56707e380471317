"""Finding a published product, and selling it."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.http import require_http_methods, require_safe

from access.signed_in import seller_of
from catalog import limits
from catalog.attributes.wording import labelled
from catalog.models import Condition, Offer
from catalog.photos.files import photo_response
from catalog.photos.linking import IMPORT_LOCK
from catalog.text import one_line
from common.errors import Refused
from common.wording import worded
from feeds.batches import put_offers
from feeds.reading.fields import field_labels
from jobs.locks import lock
from matcher.lookup.requests import look_up_one, typed_offer
from matcher.review import presentation
from partners.portal.offers import A_DAY
from publishing.records import Record, photo_hash
from publishing.stored_records import record_named

MOST_FOUND = 10


class SellingForm(forms.Form):
    id = forms.CharField(label=gettext_lazy("Your id for it (SKU)"), max_length=limits.NAME_LENGTH)
    price = forms.CharField(
        label=gettext_lazy("Price"), max_length=40, widget=forms.TextInput({"inputmode": "decimal"})
    )
    currency = forms.RegexField(r"^[A-Za-z]{3}$", label=gettext_lazy("Currency"), max_length=3)
    condition = forms.ChoiceField(label=gettext_lazy("Condition"), choices=Condition.choices)
    shipping_price = forms.CharField(
        label=gettext_lazy("Shipping price"),
        max_length=40,
        required=False,
        widget=forms.TextInput({"inputmode": "decimal"}),
    )
    delivery_days = forms.IntegerField(
        label=gettext_lazy("Days to deliver"),
        min_value=0,
        max_value=limits.DELIVERY_DAYS,
        required=False,
    )


@require_safe
def search(request: HttpRequest) -> HttpResponse:
    query = one_line(request.GET.get("q", "").replace("\0", " "))[: limits.TITLE_LENGTH]
    context: dict[str, Any] = {"query": query}
    if query:
        try:
            found = look_up_one(typed_offer(query), most=MOST_FOUND)
        except Refused as refusal:
            context["error"] = worded(refusal, field_labels())
        else:
            context["results"] = [
                _shown(match.record)
                | {
                    "offer_count": match.offer_count,
                    "is_likely": match is found.likely,
                    "reasons": [*map(presentation.worded, match.reasons)],
                }
                for match in found.matches
            ]
            context["has_photos"] = any(each["photo"] for each in context["results"])
    return render(request, "partners/portal/products.html", context)


@require_http_methods(["GET", "POST"])
def sell(request: HttpRequest) -> HttpResponse:
    record, seller_id = _published(request), seller_of(request)
    own = Offer.objects.filter(seller=seller_id)
    usual = own.exclude(currency="").values_list("currency", flat=True).first()
    initial = {"currency": usual or (record["best_offer"] or {}).get("currency")}
    form = SellingForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        try:
            _list_offer(form.cleaned_data, record, seller_id)
        except Refused as refusal:
            form.add_error(None, worded(refusal, field_labels()))
        else:
            messages.success(
                request, gettext("Your offer is listed. It joins the product once it is checked.")
            )
            return redirect(reverse("portal-offer", query={"id": form.cleaned_data["id"]}))
    context = {"product": _shown(record), "form": form}
    return render(request, "partners/portal/sell.html", context, status=400 if form.errors else 200)


@require_safe
def photo(request: HttpRequest, size: str) -> FileResponse:
    if not (path := _published(request)["photo"]):
        raise Http404
    return photo_response(photo_hash(path), size, max_age=A_DAY)


def _published(request: HttpRequest) -> Record:
    record = record_named(request.GET.get("id", ""), offers=False)
    if record and record["redirect_to"]:
        record = record_named(record["redirect_to"], offers=False)
    if record is None:
        raise Http404
    return record


def _shown(record: Record) -> dict[str, Any]:
    axes = record["family"]["axes"] if record["family"] else {}
    return record | {"attributes": labelled(record["attributes"]), "axes": labelled(axes)}


@transaction.atomic
def _list_offer(typed: dict[str, Any], record: Record, seller_id: int) -> None:
    """A form that is sent twice changes nothing more."""
    lock(IMPORT_LOCK)
    others = Offer.objects.filter(seller=seller_id).exclude(for_product=record["id"])
    if others.filter(external_id=typed["id"]).exists():
        raise Refused(gettext("You have another offer with this id. Choose a new one."))
    offer = typed | {
        "for_product": record["id"],
        "title": record["title"],
        "product_type": record["category"] and record["category"]["path"],
    }
    report = put_offers(seller_id=seller_id, objects=[offer])
    if problems := report.rejected or report.warnings:
        raise Refused(problems[0]["reason"])
