from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from access.signed_in import admin_required
from common.pages import key_in, page_of, telling_refusals
from engines.runs.culprits.services import try_again
from engines.runs.selectors import in_force
from jobs.models import Job
from jobs.presence import live_workers
from jobs.selectors import active_jobs, failed_jobs, outcomes
from jobs.services import retry_job
from jobs.sweep import KEEP_JOBS

PAGE_SIZE = 25
MOST_LISTED = 50


@admin_required
@require_GET
def jobs(request: HttpRequest) -> HttpResponse:
    """The page polls itself."""
    page = page_of(request, outcomes(), PAGE_SIZE)
    ended = Job.objects.in_bulk([each["last"] for each in page])
    active = list(active_jobs().order_by("status", "pk")[:MOST_LISTED])
    again = [(job.kind, job.payload) for job in active]
    context: dict[str, Any] = {
        "active_jobs": active,
        "failures": [
            (job, (job.kind, job.payload) in again) for job in failed_jobs()[:MOST_LISTED]
        ],
        "page": page,
        "history": [(ended[e["last"]], e["times"]) for e in page if e["last"] in ended],
        "workers": live_workers(),
        "set_aside": in_force().select_related("offer__seller", "offer__product")[:MOST_LISTED],
        "days_kept": KEEP_JOBS.days,
    }
    polled = "HX-Request" in request.headers
    return render(request, "console/job_lists.html" if polled else "console/jobs.html", context)


@admin_required
@require_POST
def retry(request: HttpRequest) -> HttpResponse:
    with telling_refusals(request):
        job = retry_job(job_id=key_in(request.POST, "job"))
        messages.success(request, _("“%(job)s” will run again.") % {"job": job.label})
    return redirect("jobs")


@admin_required
@require_POST
def retry_set_aside(request: HttpRequest) -> HttpResponse:
    with telling_refusals(request):
        offer = try_again(set_aside_id=key_in(request.POST, "set_aside")).offer
        messages.success(request, _("“%(offer)s” will be tried again.") % {"offer": offer.title})
    return redirect("jobs")
