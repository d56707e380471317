"""The curator's desk. Every action answers with the whole desk, holding the next item."""

from dataclasses import dataclass
from typing import Any, cast

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from access.models import User
from jobs.errors import Refused
from jobs.selectors import active_jobs
from reviews import answers, leases, selectors, services
from reviews.models import Decision, ReviewItem
from reviews.registry import Moot, Queue, queue_for, verdict_label


@dataclass(frozen=True)
class Notice:
    text: str
    is_warning: bool = False


@require_GET
@never_cache
def queue_page(request: HttpRequest, kind: str) -> HttpResponse:
    return _desk(request, _queue_or_404(kind))


@require_POST
def decide(request: HttpRequest, kind: str, item_id: int) -> HttpResponse:
    queue = _queue_or_404(kind)
    item = get_object_or_404(ReviewItem, kind=kind, pk=item_id)
    verdict = request.POST.get("verdict", "")
    try:
        item_ids = answers.chosen_ids(request.POST, item)
        decisions = services.record_batch(
            item_ids=item_ids,
            curator=_curator(request),
            verdict=verdict,
            detail=answers.detail(request.POST, queue, verdict),
        )
    except services.AlreadyDecided as refusal:
        notice = Notice(f"Your last answer was not saved. {refusal}", is_warning=True)
        return _desk(request, queue, notice)
    except Refused as refusal:
        return _refusal(refusal)
    saved = f"Saved: {_worded(queue, verdict, len(decisions))}"
    if lost := len(item_ids) - len(decisions):
        notice = Notice(f"{saved}. {lost} had been answered meanwhile.", is_warning=True)
        return _desk(request, queue, notice)
    return _desk(request, queue, Notice(saved))


@require_POST
def skip(request: HttpRequest, kind: str, item_id: int) -> HttpResponse:
    queue = _queue_or_404(kind)
    item = get_object_or_404(ReviewItem, kind=kind, pk=item_id)
    try:
        together = answers.shown_ids(request.POST)
    except Refused as refusal:
        return _refusal(refusal)
    leases.skip_item(item=item, curator=_curator(request), together=together)
    return _desk(request, queue, Notice("Skipped. It comes back when the rest is done."))


@require_POST
def undo_skip(request: HttpRequest, kind: str, item_id: int) -> HttpResponse:
    queue = _queue_or_404(kind)
    item = get_object_or_404(ReviewItem, kind=kind, pk=item_id)
    if leases.undo_skip(item=item, curator=_curator(request)):
        return _desk(request, queue, Notice("Undone: Skip"))
    notice = Notice("The one you skipped has since been taken or settled.", is_warning=True)
    return _desk(request, queue, notice)


@require_POST
def undo(request: HttpRequest, kind: str, decision_id: int) -> HttpResponse:
    queue = _queue_or_404(kind)
    decision = get_object_or_404(Decision, item__kind=kind, pk=decision_id)
    try:
        services.undo_decision(decision_id=decision.pk, curator=_curator(request))
    except Refused as refusal:
        return _refusal(refusal)
    undone = _worded(queue, decision.verdict, selectors.given_with(decision).count())
    return _desk(request, queue, Notice(f"Undone: {undone}"))


def _worded(queue: Queue, verdict: str, count: int) -> str:
    label = verdict_label(queue, verdict)
    return f"{label} ({count} at once)" if count > 1 else label


def _desk(request: HttpRequest, queue: Queue, notice: Notice | None = None) -> HttpResponse:
    curator = _curator(request)
    item, shown = _next_question(queue, curator)
    last_step = selectors.last_step(queue.kind, curator)
    context: dict[str, Any] = {
        **shown,
        "queue": queue,
        "item": item,
        "was_skipped": item is not None and selectors.has_skipped(item, curator),
        "tally": selectors.tally(queue.kind, curator),
        "notice": notice,
    }
    if together := context.get("together"):
        leases.lease_together(kind=queue.kind, items=together, curator=curator)
    context["last_decision" if isinstance(last_step, Decision) else "last_skip"] = last_step
    in_place = "HX-Request" in request.headers
    return render(request, "reviews/desk.html" if in_place else "reviews/queue.html", context)


def _next_question(queue: Queue, curator: User) -> tuple[ReviewItem | None, dict[str, Any]]:
    while item := leases.lease_next(kind=queue.kind, curator=curator):
        try:
            return item, queue.present(item)
        except Moot:
            services.withdraw(kind=queue.kind, keys=[item.key])
        except Refused as refusal:
            return None, {"hindrance": str(refusal)}
    return None, {"worker_is_busy": active_jobs().exists()}


def _refusal(refusal: Refused) -> HttpResponse:
    """The page shows the reason and keeps the item on screen."""
    return HttpResponse(str(refusal), status=409, content_type="text/plain; charset=utf-8")


def _queue_or_404(kind: str) -> Queue:
    try:
        return queue_for(kind)
    except KeyError:
        raise Http404 from None


def _curator(request: HttpRequest) -> User:
    return cast("User", request.user)  # the middleware lets no one else this far
