from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.formats import number_format
from django.utils.translation import get_language, gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from access.signed_in import user_of
from catalog import limits
from catalog.models import Seller
from common.errors import Refused
from common.messages import code_of
from common.pages import key_in, page_of, telling_refusals
from common.wording import worded
from feeds.models import Upload
from feeds.reading.mapping import check_mapping
from feeds.tables.spreadsheets import spreadsheet_lines
from feeds.uploads.mappings import owner_of, save_mapping
from feeds.uploads.progress import upload_progress
from feeds.uploads.reports import report_file
from feeds.uploads.selectors import uploads_of
from feeds.uploads.services import (
    cancel_upload,
    confirm_upload,
    receive_console_upload,
    receive_upload,
    recheck_upload,
)
from partners.portal import columns, wording

UPLOADS_PER_PAGE = 20
PROBLEMS_PER_PAGE = 10
JOINING_PER_PAGE = 25
SELLERS_SUGGESTED = 2_000
# What a form sends beside the file itself.
FORM_BYTES = 64 * 1024
CSV = "text/csv; charset=utf-8"


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    page = page_of(
        request, _visible(request).select_related("seller").order_by("-pk"), UPLOADS_PER_PAGE
    )
    context = {
        "page": page,
        "rows": [(upload, wording.state_of(upload), wording.mode_of(upload)) for upload in page],
        "modes": wording.modes_for(None),
        "mode": Upload.Mode.MERGE,
        "sellers": Seller.objects.values_list("name", flat=True)[:SELLERS_SUGGESTED],
        "most_bytes": limits.FILE_BYTES,
        "too_large": _too_large(),
    }
    return render(request, "partners/portal/uploads.html", context)


@require_safe
def template(request: HttpRequest) -> HttpResponse:
    saved_as = {"Content-Disposition": 'attachment; filename="offers.csv"'}
    lines = spreadsheet_lines(wording.template_rows(), is_start=True)
    return HttpResponse(lines, content_type=CSV, headers=saved_as)


@csrf_exempt  # checking the token reads the whole file, so the size comes first
@require_POST
def receive(request: HttpRequest) -> HttpResponse:
    length = request.headers.get("Content-Length", "")
    if length.isdecimal() and int(length) > limits.FILE_BYTES + FORM_BYTES:
        return _turn_away(request, _too_large(), status=413)
    return _store(request)


