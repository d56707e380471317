"""Importing uploads in the order in which they came. A large one gives way to small ones."""

import logging
from contextlib import closing
from typing import BinaryIO, cast

from django.db import connection, transaction
from django.db.models import F, Q, QuerySet

from catalog.storage_marks import claim_storage, storage_name
from common.errors import Refused
from common.messages import Message, sentences
from common.progress import SILENT, Progress
from feeds.importing.groups import import_groups
from feeds.importing.offers import import_offers
from feeds.importing.records import Origin
from feeds.importing.report import MOST_LOOKED_UP, OfferReport
from feeds.importing.requests import Mode, Turn
from feeds.models import Upload
from feeds.uploads import services
from feeds.uploads.mappings import mapping_of
from feeds.uploads.progress import shared_progress
from feeds.uploads.reports import attach_report
from feeds.uploads.selectors import may_overtake, overtaken_sellers, overtakers, unfinished_uploads
from jobs.outages import Outage, is_outage, refund_later
from jobs.tracing import traced

logger = logging.getLogger(__name__)

MAX_ATTEMPTS = 3

Status = Upload.Status


def import_uploads(*, progress: Progress) -> None:
    """Import every unfinished upload. Safe to run twice, and after a crash.

    An upload that breaks holds up only its own sender's later ones, until the job is tried again.
    """
    services.discard_expired()
    errors: list[Exception] = []
    blocked = Q()
    while upload := unfinished_uploads().exclude(blocked).first():
        try:
            _attempt(upload, progress)
        except Exception as error:
            errors.append(error)
            blocked |= upload.same_sender
    if errors:
        raise errors[0]


def _give_way(running: Upload) -> None:
    """Import the small uploads that have come meanwhile."""
    # They would commit only with the large one.
    if connection.in_atomic_block:
        return
    for upload in filter(may_overtake, overtakers(running)):
        try:
            _attempt(upload, SILENT)
        except Exception:
            logger.exception("Upload %s broke, and will be tried in its turn", upload.public_id)


def _attempt(upload: Upload, progress: Progress) -> None:
    # One job imports the uploads of many requests.
    with traced(request_id=upload.request_id, upload_id=str(upload.public_id)):
        try:
            _take_turn(upload, progress)
        finally:
            logger.info("Worked on an upload", extra={"facts": {"status": str(upload.status)}})


def _take_turn(upload: Upload, progress: Progress) -> None:
    # Its seller may have cancelled it since it was read, or asked for another check.
    ours = unfinished_uploads().filter(pk=upload.pk, arrived_at=upload.arrived_at)
    # Counted beforehand, so that a file which kills its worker is not tried for ever.
    upload.attempts += 1
    if not ours.update(status=Status.IMPORTING, attempts=upload.attempts):
        return
    try:
        _carry_out(upload, ours, progress)
    except BaseException as error:
        if is_outage(error) or isinstance(error, KeyboardInterrupt):
            refund_later(lambda: ours.filter(attempts__gt=0).update(attempts=F("attempts") - 1))
        raise


def _carry_out(upload: Upload, ours: QuerySet[Upload], progress: Progress) -> None:
    progress.stage(Message("Importing %(name)s", name=upload.file_name))
    had_file = upload.file.name
    # Should we die after storing, the next attempt reports from the import's record.
    status, error, replaced = _outcome(upload, progress)
    with transaction.atomic():
        if not ours.select_for_update().exists():
            return
        services.finish_upload(upload, status, error=error)
        if replaced and status in (Status.DONE, Status.HELD):
            services.cancel_replaced(seller=replaced, arrival=upload.arrived_at)
    if had_file and not upload.file:
        upload.file.storage.delete(had_file)
    services.discard_surplus(upload)


def _outcome(upload: Upload, progress: Progress) -> tuple[str, str, str]:
    """The status, the error, and the seller whose offers the file replaces."""
    if upload.attempts > MAX_ATTEMPTS:
        # What it has stored is found abandoned, and reverted.
        failure = Message("The import failed on our side, and nothing of it is kept.", "our_fault")
        advice = (
            Message("The Jobs page has the cause.")
            if upload.from_console
            else Message("Send the file again.")
        )
        return Status.FAILED, sentences(failure, advice), ""
    if upload.mapping is None:
        upload.mapping = mapping_of(upload)
        upload.save(update_fields=["mapping"])
    with (
        closing(OfferReport.spooled()) as report,
        shared_progress(upload, echo=progress, between_batches=lambda: _give_way(upload)) as shared,
        _open(upload) as file,
    ):
        try:
            _import(upload, file, report, shared)
        except Refused as refusal:
            if is_outage(refusal):
                raise
            return Status.REFUSED, str(refusal), ""
        attach_report(upload, report)
        upload.announced = list(report.missing) if report.replaced_seller else None
    if upload.dry_run:
        return Status.CHECKED, "", ""
    return Status.HELD if report.hold else Status.DONE, report.hold, report.replaced_seller


def _open(upload: Upload) -> BinaryIO:
    try:
        return cast("BinaryIO", upload.file.open("rb"))
    except FileNotFoundError as error:
        if claim_storage().is_ours:
            raise
        # The file may well be where the web server put it.
        raise Outage(
            f"The storage {storage_name()} lacks an upload, and is not known to be this "
            "installation's. Check the worker's SORTIMENT_STORAGE."
        ) from error


def _import(upload: Upload, file: BinaryIO, report: OfferReport, progress: Progress) -> None:
    origin = Origin(upload.channel, upload.file_name, str(upload.public_id))
    if upload.kind == Upload.Kind.GROUPS:
        found = import_groups(file, origin=origin, dry_run=upload.dry_run, progress=progress)
        report.created, report.updated = found.created, found.updated
        report.unchanged = found.unchanged
        for entry in found.rejected:
            report.reject(entry["row"], entry["id"], entry["reason"])
        return
    report.may_look_up = MOST_LOOKED_UP if upload.dry_run else 0
    import_offers(
        file,
        seller=upload.seller_name,
        only_seller=upload.seller_id is not None,
        mode=Mode(upload.mode),
        dry_run=upload.dry_run,
        confirmed=upload.withdrawals_confirmed,
        announced=None if upload.announced is None else set(upload.announced),
        mapping=upload.mapping,
        header_row=upload.header_row,
        turn=Turn(upload.arrived_at, overtaken_sellers(upload.arrived_at)),
        report=report,
        origin=origin,
        progress=progress,
    )
