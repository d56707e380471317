"""Batches of offers and of groups, which apply at once, ahead of any waiting upload."""

from collections.abc import Iterable, Mapping
from typing import Any

from catalog.models import Import, Seller
from feeds.importing.groups import import_groups
from feeds.importing.offers import import_rows
from feeds.importing.records import Origin
from feeds.importing.report import OfferReport
from feeds.reading.objects import rows_of_objects
from feeds.reports import Report
from feeds.tables import Row


def put_offers(
    *, seller_id: int | None, objects: Iterable[Any], partial: bool = False, dry_run: bool = False
) -> OfferReport:
    """Store JSON objects as offers or, if `partial`, change only what they name.

    Without a seller they are the platform's, and each names its own.
    """
    seller = None if seller_id is None else Seller.objects.get(pk=seller_id).name
    rows = list(rows_of_objects(objects))
    return import_rows(rows, seller=seller, partial=partial, dry_run=dry_run)


def put_groups(*, entries: Iterable[Mapping[str, str]], dry_run: bool = False) -> Report:
    rows = [
        Row(place, {column: text.strip() for column, text in entry.items()}, None)
        for place, entry in enumerate(entries, 1)
    ]
    return import_groups(rows, origin=Origin(Import.Channel.PLATFORM), dry_run=dry_run)
