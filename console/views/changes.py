"""For a bad day: the switch, runs that await approval, and reverting a run or a model."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from access.signed_in import admin_required, user_of
from catalog.models import PolicyChange
from catalog.policies import pause
from catalog.policies.services import Author, load_policies
from common.errors import Refused
from common.pages import key_in, page_of, telling_refusals
from engines.versions.selectors import versions
from feeds.importing import records
from matcher import names
from matcher.models import Run
from matcher.runs import approval, reverts
from matcher.runs.selectors import runs, show_examples

RUNS_PER_PAGE = 25
LATEST_IMPORTS = 5


@require_GET
@admin_required
def changes(request: HttpRequest) -> HttpResponse:
    context = {
        "paused": pause.is_paused(),
        "switched": PolicyChange.objects.filter(name=pause.POLICY).order_by("pk").last(),
        "waiting": Run.waiting(),
        "page": page_of(request, runs(), RUNS_PER_PAGE),
        "imports": [
            (record, records.state_of(record)) for record in records.imports()[:LATEST_IMPORTS]
        ],
    }
    return render(request, "console/changes/page.html", context)


@require_POST
@admin_required
def switch(request: HttpRequest) -> HttpResponse:
    if (wanted := request.POST.get("automation")) in ("pause", "resume"):
        author = Author(request.user.get_username(), PolicyChange.Origin.POLICIES)
        pause.set_paused(paused=wanted == "pause", by=author)
    return redirect("changes")


@require_http_methods(["GET", "POST"])
@admin_required
def one_run(request: HttpRequest) -> HttpResponse:
    run = get_object_or_404(runs(), pk=key_in(request.GET, "id"))
    if request.method == "POST":
        with telling_refusals(request):
            messages.success(request, _act(request, run))
        return redirect(request.get_full_path())
    policies = load_policies()
    context: dict[str, Any] = {
        "run": run,
        "pinned": run.frozen_offers.count(),
        "hold_above": policies.value("hold_above"),
        "same_policies": run.policies_fingerprint == policies.fingerprint,
    }
    if run.status == Run.Status.APPLIED and run.offers_moved:
        context |= _previewed([run])
    else:
        context["examples"] = show_examples(run.examples)
    return render(request, "console/changes/run.html", context)


@require_http_methods(["GET", "POST"])
@admin_required
def one_version(request: HttpRequest) -> HttpResponse:
    asked = key_in(request.GET, "number")
    version = get_object_or_404(versions(names.DECISION_MODEL), number=asked)
    if request.method == "POST":
        with telling_refusals(request):
            done = reverts.revert_version(version=version, admin=user_of(request), wait=False)
            messages.success(request, _reverted(done=done))
        return redirect("changes")
    context = {"version": version, "fallback": reverts.fallback_of(version)}
    return render(
        request, "console/changes/version.html", context | _previewed(reverts.runs_of(version))
    )


def _previewed(found: list[Run]) -> dict[str, Any]:
    preview = reverts.preview_revert(found)
    return {
        "preview": preview,
        "previewed": reverts.MOVES_AT_ONCE,
        "examples": show_examples(preview.examples),
    }


def _act(request: HttpRequest, run: Run) -> str:
    admin = user_of(request)
    match request.POST.get("action"):
        case "approve":
            shown = key_in(request.POST, "at_stake")
            approval.approve_run(run_id=run.pk, admin=admin, at_stake=shown)
            return _("The run is approved. A worker takes it up next.")
        case "discard":
            approval.discard_run(run_id=run.pk, admin=admin)
            return _("The run is discarded. The products stay as they are.")
        case "revert":
            return _reverted(done=reverts.revert_run(run_id=run.pk, admin=admin, wait=False))
        case "unpin":
            reverts.unfreeze(run_id=run.pk)
            return _("The next run decides about these offers again.")
    raise Refused(_("Nothing was changed."))


def _reverted(*, done: bool) -> str:
    return _("The revert is done.") if done else _("The revert is under way, in a worker.")
