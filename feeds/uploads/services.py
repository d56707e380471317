"""An upload's steps from one status to the next. The importing itself is the worker's."""

from datetime import datetime, timedelta
from functools import partial
from typing import Any

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from catalog import limits
from catalog.sellers import clean_seller_name
from catalog.text import quoted
from common.errors import Refused
from common.messages import Message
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
_STATUSES: dict[str, str] = {
    Status.WAITING: Message("waiting"),
    Status.IMPORTING: Message("importing"),
    Status.DONE: Message("done"),
    Status.CHECKED: Message("checked"),
    Status.HELD: Message("held"),
    Status.REFUSED: Message("refused"),
    Status.FAILED: Message("failed"),
    Status.CANCELLED: Message("cancelled"),
    Status.REVERTED: Message("reverted"),
}


class TooManyUploads(Refused):
    """The same request will succeed once the worker has caught up."""


def receive_upload(
    *,
    seller_id: int | None,
    file: UploadedFile,
    mode: str = "merge",
    dry_run: bool = False,
    kind: str = Upload.Kind.OFFERS,
    header_row: int | None = None,
    feed_id: int | None = None,
) -> Upload:
    """Without a seller, it is the platform's."""
    check_mode(mode)
    if kind == Upload.Kind.GROUPS and mode != Upload.Mode.MERGE:
        raise Refused(Message("A file of groups has no mode. Leave it out."))
    upload = Upload(
        seller_id=seller_id,
        kind=kind,
        mode=mode,
        dry_run=dry_run,
        header_row=header_row,
        feed_id=feed_id,
    )
    return _receive(upload, file)


def receive_console_upload(*, file: UploadedFile, seller: str, mode: str = "merge") -> Upload:
    """An admin's file, to be checked. `seller`, which may be empty, is for rows that name none."""
    check_mode(mode)
    seller = seller.strip() and clean_seller_name(seller)
    return _receive(Upload(from_console=True, default_seller=seller, mode=mode, dry_run=True), file)


def _receive(upload: Upload, file: UploadedFile) -> Upload:
    if unfinished_uploads().filter(upload.same_sender).count() >= MOST_UNFINISHED:
        raise TooManyUploads(
            Message(
                "You have %(most)s uploads waiting. Send this one when they are imported.",
                "too_many_uploads",
                most=MOST_UNFINISHED,
            )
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
            Message("We cannot store files at the moment. Send this one again in a few minutes.")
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
    """Import a checked file, or one that is held, as it was announced."""
    _lock(upload)
    if upload.status == Status.HELD:
        _queue(upload, withdrawals_confirmed=True)
    elif upload.status == Status.CHECKED:
        _queue(upload, dry_run=False, arrived_at=timezone.now())
    else:
        raise Refused(
            Message(
                "Only a checked or held upload can be confirmed. This one is %(status)s.",
                "wrong_status",
                status=_STATUSES[upload.status],
            )
        )
    return upload


@transaction.atomic
def recheck_upload(
    upload: Upload,
    *,
    mode: str,
    mapping: dict[str, str] | None = None,
    header_row: int | None = None,
) -> Upload:
    """Check a kept file again. Without a mapping, with the seller's present one."""
    check_mode(mode)
    _lock(upload)
    if upload.status == Status.IMPORTING:
        raise Refused(Message("The file is being read. Try again when that is done."))
    if not upload.file or not (upload.dry_run or upload.status in (Status.HELD, Status.REFUSED)):
        raise Refused(
            Message(
                "This upload is %(status)s, and cannot be checked. Send it again.",
                "wrong_status",
                status=_STATUSES[upload.status],
            )
        )
    reading = {"mode": mode, "mapping": mapping, "header_row": header_row}
    _queue(
        upload,
        **reading,
        dry_run=True,
        announced=None,
        withdrawals_confirmed=False,
        arrived_at=timezone.now(),
    )
    return upload


@transaction.atomic
def cancel_upload(upload: Upload) -> Upload:
    _lock(upload)
    if upload.status == Status.IMPORTING or not (upload.file or upload.status == Status.CANCELLED):
        raise Refused(
            Message(
                "This upload is %(status)s, and can no longer be cancelled.",
                "wrong_status",
                status=_STATUSES[upload.status],
            )
        )
    if upload.status != Status.CANCELLED:
        finish_upload(upload, Status.CANCELLED)
    return upload


def cancel_replaced(*, seller: str, arrival: datetime) -> None:
    """A full replacement makes the earlier ones that still wait for their seller pointless."""
    earlier = overtaken_uploads(arrival).filter(seller__name=seller, mode=Upload.Mode.REPLACE)
    with transaction.atomic():
        for upload in earlier.exclude(status=Status.IMPORTING).select_for_update(of=["self"]):
            finish_upload(
                upload,
                Status.CANCELLED,
                error=Message("A later replacement took its place.", "superseded"),
            )


def finish_upload(upload: Upload, status: str, *, error: str = "") -> None:
    """Record an outcome and announce it, in the transaction that brought it about."""
    # What was refused may succeed under another mapping or mode.
    may_be_mended = status == Status.REFUSED and (upload.dry_run or upload.feed_id)
    if not (status in Upload.CONFIRMABLE or may_be_mended):
        _discard(upload, "file")
        upload.announced = None
    upload.status, upload.error, upload.finished_at = status, error, timezone.now()
    keeps_files = upload.file or upload.long_report
    upload.expires_at = upload.finished_at + KEEP_FILES if keeps_files else None
    upload.save()
    outbox.publish(UPLOAD_FINISHED, {"upload_id": upload.pk})


def hear_reverts(events: list[Event]) -> None:
    references = list(filter(None, (event.payload["reference"] for event in events)))
    for upload in Upload.objects.filter(public_id__in=references, status=Status.DONE):
        finish_upload(
            upload,
            Status.REVERTED,
            error=Message("The marketplace reverted this upload.", "file_reverted"),
        )


def discard_expired() -> None:
    _discard_kept(
        expired_uploads(),
        Message(
            "It was not confirmed within %(days)s days.", "not_confirmed", days=KEEP_FILES.days
        ),
    )


def discard_surplus(latest: Upload) -> None:
    kept = Upload.objects.filter(latest.same_sender).exclude(expires_at=None)
    kept = kept.exclude(status=Status.HELD)
    oldest = list(kept.order_by("-expires_at", "-pk").values_list("pk", flat=True)[MOST_KEPT:])
    _discard_kept(
        kept.filter(pk__in=oldest),
        Message("Only your last %(most)s files are kept.", "not_confirmed", most=MOST_KEPT),
    )


@transaction.atomic
def _discard_kept(uploads: QuerySet[Upload], reason: str) -> None:
    for upload in uploads.select_for_update():
        _discard(upload, "file", "long_report")
        if upload.status in Upload.CONFIRMABLE:
            finish_upload(upload, Status.CANCELLED, error=reason)
        else:
            upload.expires_at = None
            upload.save()


def check_mode(mode: str) -> None:
    if mode not in Upload.Mode.values:
        raise Refused(
            Message(
                "The mode %(mode)s is not merge, update, prices or replace.",
                "mode_unknown",
                mode=quoted(mode),
            )
        )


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
