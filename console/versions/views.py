from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRefresh

from access.signed_in import admin_required
from common.pages import keys_in, page_of
from console.overview.workload import queue_name
from console.versions.networks import networks_beside
from console.versions.sheets import Sheet, curves_plot
from engines.runs.registry import ModelKind, engines
from engines.runs.training_requests import last_request
from engines.versions.models import ModelVersion, Pin
from engines.versions.selectors import active_version, versions
from engines.versions.selectors import kinds as stored_kinds
from reviews.registry import queues

PAGE_SIZE = 15
MOST_COMPARED = 4


@admin_required
@require_GET
def models(request: HttpRequest) -> HttpResponse:
    kinds = model_kinds()
    kind = named_kind(kinds, request.GET.get("kind"))
    job = training_job(kind)
    training = last_request(job) if job else None
    if "HX-Request" in request.headers:
        if training is None or training.finished_at:
            return HttpResponseClientRefresh()
        return render(request, "console/model_training.html", {"training": training})
    active = active_version(kind.name)
    page = page_of(request, versions(kind.name), PAGE_SIZE)
    asked = set(keys_in(request.GET, "compare"))
    compared = [Sheet(version) for version in _compared(kind, asked, active)]
    numbers = [sheet.version.number for sheet in compared]
    context = {
        "kinds": kinds.values(),
        "kind": kind,
        "whole": kinds.get(kind.part_of),
        "active": active,
        "pin": Pin.objects.filter(kind=kind.name).select_related("user").first(),
        "job": job,
        "training": training,
        "page": page,
        "sheets": [Sheet(version) for version in page],
        "compared": [
            (sheet, [(kinds[part.kind], part.number) for part in sheet.version.parts.all()])
            for sheet in compared
        ],
        "compared_numbers": numbers,
        "compared_elsewhere": sorted(set(numbers) - {version.number for version in page}),
        "most_compared": MOST_COMPARED,
        "too_many": len(asked) > MOST_COMPARED,
        "networks": networks_beside(kind),
        "plot": curves_plot(compared),
        "queues": [(queue.kind, queue_name(queue.kind)) for queue in queues()],
    }
    return render(request, "console/models.html", context)


def model_kinds() -> dict[str, ModelKind]:
    """Those that the engines train, and any other in the store."""
    known = {kind.name: kind for engine in engines() for kind in engine.models}
    return known | {name: ModelKind(name, name) for name in stored_kinds() if name not in known}


def named_kind(kinds: dict[str, ModelKind], name: str | None) -> ModelKind:
    try:
        return kinds[name or next(iter(kinds))]
    except KeyError:
        raise Http404 from None


def training_job(kind: ModelKind) -> str | None:
    return next((engine.job for engine in engines() if kind.name in engine.whole_models), None)


def _compared(kind: ModelKind, asked: set[int], active: ModelVersion | None) -> list[ModelVersion]:
    """Those asked for; else the active version, and the newest of the others."""
    stored = versions(kind.name).prefetch_related("parts")
    if not asked:
        asked = {active.number} if active else set()
        asked.update(stored.exclude(number__in=asked).values_list("number", flat=True)[:1])
    return list(stored.filter(number__in=sorted(asked)[-MOST_COMPARED:]))
