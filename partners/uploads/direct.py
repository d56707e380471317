"""Requests that apply at once, ahead of the seller's waiting uploads."""

from collections.abc import Iterable
from typing import Any

from catalog import importing
from catalog.importing import Mode, OfferReport
from catalog.models import Seller


def put_offers(
    *, seller_id: int, objects: Iterable[Any], partial: bool = False, dry_run: bool = False
) -> OfferReport:
    """Store JSON objects as offers or, if `partial`, change only what they name."""
    from catalog.feeds import rows_of_objects

    return importing.import_rows(
        list(rows_of_objects(objects)),
        seller=Seller.objects.get(pk=seller_id).name,
        mode=Mode.UPDATE if partial else Mode.MERGE,
        dry_run=dry_run,
    )


def withdraw_offers(*, seller_id: int, ids: Iterable[str]) -> list[str]:
    """Withdraw these of the seller's offers, and return the ids that name none."""
    return importing.withdraw_offers(seller_id=seller_id, ids=ids)
