"""The curator's desk. Every action answers with the whole desk, holding the next item."""

from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from access.models import User
from access.signed_in import user_of
from common.errors import Refused
from reviews import answers, leases, selectors, services, stamps
from reviews.desk import notices, unsaved
from reviews.desk.filter_form import filter_bar, read_filters
from reviews.desk.serving import next_question
from reviews.filters import Filters
from reviews.models import Decision, Referral, ReviewItem, Skip
from reviews.registry import HasScreens, Queue, queue_for


@dataclass(frozen=True)
class Notice:
    text: str
    is_warning: bool = False
    # The next undo is meant for the answer that it tells of, and must not reach the one before.
    is_unsaved: bool = False


def desk_url(kind: str, **filters: Any) -> str:
    """Takes the fields of `Filters`."""
    return reverse("queue", args=[kind], query=Filters(**filters).parameters)


@require_GET
@never_cache
def queue_page(request: HttpRequest, kind: str) -> HttpResponse:
    return desk_response(request, queue_or_404(kind))


@require_POST
def decide(request: HttpRequest, kind: str, item_id: int) -> HttpResponse:
    queue, curator = queue_or_404(kind), user_of(request)
    item = get_object_or_404(ReviewItem, kind=kind, pk=item_id)
    # Someone else may have signed in, in another tab, since the answer was given.
    if request.POST.get("curator", str(curator.pk)) != str(curator.pk):
        return HttpResponse(status=401)
    try:
        decisions, asked = _record(request.POST, queue, item, curator)
    except stamps.Outdated as refusal:
        is_back = leases.bring_back(item=item, curator=curator)
        return desk_response(request, queue, _not_saved(refusal, is_back=is_back))
    except services.AlreadyDecided as refusal:
        return desk_response(request, queue, _not_saved(refusal, is_back=False))
    except Refused as refusal:
        return refusal_response(refusal)
    text = notices.saved(decisions)
    if lost := asked - len(decisions):
        left_out = ngettext(
            "%(count)d was left out: it had changed or been settled meanwhile.",
            "%(count)d were left out: they had changed or been settled meanwhile.",
            lost,
        )
        text = f"{text}. {left_out % {'count': lost}}"
    return desk_response(request, queue, Notice(text, is_warning=bool(lost)))


def _record(
    sent: QueryDict, queue: Queue, item: ReviewItem, curator: User
) -> tuple[list[Decision], int]:
    """The decisions, and how many were asked for."""
    seen, verdict = answers.seen(sent), sent.get("verdict", "")
    if isinstance(queue, HasScreens) and (rows := sent.getlist("row")):
        return queue.settle_screen(item, curator, rows, seen), len(rows)
    item_ids = answers.chosen_ids(sent, item)
    decisions = answers.record_if_unchanged(
        kind=queue.kind,
        item_ids=item_ids,
        seen=seen,
        curator=curator,
        verdict=verdict,
        detail=answers.detail(sent, queue, verdict),
    )
    return decisions, len(item_ids)


@require_POST
def skip(request: HttpRequest, kind: str, item_id: int) -> HttpResponse:
    queue = queue_or_404(kind)
    item = get_object_or_404(ReviewItem, kind=kind, pk=item_id)
    try:
        together = {item.pk, *answers.shown_ids(request.POST), *answers.seen(request.POST)}
    except Refused as refusal:
        return refusal_response(refusal)
    # An answer that seemed not to be saved may have arrived all the same.
    if given := selectors.given_at_desk(kind, user_of(request)).filter(item=item).first():
        text = notices.saved(list(selectors.given_with(given)))
        return desk_response(request, queue, Notice(text, is_warning=True))
    leases.skip_item(item=item, curator=user_of(request), together=list(together))
    return desk_response(request, queue, Notice(notices.skipped(queue, item, len(together))))


@require_POST
def undo_skip(request: HttpRequest, kind: str, item_id: int) -> HttpResponse:
    queue = queue_or_404(kind)
    item = get_object_or_404(ReviewItem, kind=kind, pk=item_id)
    if leases.undo_skip(item=item, curator=user_of(request)):
        return _undone(request, queue, item, notices.unskipped(queue, item))
    notice = Notice(_("The one you skipped has since been taken or settled."), is_warning=True)
    return desk_response(request, queue, notice)


