from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_GET
from django_htmx.http import retarget

from access.signed_in import user_of
from catalog.policies.definitions import AUTO, SHADOW
from catalog.policies.pause import PAUSED
from console.going_live.departments import departments
from console.overview import census, quality, workload
from console.overview.first_steps import first_steps
from engines.runs.registry import engines
from engines.versions.selectors import active_version, is_pinned, versions
from jobs.models import Job
from jobs.selectors import active_jobs, failed_jobs, recent_jobs
from matcher import names
from matcher.automation.earned_automation import earned_automation
from matcher.grouping.rules import Rules
from matcher.review.answers.acts import evidence_wanted
from matcher.selectors import automatic_threshold
from recall.models import Build

ROWS_SHOWN = 6
JOBS_READ = 100
VERSIONS_SHOWN = 3


@require_GET
def overview(request: HttpRequest) -> HttpResponse:
    return render(request, "console/overview.html", _activity() | _state(request))


@require_GET
def activity(request: HttpRequest) -> HttpResponse:
    """Polled by the overview. The metrics cost more, and are read again only after a job ends."""
    context = _activity()
    if request.GET.get("seen") == context["last_ended"]:
        scoring = {"is_polled": True, "is_first_scoring": "scoring" in request.GET}
        return render(request, "console/activity.html", context | scoring)
    return retarget(
        render(request, "console/dashboard.html", context | _state(request)), "#dashboard"
    )


def _activity() -> dict[str, Any]:
    latest = list(recent_jobs(limit=JOBS_READ))
    # A line for each kind of work: the last job that had something to say, or else the last.
    idle = {census.NOTE, PAUSED, *(engine.idle_note for engine in engines())}
    eventful = [job for job in latest if job.note not in idle]
    lines: dict[str, Job] = {}
    for job in sorted(eventful, key=lambda job: not job.note):
        lines.setdefault(job.kind, job)
    ended = [job for job in eventful if lines[job.kind] is job] or latest[:1]
    active = active_jobs()
    shown = list(active.order_by("status", "pk")[:ROWS_SHOWN])  # running before waiting
    return {
        "active_jobs": shown,
        "matching": next((job for job in shown if job.kind == names.JOB), None),
        "active_count": active.count() if len(shown) == ROWS_SHOWN else len(shown),
        "failed_jobs": failed_jobs()[:ROWS_SHOWN],
        "ended_jobs": ended[:ROWS_SHOWN],
        "last_ended": str(latest[0].pk) if latest else "",
    }


def _state(request: HttpRequest) -> dict[str, Any]:
    rules = Rules()
    policies = rules.policies
    counts, steps = census.counts(), first_steps(user_of(request))
    audited, learnt = quality.audited_days(), quality.learning()
    estimates = census.current_estimates(rules)
    targets = estimates.report["targets"] if estimates else ()
    has_shadow = any(policies.value(SHADOW, place) for place in policies.places)
    modes = departments() if has_shadow else []
    return {
        "has_shadow": has_shadow,
        "shadowed": [each for each in modes if each.state == "shadow"],
        "estimates": estimates,
        "other_targets": [each for each in targets if each["duplicates"]],
        "catalog": counts.catalog,
        "counted_at": counts.counted_at,
        "steps": steps,
        "is_first_scoring": steps and steps.has_offers and not steps.is_scored,
        "backlogs": workload.backlogs(counts.waiting),
        "daily": workload.daily_decisions(),
        "merges": counts.merges,
        "audited_days": audited,
        "audit_plot": quality.audit_plot(audited, target=policies.value("target_precision")),
        "learnt": learnt,
        "learning_plot": quality.learning_plot(learnt),
        "unscored": counts.unscored,
        "open": {each.kind: each.total for each in counts.waiting},
        "network": Build.objects.values_list("metrics", flat=True).first(),
        "shopper_count": counts.shoppers,
        "verdicts": counts.verdicts,
        "decision_count": sum(counts.verdicts.values()),
        "model": active_version(names.DECISION_MODEL),
        "model_is_pinned": is_pinned(names.DECISION_MODEL),
        "versions": versions(names.DECISION_MODEL)[:VERSIONS_SHOWN],
        "merge_is_auto": policies.value("merge_at") == AUTO,
        "merge_at": policies.value("merge_at"),
        "review_at": policies.value("review_at"),
        "target_precision": policies.value("target_precision"),
        "auto_threshold": automatic_threshold(rules),
        "earned": earned_automation(rules),
        "wanted": evidence_wanted(policies),
        "audit_share": policies.value("audit_share"),
    }
