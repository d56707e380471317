"""What the platform sends for any of its sellers, and the groups that only it may send."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, BinaryIO

from django.db import transaction
from django.utils import timezone

from catalog.models import Import
from catalog.photos.linking import IMPORT_LOCK
from catalog.selectors import OfferName, offer_ids_by_name
from common.progress import Progress
from feeds import importing
from feeds.importing import OfferReport, Origin
from feeds.importing.withdrawals import withdraw
from feeds.reading import rows_of_objects
from feeds.reports import Report
from feeds.tables import Row
from jobs.locks import lock


def put_offers(
    *, objects: Iterable[Any], partial: bool = False, dry_run: bool = False
) -> OfferReport:
    rows = list(rows_of_objects(objects))
    return importing.import_rows(rows, seller=None, partial=partial, dry_run=dry_run)


def withdraw_offers(names: Sequence[OfferName]) -> list[OfferName]:
    """Withdraw these offers at once, and return the names of those that do not exist."""
    arrival = timezone.now()
    with transaction.atomic():
        lock(IMPORT_LOCK)
        found = offer_ids_by_name(names)
        withdraw(sorted(found.values()), arrival)
    return [name for name in names if name not in found]


def put_groups(*, entries: Iterable[Mapping[str, str]], dry_run: bool = False) -> Report:
    rows = [
        Row(place, {column: text.strip() for column, text in entry.items()}, None)
        for place, entry in enumerate(entries, 1)
    ]
    return importing.import_groups(rows, origin=Origin(Import.Channel.PLATFORM), dry_run=dry_run)


def import_groups_file(
    file: BinaryIO, *, dry_run: bool, origin: Origin, report: OfferReport, progress: Progress
) -> None:
    found = importing.import_groups(file, origin=origin, dry_run=dry_run, progress=progress)
    report.created, report.updated, report.unchanged = found.created, found.updated, found.unchanged
    for entry in found.rejected:
        report.reject(**entry)