@require_POST
def undo(request: HttpRequest, kind: str, decision_id: int) -> HttpResponse:
    queue = queue_or_404(kind)
    decision = get_object_or_404(Decision, item__kind=kind, pk=decision_id)
    try:
        services.undo_decision(decision_id=decision.pk, curator=user_of(request))
    except Refused as refusal:
        return refusal_response(refusal)
    given = list(selectors.given_with(decision))
    return _undone(request, queue, given[0].item, notices.undone(given))


@require_POST
def undo_unsaved(request: HttpRequest, kind: str) -> HttpResponse:
    """Takes the stamps that the answer went with; none if it is known not to have been saved."""
    queue, curator = queue_or_404(kind), user_of(request)
    if request.POST.get("curator", str(curator.pk)) != str(curator.pk):
        return HttpResponse(status=401)
    try:
        seen = answers.seen(request.POST)
        given = unsaved.undo_unsaved(kind=kind, seen=seen, curator=curator)
    except Refused as refusal:
        return refusal_response(refusal)
    if given:
        return _undone(request, queue, given[0].item, notices.undone(given))
    item = ReviewItem.objects.filter(kind=kind, pk__in=list(seen)[:1]).first()
    return desk_response(request, queue, Notice(notices.dropped(queue, item)))


def _undone(request: HttpRequest, queue: Queue, item: ReviewItem, text: str) -> HttpResponse:
    filters = read_filters(queue, request.GET)
    if filters.apply(ReviewItem.objects.filter(pk=item.pk)).exists():
        return desk_response(request, queue, Notice(text))
    outside = _("It is open again, outside these filters.")
    return desk_response(request, queue, Notice(f"{text}. {outside}", is_warning=True))


@require_POST
def look_ahead(request: HttpRequest, kind: str) -> HttpResponse:
    """The item that follows those on screen, leased to the curator. Empty if there is none."""
    queue = queue_or_404(kind)
    try:
        on_screen = answers.shown_ids(request.POST)
    except Refused as refusal:
        return refusal_response(refusal)
    filters = read_filters(queue, request.GET)
    context = next_question(queue, user_of(request), filters, after=on_screen)
    if context["item"] is None:
        return HttpResponse()
    return render(request, "reviews/item.html", {**context, "queue": queue, "filters": filters})


@require_POST
def renew(request: HttpRequest, kind: str) -> HttpResponse:
    """Empty while the item on screen is still the curator's, and else a warning."""
    queue_or_404(kind)
    try:
        loaded = answers.shown_ids(request.POST)
    except Refused as refusal:
        return refusal_response(refusal)
    is_leased = leases.renew(kind=kind, item_ids=loaded, curator=user_of(request))
    warning = _("This question has been answered, or taken by someone else. Skip it to go on.")
    return HttpResponse("" if is_leased else warning, content_type="text/plain; charset=utf-8")


def _not_saved(refusal: Refused, *, is_back: bool) -> Notice:
    if is_back:
        text = _("Your last answer was not saved. %(reason)s Look at it again.")
    else:
        text = _("Your last answer was not saved. %(reason)s")
    return Notice(text % {"reason": refusal}, is_warning=True, is_unsaved=True)


def desk_response(request: HttpRequest, queue: Queue, notice: Notice | None = None) -> HttpResponse:
    curator, filters = user_of(request), read_filters(queue, request.GET)
    in_place = "HX-Request" in request.headers
    if not in_place:
        leases.release_others(kind=queue.kind, curator=curator, filters=filters)
    context = next_question(queue, curator, filters)
    item, last_step = context["item"], selectors.last_step(queue.kind, curator)
    context |= {
        "queue": queue,
        "filters": filters,
        "has_screens": isinstance(queue, HasScreens),
        "was_skipped": item is not None and selectors.has_skipped(item, curator),
        "decided_today": selectors.decided_today(queue.kind, curator),
        "notice": notice,
        "last_decision": last_step if isinstance(last_step, Decision) else None,
        "last_pass": last_step if isinstance(last_step, Referral) else None,
        "last_skip": last_step if isinstance(last_step, Skip) else None,
    }
    if filters.narrows:
        context["matching"] = selectors.backlog(queue.kind, curator, filters)
    if in_place:
        return render(request, "reviews/desk.html", context)
    return render(request, "reviews/queue.html", context | {"bar": filter_bar(queue, filters)})


def refusal_response(refusal: Refused) -> HttpResponse:
    """The page shows the reason and keeps the item on screen."""
    return HttpResponse(str(refusal), status=409, content_type="text/plain; charset=utf-8")


def queue_or_404(kind: str) -> Queue:
    try:
        return queue_for(kind)
    except KeyError:
        raise Http404 from None
