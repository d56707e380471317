import codecs
import gzip
from collections.abc import Iterator
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from access.signed_in import admin_required
from catalog.models import Category, PolicyChange
from catalog.policies.services import Author
from catalog.selectors import unreverted
from console.going_live import departments
from console.models import ShadowReport
from console.names import LABELS, REPORT_JOB
from console.scope import PolicyScopeForm, chosen_category
from jobs.models import Event
from jobs.selectors import active_jobs, failed_jobs
from jobs.services import request_job
from publishing.models import Backlog
from publishing.triggers import TOPICS

PIECE_BYTES = 64 * 1024


@admin_required
@require_safe
def index(request: HttpRequest) -> HttpResponse:
    reports = {report.category_id: report for report in ShadowReport.objects.all()}
    context = {
        "rows": [
            (each, reports.get(each.category.pk if each.category else None))
            for each in departments.departments()
        ],
        "has_offers": unreverted().exists(),
        "is_publishing": Backlog.objects.exists(),
        "scope": PolicyScopeForm(),
    }
    return render(request, "console/going_live/list.html", context)


@admin_required
@require_http_methods(["GET", "POST"])
def department(request: HttpRequest) -> HttpResponse:
    category = chosen_category(request)
    payload = {"category_id": category.pk if category else None}
    if request.method == "POST":
        request_job(kind=REPORT_JOB, payload=payload)
        return redirect(_address(category))
    context: dict[str, Any] = {
        "department": departments.describe([category])[0],
        "job": next(
            (job for job in active_jobs().filter(kind=REPORT_JOB) if job.payload == payload), None
        ),
        "has_failed": any(job.payload == payload for job in failed_jobs().filter(kind=REPORT_JOB)),
    }
    if report := ShadowReport.objects.filter(category=category).first():
        since = Event.objects.filter(created_at__gt=report.begun_at, topic__in=TOPICS)
        context |= {"report": report, "is_behind": since.exists()}
        for name in ("changes", "departures"):
            context[name] = [
                each | {"label": LABELS[each["kind"]]} for each in report.metrics[name]
            ]
    return render(request, "console/going_live/department.html", context)


@admin_required
@require_POST
def switch(request: HttpRequest) -> HttpResponse:
    category, mode = chosen_category(request), request.POST.get("mode")
    author = Author(request.user.get_username(), PolicyChange.Origin.POLICIES)
    names = {"name": category or _("Whole catalog")}
    if mode not in ("live", "shadow"):
        messages.warning(request, _("Nothing was changed."))
    elif not departments.switch(category=category, shadow=mode == "shadow", by=author):
        messages.success(request, _("Nothing needed changing."))
    elif mode == "live":
        messages.success(request, _("%(name)s: live. The differences go to the feed.") % names)
    else:
        messages.success(request, _("%(name)s: in shadow. Nothing more is published.") % names)
    return redirect("going-live")


@admin_required
@require_safe
def download(request: HttpRequest) -> HttpResponse | StreamingHttpResponse:
    category = chosen_category(request)
    if (report := ShadowReport.objects.filter(category=category).first()) is None:
        return redirect(_address(category))
    stored = report.file.open("rb")

    def pieces() -> Iterator[bytes]:
        yield codecs.BOM_UTF8
        with stored, gzip.open(stored) as file:
            yield from iter(lambda: file.read(PIECE_BYTES), b"")

    return StreamingHttpResponse(
        pieces(),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="differences.csv"'},
    )


def _address(category: Category | None) -> str:
    return reverse("going-live-department", query={"category": category.pk} if category else None)
