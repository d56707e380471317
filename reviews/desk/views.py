"""The curator's desk. Every action answers with the whole desk, holding the next item."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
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
from common.wording import worded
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


def for_queue(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Gives the view its queue. On a refusal, the page shows why and keeps the item on screen."""

    @wraps(view)
    def with_queue(request: HttpRequest, kind: str, **keys: int) -> HttpResponse:
        try:
            queue = queue_for(kind)
        except KeyError:
            raise Http404 from None
        # Someone else may have signed in, in another tab, since the page was made.
        if request.POST.get("curator") not in (None, str(request.user.pk)):
            return HttpResponse(status=401)
        try:
            return view(request, queue, **keys)
        except Refused as refusal:
            return HttpResponse(
                worded(refusal), status=409, content_type="text/plain; charset=utf-8"
            )

    return with_queue


@require_GET
@never_cache
@for_queue
def queue_page(request: HttpRequest, queue: Queue) -> HttpResponse:
    return desk_response(request, queue)


@require_POST
@for_queue
def decide(request: HttpRequest, queue: Queue, item_id: int) -> HttpResponse:
    curator = user_of(request)
    item = get_object_or_404(ReviewItem, kind=queue.kind, pk=item_id)
    try:
        decisions, asked = _record(request.POST, queue, item, curator)
    except stamps.Outdated as refusal:
        is_back = leases.bring_back(item=item, curator=curator)
        return desk_response(request, queue, _not_saved(refusal, is_back=is_back))
    except services.AlreadyDecided as refusal:
        return desk_response(request, queue, _not_saved(refusal, is_back=False))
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
    decisions = services.record_batch(
        item_ids=item_ids,
        seen=seen,
        curator=curator,
        verdict=verdict,
        detail=answers.detail(sent, queue, verdict),
    )
    return decisions, len(item_ids)


@require_POST
@for_queue
def skip(request: HttpRequest, queue: Queue, item_id: int) -> HttpResponse:
    item = get_object_or_404(ReviewItem, kind=queue.kind, pk=item_id)
    together = {item.pk, *answers.shown_ids(request.POST), *answers.seen(request.POST)}
    # An answer that seemed not to be saved may have arrived all the same.
    if given := selectors.given_at_desk(queue.kind, user_of(request)).filter(item=item).first():
        text = notices.saved(list(selectors.given_with(given)))
        return desk_response(request, queue, Notice(text, is_warning=True))
    leases.skip_item(item=item, curator=user_of(request), together=list(together))
    return desk_response(request, queue, Notice(notices.skipped(queue, item, len(together))))


@require_POST
@for_queue
def undo_skip(request: HttpRequest, queue: Queue, item_id: int) -> HttpResponse:
    item = get_object_or_404(ReviewItem, kind=queue.kind, pk=item_id)
    if leases.undo_skip(item=item, curator=user_of(request)):
        return _undone(request, queue, item, notices.unskipped(queue, item))
    notice = Notice(_("The one you skipped has since been taken or settled."), is_warning=True)
    return desk_response(request, queue, notice)


@require_POST
@for_queue
def undo(request: HttpRequest, queue: Queue, decision_id: int) -> HttpResponse:
    decision = get_object_or_404(Decision, item__kind=queue.kind, pk=decision_id)
    services.undo_decision(decision_id=decision.pk, curator=user_of(request))
    given = list(selectors.given_with(decision))
    return _undone(request, queue, given[0].item, notices.undone(given))


@require_POST
@for_queue
def undo_unsaved(request: HttpRequest, queue: Queue) -> HttpResponse:
    """Takes the stamps that the answer went with; none if it is known not to have been saved."""
    curator = user_of(request)
    seen = answers.seen(request.POST)
    given = unsaved.undo_unsaved(kind=queue.kind, seen=seen, curator=curator)
    if given:
        return _undone(request, queue, given[0].item, notices.undone(given))
    item = ReviewItem.objects.filter(kind=queue.kind, pk__in=list(seen)[:1]).first()
    return desk_response(request, queue, Notice(notices.dropped(queue, item)))


def _undone(request: HttpRequest, queue: Queue, item: ReviewItem, text: str) -> HttpResponse:
    filters = read_filters(queue, request.GET)
    if filters.apply(ReviewItem.objects.filter(pk=item.pk)).exists():
        return desk_response(request, queue, Notice(text))
    outside = _("It is open again, outside these filters.")
    return desk_response(request, queue, Notice(f"{text}. {outside}", is_warning=True))


@require_POST
@for_queue
def look_ahead(request: HttpRequest, queue: Queue) -> HttpResponse:
    """The item that follows those on screen, leased to the curator. Empty if there is none."""
    on_screen = answers.shown_ids(request.POST)
    filters = read_filters(queue, request.GET)
    context = next_question(queue, user_of(request), filters, after=on_screen)
    if context["item"] is None:
        return HttpResponse()
    return render(request, "reviews/item.html", {**context, "queue": queue, "filters": filters})


@require_POST
@for_queue
def renew(request: HttpRequest, queue: Queue) -> HttpResponse:
    """Empty while the item on screen is still the curator's, and else a warning."""
    loaded = answers.shown_ids(request.POST)
    is_leased = leases.renew(kind=queue.kind, item_ids=loaded, curator=user_of(request))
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
        "was_skipped": item is not None and item.skips.filter(curator=curator).exists(),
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