@never_cache
@require_safe
def detail(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    upload = _own_upload(request, upload_id)
    is_open = bool(upload.file) and upload.status not in Upload.UNFINISHED
    sheet = columns.sheet_of(upload) if is_open else None
    context = _status(upload) | {
        "changes": wording.changes_of(upload),
        "why": wording.why(upload),
        "is_withdrawal": code_of(upload.error) != "would_blank",
        "mode_label": wording.mode_of(upload),
        "modes": wording.modes_for(upload),
        "mode": upload.mode,
        "step": _step(upload),
        "counts": wording.counts_of(upload),
        "changes_nothing": not wording.takes_effect(upload),
        "page": page_of(request, wording.problems_of(upload), PROBLEMS_PER_PAGE),
        "problem_count": wording.problem_count(upload),
        "is_open": is_open,
        "joining": _joining(request, upload),
        "sheet": sheet,
    }
    return render(request, "partners/portal/upload.html", context)


@require_safe
def progress(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    upload = _own_upload(request, upload_id)
    if upload.status not in Upload.UNFINISHED:
        return HttpResponseClientRefresh()
    return render(request, "partners/portal/progress.html", _status(upload))


@require_POST
def check_again(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    upload = _own_upload(request, upload_id)
    with telling_refusals(request):
        mapping = columns.chosen_mapping(upload, request.POST)
        row = (
            key_in(request.POST, "header_row")
            if "header_row" in request.POST
            else upload.header_row
        )
        with transaction.atomic():
            if owner := owner_of(upload):
                save_mapping(seller_id=owner, mapping=mapping)
            recheck_upload(
                upload,
                mode=request.POST.get("mode", upload.mode),
                mapping=check_mapping(mapping),
                header_row=min(row or 0, limits.ROWS_ABOVE_HEADER + 1) or None,
            )
    return redirect("portal-upload", upload_id)


@require_POST
def confirm(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    with telling_refusals(request), transaction.atomic():
        own = _visible(request).select_for_update()
        upload = get_object_or_404(own, public_id=upload_id)
        # A second click must not answer a question that the first one raised.
        if request.POST.get("step") == _step(upload):
            confirm_upload(upload)
        elif upload.status in Upload.CONFIRMABLE:
            raise Refused(
                gettext("This upload has changed since you saw it. Look again before you confirm.")
            )
    return redirect("portal-upload", upload_id)


@require_POST
def cancel(request: HttpRequest, upload_id: UUID) -> HttpResponse:
    with telling_refusals(request):
        cancel_upload(_own_upload(request, upload_id))
    return redirect("portal-upload", upload_id)


@require_safe
def report(request: HttpRequest, upload_id: UUID) -> StreamingHttpResponse:
    lines = report_file(_own_upload(request, upload_id), get_language())
    saved_as = {"Content-Disposition": 'attachment; filename="problems.csv"'}
    return StreamingHttpResponse(lines, content_type=CSV, headers=saved_as)


@csrf_protect
def _store(request: HttpRequest) -> HttpResponse:
    try:
        if "file" not in request.FILES:
            raise Refused(gettext("Choose a file first."))
        [*_, file] = request.FILES.getlist("file")
        if (file.size or 0) > limits.FILE_BYTES:
            return _turn_away(request, _too_large(), status=413)
        mode = request.POST.get("mode", Upload.Mode.MERGE)
        if seller_id := user_of(request).seller_id:
            upload = receive_upload(seller_id=seller_id, file=file, mode=mode, dry_run=True)
        else:
            upload = receive_console_upload(
                file=file, seller=request.POST.get("seller", ""), mode=mode
            )
    except Refused as refusal:
        return _turn_away(request, worded(refusal), status=400)
    url = reverse("portal-upload", args=[upload.public_id])
    return redirect(url) if request.accepts("text/html") else JsonResponse({"url": url})


def _turn_away(request: HttpRequest, reason: str, *, status: int) -> HttpResponse:
    if not request.accepts("text/html"):
        return JsonResponse({"error": reason}, status=status)
    messages.warning(request, reason)
    return redirect("portal")


def _too_large() -> str:
    most = limits.FILE_BYTES // limits.MEGABYTE
    return gettext(
        "A file may have at most %(most)s MB. Split yours, or compress it with gzip."
    ) % {"most": number_format(most, force_grouping=True)}


def _own_upload(request: HttpRequest, upload_id: UUID) -> Upload:
    return get_object_or_404(_visible(request), public_id=upload_id)


def _visible(request: HttpRequest) -> QuerySet[Upload]:
    """An admin sees every file of offers."""
    if seller_id := user_of(request).seller_id:
        return uploads_of(seller_id)
    return Upload.objects.filter(kind=Upload.Kind.OFFERS).defer("announced")


def _status(upload: Upload) -> dict[str, object]:
    state, progress = wording.state_of(upload), upload_progress(upload)
    return {"upload": upload, "state": state, "progress": progress}


def _joining(request: HttpRequest, upload: Upload) -> Page[Any] | None:
    rows = (upload.report or {}).get("joining")
    if not rows or upload.status != Upload.Status.CHECKED:
        return None
    return Paginator(rows, JOINING_PER_PAGE).get_page(request.GET.get("joining"))


def _step(upload: Upload) -> str:
    """Names the outcome that a page showed."""
    return upload.finished_at.isoformat() if upload.finished_at else upload.status
