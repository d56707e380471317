"""Files that are fetched from an address. An admin sees and adds those of any seller."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from access.signed_in import user_of
from catalog.models import Seller
from catalog.sellers import clean_seller_name
from catalog.text import quoted
from common.errors import Refused
from common.pages import key_in, page_of
from common.wording import worded
from feeds.models import ScheduledFeed, Upload
from feeds.scheduled.services import add_feed, feeds_of, fetch_now
from partners.portal import wording

INTERVALS = {
    1: gettext_lazy("Every hour"),
    6: gettext_lazy("Every 6 hours"),
    24: gettext_lazy("Every day"),
    168: gettext_lazy("Every week"),
}


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def index(request: HttpRequest) -> HttpResponse:
    context: dict[str, Any] = {"typed": request.POST.dict() or request.GET.dict()}
    if request.method == "POST":
        try:
            form = request.POST
            add_feed(
                seller_id=_seller(request),
                url=form.get("url", ""),
                mode=form.get("mode", ""),
                every_hours=key_in(form, "every_hours"),
            )
        except Refused as refusal:
            context["error"] = worded(refusal)
        else:
            return redirect("portal-feeds")
    latest = Upload.objects.filter(feed=OuterRef("pk")).order_by("-pk").values("public_id")[:1]
    feeds = _visible(request).select_related("seller").annotate(latest=Subquery(latest))
    # Those with a warning come first.
    page = page_of(request, feeds.order_by("-warning", "seller__name", "pk"))
    context |= {
        "page": page,
        "rows": [
            (feed, wording.MODES[feed.mode][0], feed.due_at <= timezone.now()) for feed in page
        ],
        "intervals": {str(hours): label for hours, label in INTERVALS.items()},
        "modes": wording.modes_for(None),
        "mode": request.POST.get("mode", Upload.Mode.MERGE),
    }
    context["is_fetching"] = any(is_due for *_, is_due in context["rows"])
    return render(
        request, "partners/portal/feeds.html", context, status=400 if "error" in context else 200
    )


@require_POST
def fetch(request: HttpRequest, feed_id: UUID) -> HttpResponse:
    fetch_now(get_object_or_404(_visible(request), public_id=feed_id))
    return redirect("portal-feeds")


@require_POST
def delete(request: HttpRequest, feed_id: UUID) -> HttpResponse:
    get_object_or_404(_visible(request), public_id=feed_id).delete()
    messages.success(request, gettext("The feed is deleted. Its offers stay."))
    return redirect("portal-feeds")


def _visible(request: HttpRequest) -> QuerySet[ScheduledFeed]:
    seller_id = user_of(request).seller_id
    return feeds_of(seller_id) if seller_id else ScheduledFeed.objects.all()


def _seller(request: HttpRequest) -> int:
    if seller_id := user_of(request).seller_id:
        return seller_id
    name = clean_seller_name(request.POST.get("seller", ""))
    if seller := Seller.objects.filter(name=name).first():
        return seller.pk
    raise Refused(gettext("There is no seller named %(name)s.") % {"name": quoted(name)})
