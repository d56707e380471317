from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRefresh

from access.signed_in import admin_required
from common.pages import page_of
from console.overview.workload import queue_name
from console.versions.networks import networks_beside
from console.versions.sheets import Sheet, compare
from engines.runs.registry import ModelKind, engines
from engines.runs.training_requests import last_request
from engines.versions.curves import FEWEST_LABELS
from engines.versions.models import Pin
from engines.versions.selectors import active_version, versions
from engines.versions.selectors import kinds as stored_kinds
from reviews.registry import queues

PAGE_SIZE = 15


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
    context = {
        "kinds": kinds.values(),
        "kind": kind,
        "whole": kinds.get(kind.part_of),
        "active": active,
        "pin": Pin.objects.filter(kind=kind.name).select_related("user").first(),
        "job": job,
        "training": training,
        "page": page,
        "comparison": compare([Sheet(version, kind.learns_from_labels) for version in page]),
        "fewest_labels": FEWEST_LABELS,
        "networks": networks_beside(kind),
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
