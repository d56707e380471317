"""A queue as a grid. Every action answers with the tiles that are left, or else the next."""

from collections.abc import Callable, Collection, Sequence
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext, ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from access.signed_in import user_of
from common.errors import Refused
from reviews import answers, leases, selectors, services
from reviews.desk import notices, unsaved
from reviews.desk.filter_form import filter_bar, read_filters
from reviews.desk.views import for_queue
from reviews.grid import answers as grid_answers
from reviews.grid import tiles as grid
from reviews.models import Decision, ReviewItem, Skip
from reviews.registry import Queue


def _for_grid(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    @wraps(view)
    def guarded(request: HttpRequest, queue: Queue, **keys: int) -> HttpResponse:
        if not getattr(queue, "has_grid", True):
            raise Http404
        return view(request, queue, **keys)

    return for_queue(guarded)


@require_GET
@never_cache
@_for_grid
def page(request: HttpRequest, queue: Queue) -> HttpResponse:
    return _grid(request, queue)


@require_POST
@_for_grid
def decide(request: HttpRequest, queue: Queue) -> HttpResponse:
    shown, seen = answers.shown_ids(request.POST), answers.seen(request.POST)
    sent = request.POST.getlist("ticked")
    if not (ticked := {pk: seen[pk] for pk in shown if str(pk) in sent and pk in seen}):
        raise Refused(
            gettext("Nothing is ticked. Tick those that the answer is for, or skip them all.")
        )
    verdict = request.POST.get("verdict", "")
    try:
        saved = grid_answers.answer(
            queue=queue,
            seen=ticked,
            curator=user_of(request),
            verdict=verdict,
            detail=answers.detail(request.POST, queue, verdict),
        )
    except grid_answers.TileRefused as refusal:
        said: dict[str, Any] = {"refusal": refusal, "warning": _naming_tile(queue, refusal)}
        said["is_unsaved"] = True
    else:
        said = _outcome(saved, left=len(ticked) - len(saved))
    changed = grid_answers.changed_since(seen)
    return _grid(request, queue, shown, ticked=ticked.keys() - changed, changed=changed, **said)


@require_POST
@_for_grid
def skip(request: HttpRequest, queue: Queue) -> HttpResponse:
    shown = answers.shown_ids(request.POST)
    if not (first := ReviewItem.objects.filter(kind=queue.kind, pk__in=shown).first()):
        return _grid(request, queue)
    leases.skip_item(item=first, curator=user_of(request), together=shown)
    return _grid(request, queue, notice=notices.skipped(queue, first, len(shown)))


@require_POST
@_for_grid
def undo_skip(request: HttpRequest, queue: Queue, item_id: int) -> HttpResponse:
    item = get_object_or_404(ReviewItem, kind=queue.kind, pk=item_id)
    skips = Skip.objects.filter(curator=user_of(request)).order_by("pk")
    together = skips.filter(created_at__in=skips.filter(item=item).values("created_at"))
    skipped = list(together.values_list("item", flat=True))
    leases.undo_skip(item=item, curator=user_of(request))
    return _grid(request, queue, skipped, notice=notices.unskipped(queue, item, len(skipped)))


@require_POST
@_for_grid
def undo(request: HttpRequest, queue: Queue, decision_id: int) -> HttpResponse:
    decision = get_object_or_404(Decision, item__kind=queue.kind, pk=decision_id)
    shown = answers.shown_ids(request.POST)
    services.undo_decision(decision_id=decision.pk, curator=user_of(request))
    return _undone(request, queue, list(selectors.given_with(decision)), shown)


@require_POST
@_for_grid
def undo_unsaved(request: HttpRequest, queue: Queue) -> HttpResponse:
    shown, seen = answers.shown_ids(request.POST), answers.seen(request.POST)
    if given := unsaved.undo_unsaved(kind=queue.kind, seen=seen, curator=user_of(request)):
        return _undone(request, queue, given, shown)
    ticked = [pk for pk in shown if str(pk) in request.POST.getlist("ticked")]
    return _grid(request, queue, shown, ticked=ticked, notice=notices.dropped(queue, None))


def _undone(
    request: HttpRequest, queue: Queue, given: list[Decision], shown: list[int]
) -> HttpResponse:
    undone = [decision.item_id for decision in given]
    beside = shown if len({*undone, *shown}) <= grid.screenful(queue) else []
    return _grid(request, queue, [*undone, *beside], ticked=undone, notice=notices.undone(given))


def _naming_tile(queue: Queue, refusal: grid_answers.TileRefused) -> str:
    item = ReviewItem.objects.get(pk=refusal.item_id)
    text = gettext("Nothing was saved, because of the marked tile: %(tile)s. Untick it to go on.")
    return text % {"tile": queue.summarise([item])[item.pk].text}


def _outcome(saved: list[Decision], *, left: int) -> dict[str, Any]:
    warning = ngettext(
        "%(count)d ticked tile was left out: it had changed or been settled meanwhile.",
        "%(count)d ticked tiles were left out: they had changed or been settled meanwhile.",
        left,
    ) % {"count": left}
    notice = notices.saved(saved) if saved else ""
    return {"notice": notice, "warning": warning if left else "", "is_unsaved": not saved}


def _grid(
    request: HttpRequest,
    queue: Queue,
    item_ids: Sequence[int] = (),
    *,
    ticked: Collection[int] = (),
    **said: Any,
) -> HttpResponse:
    curator, filters = user_of(request), read_filters(queue, request.GET)
    tiles = grid.lease(queue=queue, curator=curator, filters=filters, item_ids=item_ids)
    tiles = tiles or grid.lease_next(queue=queue, curator=curator, filters=filters)
    on_screen = [tile.item.pk for tile in tiles]
    leases.release_all_but(kind=queue.kind, curator=curator, item_ids=on_screen)
    context = said | {
        "queue": queue,
        "filters": filters,
        "tiles": tiles,
        "ticked": set(on_screen) & set(ticked),
        "answer_url": reverse("grid-decide", args=[queue.kind]),
        "undo_url": _undo_url(queue.kind, selectors.last_step(queue.kind, curator)),
    }
    if said.get("is_unsaved"):
        context["undo_url"] = reverse("grid-undo-unsaved", args=[queue.kind])
    if "HX-Request" in request.headers:
        return render(request, "grid/tiles.html", context)
    return render(request, "grid/page.html", context | {"bar": filter_bar(queue, filters)})


def _undo_url(kind: str, step: object) -> str:
    """Passing on is undone where it was done, at the desk."""
    if isinstance(step, Decision):
        return reverse("grid-undo", args=[kind, step.pk])
    return reverse("grid-undo-skip", args=[kind, step.item_id]) if isinstance(step, Skip) else ""
