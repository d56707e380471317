"""An upload's steps from one status to the next. The importing itself is the worker's."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from catalog import limits
from catalog.sellers import clean_seller_name
from catalog.text import quoted
from common.errors import Refused
from feeds.models import Upload
from feeds.uploads.selectors import expired_uploads, overtaken_uploads, unfinished_uploads
from jobs import outbox
from jobs.models import Event
from jobs.outages import is_outage
from jobs.services import request_job

UPLOADS_JOB = "uploads"
UPLOAD_FINISHED = "upload.finished"  # the outbox's topic: {"upload_id": ...}, whatever the outcome

# docs/sellers.md states these.
KEEP_FILES = timedelta(days=7)
MOST_UNFINISHED = 100
MOST_KEPT = 20

Status = Upload.Status


class TooManyUploads(Refused):
    """The same request will succeed once the worker has caught up."""


def receive_upload(
    *,
    seller_id: int | None,
    file: UploadedFile,
    mode: str = "merge",
    dry_run: bool = False,
    kind: str = Upload.Kind.OFFERS,
) -> Upload:
    """Without a seller, it is the platform's."""
    _check_mode(mode)
    if kind == Upload.Kind.GROUPS and mode != Upload.Mode.MERGE:
        raise Refused("A file of groups has no mode. Leave it out.")
    return _receive(Upload(seller_id=seller_id, kind=kind, mode=mode, dry_run=dry_run), file)


def receive_console_upload(*, file: UploadedFile | None, seller: str) -> Upload:
    """An admin's file of offers. `seller`, which may be empty, is for the rows that name none."""
    if file is None or not file.size:
        raise Refused(gettext("Choose a file that has offers in it."))
    if file.size > limits.FILE_BYTES:
        most = limits.FILE_BYTES // limits.MEGABYTE
        raise Refused(gettext("A file may have at most %(most)s MB.") % {"most": most})
    seller = seller.strip() and clean_seller_name(seller)
    return _receive(Upload(from_console=True, default_seller=seller), file)


def _receive(upload: Upload, file: UploadedFile) -> Upload:
    if unfinished_uploads().filter(upload.same_sender).count() >= MOST_UNFINISHED:
        raise TooManyUploads(
            gettext("You have %(most)s uploads waiting. Send this one when they are imported.")
            % {"most": MOST_UNFINISHED}
        )
    upload.file_name = "".join(filter(str.isprintable, file.name or ""))[: limits.NAME_LENGTH]
    upload.size = file.size or 0
    # Before the transaction, which must not last as long as copying a large file does.
    try:
        upload.file.save(upload.file_name, file, save=False)
    except Exception as error:
        if not is_outage(error):
            raise
        raise Refused(
            gettext("We cannot store files at the moment. Send this one again in a few minutes.")
        ) from error
    try:
        with transaction.atomic():
            upload.save()
            request_job(kind=UPLOADS_JOB)
    except BaseException:
        upload.file.delete(save=False)
        raise
    return upload


@transaction.atomic
def confirm_upload(upload: Upload) -> Upload:
    """Import a checked file, or let a held one withdraw what it would."""
    _lock(upload)
    if upload.status == Status.HELD:
        _queue(upload, withdrawals_confirmed=True)
    elif upload.status == Status.CHECKED:
        _queue(upload, dry_run=False, arrived_at=timezone.now())
    else:
        raise Refused(
            gettext("Only a checked or held upload can be confirmed. This one is %(status)s.")
            % {"status": upload.status}
        )
    return upload


@transaction.atomic
def recheck_upload(upload: Upload, *, mode: str) -> Upload:
    """Check a kept file again, in this mode and with the seller's present mapping."""
    _check_mode(mode)
    _lock(upload)
    if upload.status == Status.IMPORTING:
        raise Refused(gettext("The file is being read. Try again when that is done."))
    if not upload.file or not (upload.dry_run or upload.status == Status.HELD):
        raise Refused(
            gettext("This upload is %(status)s, and cannot be checked. Send it again.")
            % {"status": upload.status}
        )
    _queue(upload, mode=mode, dry_run=True, mapping=None, arrived_at=timezone.now())
    return upload


