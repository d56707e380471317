from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_GET, require_POST

from access.signed_in import admin_required, user_of
from common.pages import page_of, telling_refusals
from reviews.desk.notices import subject_of
from reviews.desk.views import Notice, desk_response, desk_url, for_queue
from reviews.escalation import referrals
from reviews.history.words import summarise
from reviews.models import ReviewItem
from reviews.registry import Queue, queue_for
from reviews.services import AlreadyDecided

REFERRALS_PER_PAGE = 30


@require_POST
@for_queue
def pass_on(request: HttpRequest, queue: Queue, item_id: int) -> HttpResponse:
    item = get_object_or_404(ReviewItem, kind=queue.kind, pk=item_id)
    try:
        referrals.pass_on(item=item, curator=user_of(request), note=request.POST.get("note", ""))
    except AlreadyDecided as refusal:
        text = gettext("Not passed on. %(reason)s") % {"reason": refusal}
        return desk_response(request, queue, Notice(text, is_warning=True, is_unsaved=True))
    text = gettext("Passed to the admins: %(subject)s") % {"subject": subject_of(queue, item)}
    return desk_response(request, queue, Notice(text))


@require_POST
@for_queue
def undo(request: HttpRequest, queue: Queue, item_id: int) -> HttpResponse:
    item = get_object_or_404(ReviewItem, kind=queue.kind, pk=item_id)
    if referrals.undo_referral(item=item, curator=user_of(request)):
        answer = f"{gettext('Pass on')} · {subject_of(queue, item)}"
        text = gettext("Undone: %(answer)s") % {"answer": answer}
        return desk_response(request, queue, Notice(text))
    text = gettext("It has been settled or sent back meanwhile.")
    return desk_response(request, queue, Notice(text, is_warning=True))


@require_GET
@admin_required
def index(request: HttpRequest) -> HttpResponse:
    waiting = referrals.waiting().select_related("item", "curator")
    page = page_of(request, waiting, REFERRALS_PER_PAGE)
    summaries = summarise(referral.item for referral in page)
    rows = [(each, queue_for(each.item.kind), summaries[each.item_id]) for each in page]
    context = {"page": page, "rows": rows, "longest_note": referrals.LONGEST_NOTE}
    return render(request, "referrals/list.html", context)


@require_POST
@admin_required
def take_up(request: HttpRequest, referral_id: int) -> HttpResponse:
    with telling_refusals(request):
        item = referrals.take_up(referral_id=referral_id, admin=user_of(request))
        return redirect(desk_url(item.kind))
    return redirect("referrals")


@require_POST
@admin_required
def send_back(request: HttpRequest, referral_id: int) -> HttpResponse:
    reply = request.POST.get("reply", "")
    with telling_refusals(request):
        referrals.send_back(referral_id=referral_id, admin=user_of(request), reply=reply)
        messages.success(request, gettext("Sent back to the curators."))
    return redirect("referrals")
