"""What takes effect by itself: a sale starts and ends, and an offer expires."""

from datetime import datetime
from decimal import Decimal

from django.utils import timezone

from catalog.products import membership
from catalog.selectors import with_a_price_due
from common.bulk import BATCH_SIZE
from common.progress import SILENT, Progress
from feeds.importing.offer_writer import OfferWriter
from feeds.importing.rows.availability import has_expired
from feeds.importing.rows.changes import load_stored, restate, values_of
from feeds.importing.rows.offer_rows import OfferValues
from feeds.importing.storing import import_transaction
from jobs.locks import lock


def apply_due_prices(*, progress: Progress = SILENT) -> None:
    while with_a_price_due().exists():
        with import_transaction():
            lock(membership.LOCK)
            now = timezone.now()
            due = list(with_a_price_due().values_list("pk", flat=True)[:BATCH_SIZE])
            stored = load_stored(due).values()
            changes = [restate(offer, as_of(values_of(offer), now)) for offer in stored]
            OfferWriter(now, {}).write([], changes)
        progress.advance(len(due))


def as_of(offer: OfferValues, now: datetime) -> OfferValues:
    """The offer as its row would be read at this moment."""
    if has_expired(offer.sent, now):
        offer = offer._replace(available=False)
    steps = offer.later_prices or []
    due = [step for step in steps if step[0] <= now.timestamp()]
    if not due:
        return offer
    _, amount, text = due[-1]
    sent = {name: cell for name, cell in (offer.sent | {"price": text}).items() if cell}
    price = None if amount is None else Decimal(amount)
    return offer._replace(price=price, sent=sent, later_prices=steps[len(due) :] or None)
