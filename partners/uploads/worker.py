"""Importing uploads in the order in which they came."""

from contextlib import closing, nullcontext
from typing import BinaryIO, cast

from django.db import transaction

from catalog.importing import Mode, OfferReport, Turn, import_offers
from jobs.errors import Refused
from jobs.locks import lock
from jobs.progress import Progress
from partners.models import Upload
from partners.uploads import services
from partners.uploads.mappings import load_mapping
from partners.uploads.progress import shared_progress
from partners.uploads.reports import attach_report
from partners.uploads.selectors import overtaken_uploads, unfinished_uploads

MAX_ATTEMPTS = 3

Status = Upload.Status


def import_uploads(*, progress: Progress) -> None:
    """Import every unfinished upload. Safe to run twice, and after a crash.

    An upload that breaks holds up only its own seller's later ones, until the job is tried again.
    """
    services.discard_expired()
    errors: dict[int, Exception] = {}
    while upload := unfinished_uploads().exclude(seller__in=list(errors)).first():
        try:
            _attempt(upload, progress)
        except Exception as error:
            errors[upload.seller_id] = error
    if errors:
        raise next(iter(errors.values()))


def _attempt(upload: Upload, progress: Progress) -> None:
    # Its seller may have cancelled it since it was read, or asked for another check.
    ours = unfinished_uploads().filter(pk=upload.pk, arrived_at=upload.arrived_at)
    # Counted beforehand, so that a file which kills its worker is not tried for ever.
    upload.attempts += 1
    if not ours.update(status=Status.IMPORTING, attempts=upload.attempts):
        return
    progress.stage(f"Importing {upload.file_name} from {upload.seller.name}")
    had_file = upload.file.name
    # The offers and the report commit together: a second run cannot call new offers unchanged.
    # A dry run writes no offers, and keeps no other writer waiting.
    with nullcontext() if upload.dry_run else transaction.atomic():
        if not upload.dry_run:
            lock("partners.uploads")
        if not ours.exists():
            return
        status, error = _outcome(upload, progress)
        with transaction.atomic():
            services.finish_upload(upload, status, error=error)
            if upload.mode == Upload.Mode.REPLACE and status in (Status.DONE, Status.HELD):
                services.cancel_replaced(seller=upload.seller.name, arrival=upload.arrived_at)
    if had_file and not upload.file:
        upload.file.storage.delete(had_file)
    services.discard_surplus(upload.seller_id)


def _outcome(upload: Upload, progress: Progress) -> tuple[str, str]:
    if upload.attempts > MAX_ATTEMPTS:
        return (
            Status.FAILED,
            "The import failed on our side, and nothing was stored. Send the file again.",
        )
    if upload.mapping is None:
        upload.mapping = load_mapping(upload.seller_id)
    overtaken = overtaken_uploads(upload.arrived_at).filter(seller_id=upload.seller_id)
    overtakes = frozenset(overtaken.values_list("seller__name", flat=True))
    with (
        closing(OfferReport.spooled()) as report,
        shared_progress(upload, echo=progress) as shared,
        upload.file.open("rb") as file,
    ):
        try:
            import_offers(
                cast("BinaryIO", file),
                seller=upload.seller.name,
                only_seller=True,
                mode=Mode(upload.mode),
                dry_run=upload.dry_run,
                confirmed=upload.withdrawals_confirmed,
                mapping=upload.mapping,
                turn=Turn(upload.arrived_at, overtakes),
                report=report,
                progress=shared,
            )
        except Refused as refusal:
            return Status.REFUSED, str(refusal)
        attach_report(upload, report)
    if upload.dry_run:
        return Status.CHECKED, ""
    return (Status.HELD, report.hold) if report.hold else (Status.DONE, "")
