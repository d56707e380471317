"""From a page to the curator's desk, or back to the page with the reason why not."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from access.signed_in import user_of
from catalog import limits
from common.errors import Refused
from common.wording import worded
from recall import names
from recall.review import asking
from reviews import services
from reviews.models import UNDONE, Decision


@require_POST
def tag(request: HttpRequest) -> HttpResponse:
    """The tag or, with `other`, its edge to that one."""
    key, other = request.POST.get("key", ""), request.POST.get("other", "")
    curator, back = user_of(request), reverse("tag", query={"key": key[: limits.NAME_LENGTH]})
    try:
        if other:
            asking.ask_about_edge(key=key, other_key=other, curator=curator)
        else:
            asking.ask_about_tag(key=key, curator=curator)
    except Refused as refusal:
        messages.warning(request, worded(refusal))
        return redirect(back)
    return redirect("queue", names.EDGE_QUEUE if other else names.TAG_QUEUE)


@require_POST
def pair(request: HttpRequest) -> HttpResponse:
    one, other = request.POST.get("id", ""), request.POST.get("other", "")
    try:
        asking.ask_about_pair(public_id=one, other_id=other, curator=user_of(request))
    except Refused as refusal:
        messages.warning(request, worded(refusal))
        return redirect(reverse("product", query={"id": one[: limits.NAME_LENGTH]}))
    return redirect("queue", names.PAIR_QUEUE)


@require_POST
def undo(request: HttpRequest, decision_id: int) -> HttpResponse:
    answers = Decision.objects.filter(item__kind__in=names.QUEUES).exclude(verdict=UNDONE)
    decision = get_object_or_404(answers.select_related("item"), pk=decision_id)
    try:
        services.undo_and_ask(decision=decision, curator=user_of(request))
    except Refused as refusal:
        messages.warning(request, worded(refusal))
    else:
        messages.success(request, gettext("The answer is undone, and its question is open again."))
    return redirect("queue", decision.item.kind)
