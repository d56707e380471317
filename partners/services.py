"""Receiving uploads, and importing them in the order in which they came."""

from typing import Any, BinaryIO, cast

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from catalog import limits
from catalog.importing import import_offers
from catalog.reports import Report
from jobs.errors import Refused
from jobs.locks import lock
from jobs.progress import Progress
from jobs.services import request_job
from partners.apps import UPLOADS_JOB
from partners.models import Upload
from partners.selectors import unfinished_uploads

MAX_ATTEMPTS = 3
LISTED_ROWS = 10_000


def receive_upload(*, seller_id: int, file: UploadedFile) -> Upload:
    name = "".join(filter(str.isprintable, file.name or ""))[: limits.NAME_LENGTH]
    upload = Upload(seller_id=seller_id, file_name=name)
    # Before the transaction, which must not last as long as copying a large file does.
    upload.file.save(name, file, save=False)
    try:
        with transaction.atomic():
            upload.save()
            request_job(kind=UPLOADS_JOB)
    except BaseException:
        upload.file.delete(save=False)
        raise
    return upload


def import_uploads(*, progress: Progress) -> None:
    """Import every unfinished upload. Safe to run twice, and after a crash.

    An upload that breaks holds up only its own seller's later ones, until the job is tried again.
    """
    errors: dict[int, Exception] = {}
    while upload := unfinished_uploads().exclude(seller__in=list(errors)).first():
        try:
            _attempt(upload, progress)
        except Exception as error:
            errors[upload.seller_id] = error
    if errors:
        raise next(iter(errors.values()))


def _attempt(upload: Upload, progress: Progress) -> None:
    unfinished = unfinished_uploads().filter(pk=upload.pk)
    # Counted beforehand, so that a file which kills its worker is not tried for ever.
    unfinished.update(status=Upload.Status.IMPORTING, attempts=upload.attempts + 1)
    progress.stage(f"Importing {upload.file_name} from {upload.seller.name}")
    # The offers and the report commit together: a second run cannot call new offers unchanged.
    with transaction.atomic():
        lock("partners.uploads")
        if unfinished.exists():
            unfinished.update(**_outcome(upload, progress), file="", finished_at=timezone.now())
    upload.file.delete(save=False)


def _outcome(upload: Upload, progress: Progress) -> dict[str, Any]:
    if upload.attempts >= MAX_ATTEMPTS:
        error = "The import failed on our side, and nothing was stored. Send the file again."
        return {"status": Upload.Status.FAILED, "error": error}
    try:
        with upload.file.open("rb") as file:
            report = import_offers(
                cast("BinaryIO", file),
                seller=upload.seller.name,
                only_seller=True,
                progress=progress,
            )
    except Refused as refusal:
        return {"status": Upload.Status.REFUSED, "error": str(refusal)}
    return {"status": Upload.Status.DONE, "report": _shortened(report)}


def _shortened(report: Report) -> dict[str, Any]:
    whole = report.as_dict()
    return whole | {
        "rejected": whole["rejected"][:LISTED_ROWS],
        "rejected_count": len(report.rejected),
        "warnings": whole["warnings"][:LISTED_ROWS],
        "warning_count": len(report.warnings),
    }
