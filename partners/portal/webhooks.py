from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from access.signed_in import seller_of
from common.errors import Refused
from common.pages import page_of, telling_refusals
from common.wording import worded
from partners.models import Webhook
from partners.webhooks.messages import EVENT_TYPES
from partners.webhooks.selectors import deliveries_of, webhooks_of
from partners.webhooks.services import create_webhook, delete_webhook, retry_delivery, send_test

DELIVERIES_PER_PAGE = 25
EVENTS = {
    "upload.finished": gettext_lazy("An upload has finished"),
    "offer.matched": gettext_lazy("An offer moved to another product"),
    "offer.moved": gettext_lazy("An offer moved to another category"),
    "offer.flagged": gettext_lazy("An offer was flagged"),
    "appeal.decided": gettext_lazy("An appeal was decided"),
    "feed.warning": gettext_lazy("A feed has failed or gone stale"),
}


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def index(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {
        "webhooks": webhooks_of(seller_of(request)),
        "events": {name: EVENTS.get(name, name) for name in EVENT_TYPES},
        "chosen": EVENT_TYPES,
    }
    if request.method == "POST":
        url, events = request.POST.get("url", ""), request.POST.getlist("events")
        try:
            context["added"] = _create_once(seller_of(request), url, events)
        except Refused as refusal:
            context |= {"error": worded(refusal), "url": url, "chosen": events}
    status = 400 if "error" in context else 200
    return render(request, "partners/portal/webhooks.html", context, status=status)


@require_safe
def detail(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    webhook = _own_webhook(request, webhook_id)
    page = page_of(request, deliveries_of(webhook), DELIVERIES_PER_PAGE)
    context = {
        "webhook": webhook,
        "page": page,
        "is_sending": any(each.status == "pending" for each in page),
    }
    return render(request, "partners/portal/webhook.html", context)


@require_POST
def test(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    with telling_refusals(request):
        send_test(_own_webhook(request, webhook_id))
    return redirect("portal-webhook", webhook_id)


@require_POST
def retry(request: HttpRequest, webhook_id: UUID, delivery_id: UUID) -> HttpResponse:
    deliveries = deliveries_of(_own_webhook(request, webhook_id))
    with telling_refusals(request):
        retry_delivery(get_object_or_404(deliveries, public_id=delivery_id))
    return redirect("portal-webhook", webhook_id)


@require_POST
def delete(request: HttpRequest, webhook_id: UUID) -> HttpResponse:
    delete_webhook(_own_webhook(request, webhook_id))
    messages.success(request, gettext("The webhook is deleted."))
    return redirect("portal-webhooks")


def _own_webhook(request: HttpRequest, webhook_id: UUID) -> Webhook:
    return get_object_or_404(webhooks_of(seller_of(request)), public_id=webhook_id)


def _create_once(seller_id: int, url: str, events: list[str]) -> Webhook:
    """Addresses differ, so that reloading the page adds no second webhook."""
    if url.strip() in webhooks_of(seller_id).values_list("url", flat=True):
        raise Refused(
            gettext("You already have a webhook for this address. Delete it to start afresh.")
        )
    return create_webhook(seller_id=seller_id, url=url, events=events)
