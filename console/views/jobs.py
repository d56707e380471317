from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from access.signed_in import admin_required
from common.errors import Refused
from console.forms import whole_numbers
from engines.runs.culprits.services import try_again
from engines.runs.selectors import in_force
from jobs.models import Job
from jobs.presence import live_workers
from jobs.selectors import active_jobs, failed_jobs
from jobs.services import retry_job
from jobs.sweep import KEEP_JOBS

PAGE_SIZE = 25
MOST_LISTED = 50


@admin_required
@require_GET
def jobs(request: HttpRequest) -> HttpResponse:
    """The page polls itself."""
    ended = Job.objects.exclude(finished_at=None).order_by("-finished_at", "-pk")
    active = list(active_jobs().order_by("status", "pk")[:MOST_LISTED])
    again = [(job.kind, job.payload) for job in active]
    context: dict[str, Any] = {
        "active_jobs": active,
        "failures": [
            (job, (job.kind, job.payload) in again) for job in failed_jobs()[:MOST_LISTED]
        ],
        "page": Paginator(ended, PAGE_SIZE).get_page(request.GET.get("page")),
        "workers": live_workers(),
        "set_aside": in_force().select_related("offer__seller", "offer__product")[:MOST_LISTED],
        "days_kept": KEEP_JOBS.days,
    }
    polled = "HX-Request" in request.headers
    return render(request, "console/job_lists.html" if polled else "console/jobs.html", context)


@admin_required
@require_POST
def retry(request: HttpRequest) -> HttpResponse:
    try:
        job = retry_job(job_id=next(iter(whole_numbers(request.POST.getlist("job"))), 0))
    except Refused as refusal:
        messages.warning(request, str(refusal))
    else:
        messages.success(request, _("“%(job)s” will run again.") % {"job": job.label})
    return redirect("jobs")


@admin_required
@require_POST
def retry_set_aside(request: HttpRequest) -> HttpResponse:
    asked = next(iter(whole_numbers(request.POST.getlist("set_aside"))), 0)
    try:
        offer = try_again(set_aside_id=asked).offer
    except Refused as refusal:
        messages.warning(request, str(refusal))
    else:
        messages.success(request, _("“%(offer)s” will be tried again.") % {"offer": offer.title})
    return redirect("jobs")
