"""Prices that take effect by themselves, as a sale starts and ends."""

from datetime import datetime
from decimal import Decimal

from django.db import transaction
from django.utils import timezone

from catalog import products
from catalog.bulk import BATCH_SIZE
from catalog.importing.changes import load_stored, restate, values_of
from catalog.importing.offer_rows import OfferValues
from catalog.importing.offer_writer import OfferWriter
from catalog.photos.linking import IMPORT_LOCK
from catalog.selectors import with_a_price_due
from jobs.locks import lock
from jobs.progress import SILENT, Progress


def apply_due_prices(*, progress: Progress = SILENT) -> None:
    while with_a_price_due().exists():
        with transaction.atomic():
            lock(IMPORT_LOCK)
            lock(products.LOCK)
            now = timezone.now()
            due = list(with_a_price_due().values_list("pk", flat=True)[:BATCH_SIZE])
            stored = load_stored(due).values()
            changes = [restate(offer, as_of(values_of(offer), now)) for offer in stored]
            OfferWriter(now, {}).write([], changes)
        progress.advance(len(due))


def as_of(offer: OfferValues, now: datetime) -> OfferValues:
    """The offer as its row would be read at this moment."""
    steps = offer.later_prices or []
    due = [step for step in steps if step[0] <= now.timestamp()]
    if not due:
        return offer
    _, amount, text = due[-1]
    sent = {name: cell for name, cell in (offer.sent | {"price": text}).items() if cell}
    price = None if amount is None else Decimal(amount)
    return offer._replace(price=price, sent=sent, later_prices=steps[len(due) :] or None)
