"""Files of offers that an admin sends from the overview, and a worker imports."""

from contextlib import closing
from typing import Any, BinaryIO, cast
from uuid import NAMESPACE_URL, uuid5

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog import limits
from catalog.models import Import
from catalog.sellers import clean_seller_name
from common.errors import Refused
from common.progress import Progress
from console.models import OfferFile
from feeds.importing.records import give_up
from jobs.services import request_job

JOB = "offer-files"
PROBLEMS_KEPT = 200
MAX_ATTEMPTS = 3


def receive_file(*, file: "UploadedFile[Any] | None", seller: str) -> OfferFile:
    if file is None or not file.size:
        raise Refused(_("Choose a file that has offers in it."))
    if file.size > limits.FILE_BYTES:
        most = limits.FILE_BYTES // limits.MEGABYTE
        raise Refused(_("A file may have at most %(most)s MB.") % {"most": most})
    received = OfferFile(name=file.name or "", seller=seller.strip() and clean_seller_name(seller))
    # Before the transaction, which on SQLite keeps every other writer waiting.
    received.file.save(received.name, file, save=False)
    with transaction.atomic():
        received.save()
        request_job(kind=JOB)
    return received


def has_work() -> bool:
    return _waiting().exists()


def import_files(*, progress: Progress) -> None:
    while received := _waiting().first():
        # Counted beforehand, so that a file which kills its worker is not tried for ever.
        received.attempts += 1
        received.save(update_fields=["attempts"])
        stored_as = received.file.name
        try:
            received.report = _import(received, progress)
        except Refused as refusal:
            received.error = str(refusal).replace("\0", "")
        received.file, received.finished_at = "", timezone.now()
        received.save()
        if stored_as:
            received.file.storage.delete(stored_as)


def _waiting() -> QuerySet[OfferFile]:
    return OfferFile.objects.filter(finished_at=None).order_by("pk")


def _import(received: OfferFile, progress: Progress) -> dict[str, Any]:
    from feeds.importing import OfferReport, Origin, Turn, import_offers
    from feeds.reading import open_feed

    # By this, a second attempt finds what the first has stored.
    reference = str(uuid5(NAMESPACE_URL, received.file.name or ""))
    if received.attempts > MAX_ATTEMPTS:
        raise Refused(f"The import failed, and {give_up(reference)}. The Jobs page has the cause.")
    if not received.seller:
        stored = received.file.storage.open(received.file.name or "")
        with stored, open_feed(cast("BinaryIO", stored)) as feed:
            if "seller" not in feed.columns:
                raise Refused("The file has no seller column. Send it again with a seller’s name.")
    with closing(OfferReport.spooled()) as report, received.file.open("rb") as file:
        import_offers(
            cast("BinaryIO", file),
            seller=received.seller or None,
            turn=Turn(received.created_at),
            report=report,
            origin=Origin(Import.Channel.CONSOLE, received.name, reference),
            progress=progress,
        )
    return {
        "created": report.created,
        "updated": report.updated,
        "unchanged": report.unchanged,
        "rejected_count": report.rejected_count,
        "warning_count": report.warning_count,
        "rejected": report.rejected[:PROBLEMS_KEPT],
        "warnings": report.warnings[:PROBLEMS_KEPT],
    }