@transaction.atomic
def cancel_upload(upload: Upload) -> Upload:
    _lock(upload)
    if upload.status == Status.IMPORTING or not (upload.file or upload.status == Status.CANCELLED):
        raise Refused(
            gettext("This upload is %(status)s, and can no longer be cancelled.")
            % {"status": upload.status}
        )
    if upload.status != Status.CANCELLED:
        finish_upload(upload, Status.CANCELLED)
    return upload


def cancel_replaced(*, seller: str, arrival: datetime) -> None:
    """A full replacement makes the earlier ones that still wait for their seller pointless."""
    earlier = overtaken_uploads(arrival).filter(seller__name=seller, mode=Upload.Mode.REPLACE)
    with transaction.atomic():
        for upload in earlier.exclude(status=Status.IMPORTING).select_for_update(of=["self"]):
            finish_upload(upload, Status.CANCELLED, error="A later replacement took its place.")


def finish_upload(upload: Upload, status: str, *, error: str = "") -> None:
    """Record an outcome and announce it, in the transaction that brought it about."""
    # A dry run that was refused may succeed under another mapping or mode.
    if not (status in Upload.CONFIRMABLE or (status == Status.REFUSED and upload.dry_run)):
        _discard(upload, "file")
    upload.status, upload.error, upload.finished_at = status, error, timezone.now()
    keeps_files = upload.file or upload.long_report
    upload.expires_at = upload.finished_at + KEEP_FILES if keeps_files else None
    upload.save()
    outbox.publish(UPLOAD_FINISHED, {"upload_id": upload.pk})


def hear_reverts(events: list[Event]) -> None:
    references = list(filter(None, (event.payload["reference"] for event in events)))
    for upload in Upload.objects.filter(public_id__in=references, status=Status.DONE):
        finish_upload(upload, Status.REVERTED, error="The marketplace reverted this upload.")


def discard_expired() -> None:
    _discard_kept(expired_uploads(), f"It was not confirmed within {KEEP_FILES.days} days.")


def discard_surplus(latest: Upload) -> None:
    kept = Upload.objects.filter(latest.same_sender).exclude(expires_at=None)
    kept = kept.exclude(status=Status.HELD)
    oldest = list(kept.order_by("-expires_at", "-pk").values_list("pk", flat=True)[MOST_KEPT:])
    _discard_kept(kept.filter(pk__in=oldest), f"Only your last {MOST_KEPT} files are kept.")


@transaction.atomic
def _discard_kept(uploads: QuerySet[Upload], reason: str) -> None:
    for upload in uploads.select_for_update():
        _discard(upload, "file", "long_report")
        if upload.status in Upload.CONFIRMABLE:
            finish_upload(upload, Status.CANCELLED, error=reason)
        else:
            upload.expires_at = None
            upload.save()


def _check_mode(mode: str) -> None:
    if mode not in Upload.Mode.values:
        raise Refused(f"The mode {quoted(mode)} is not merge, update or replace.")


def _lock(upload: Upload) -> None:
    upload.refresh_from_db(from_queryset=Upload.objects.select_for_update())


def _queue(upload: Upload, **changes: Any) -> None:
    _discard(upload, "long_report")
    fresh = {"attempts": 0, "report": None, "error": "", "finished_at": None, "expires_at": None}
    for name, value in {"status": Status.WAITING, **fresh, **changes}.items():
        setattr(upload, name, value)
    upload.save()
    request_job(kind=UPLOADS_JOB)


def _discard(upload: Upload, *fields: str) -> None:
    for field in fields:
        if name := getattr(upload, field).name:
            transaction.on_commit(partial(default_storage.delete, name), robust=True)
            setattr(upload, field, "")
