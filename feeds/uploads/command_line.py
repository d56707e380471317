"""A file from the command line, which applies at once, ahead of any waiting upload."""

from collections.abc import Mapping
from pathlib import Path

from django.utils import timezone

from catalog.models import Seller
from catalog.sellers import clean_seller_name
from common.progress import Progress
from feeds.importing.offers import import_offers
from feeds.importing.report import OfferReport
from feeds.importing.requests import Mode, Turn
from feeds.reading.fields import heading_key
from feeds.uploads.mappings import load_mapping
from feeds.uploads.selectors import overtaken_sellers
from feeds.uploads.services import cancel_replaced


def import_file(
    path: Path,
    *,
    seller: str | None,
    mode: Mode,
    dry_run: bool,
    confirmed: bool,
    mapping: Mapping[str, str],
    header_row: int | None = None,
    report: OfferReport,
    progress: Progress,
) -> None:
    """`mapping` is laid over the one that the seller has saved."""
    arrival = timezone.now()
    overtaken = overtaken_sellers(arrival)
    known = (
        None if seller is None else Seller.objects.filter(name=clean_seller_name(seller)).first()
    )
    saved = load_mapping(known.pk) if known else {}
    given = {heading_key(heading) for heading in mapping}
    saved = {name: field for name, field in saved.items() if heading_key(name) not in given}
    import_offers(
        path,
        seller=seller,
        mode=mode,
        dry_run=dry_run,
        confirmed=confirmed,
        mapping={**saved, **mapping},
        header_row=header_row,
        turn=Turn(arrival, overtaken),
        report=report,
        progress=progress,
    )
    if report.replaced_seller and not (dry_run or report.hold):
        cancel_replaced(seller=report.replaced_seller, arrival=arrival)
