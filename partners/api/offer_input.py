"""Storing offers sent as JSON, which may be what the API itself gave out."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from catalog.models import Offer
from common.messages import Message
from feeds.batches import put_offers
from feeds.reports import Report
from partners.api.offer_shapes import WITHDRAWN, OfferValuesSerializer

Sent = dict[str, Any]

_READ_ONLY = {"status", "product", "product_title", "matching", "updated_at"}
# As text, these names are a seller's own: its category, a photo's address, a warning on the box.
_READ_ONLY_UNLESS_TEXT = {"match", "category", "flags", "photo", "sent", "warnings"}
_AMOUNTS = ("price", "shipping_price")
_WITHDRAWN_IS_FIXED = Message(
    "A withdrawn offer cannot be changed. Leave out its status to list it again.", "offer_withdrawn"
)


def store_offers(
    *, seller_id: int, sent: Sequence[Sent], partial: bool, dry_run: bool = False
) -> Report:
    names = [name for each in sent if (name := _name_of(each))]
    known = Offer.objects.filter(seller_id=seller_id, external_id__in=names)
    offers = {offer.external_id: offer for offer in known}
    shape, counts, report = OfferValuesSerializer(), Counter(names), Report()
    objects: dict[int, Sent] = {}
    for place, each in enumerate(sent, 1):
        values = {name: value for name, value in each.items() if not _is_read_only(name, value)}
        if offer := offers.get(_name_of(each)):
            shown = shape.to_representation(offer)
            is_untouched = values == shown and counts[offer.external_id] == 1
            stays_withdrawn = offer.withdrawn_at and each.get("status") == WITHDRAWN
            if is_untouched and (stays_withdrawn or not offer.withdrawn_at):
                report.unchanged += 1
                continue
            if stays_withdrawn:
                report.reject(place, offer.external_id, _WITHDRAWN_IS_FIXED)
                continue
            values = _as_first_sent(values, shown, offer)
        objects[place] = with_our_names(values)
    if objects:
        stored = put_offers(
            seller_id=seller_id, objects=objects.values(), partial=partial, dry_run=dry_run
        )
        _add(report, stored, places=list(objects))
    return report


def _add(report: Report, stored: Report, *, places: list[int]) -> None:
    report.created += stored.created
    report.updated += stored.updated
    report.unchanged += stored.unchanged
    for entries, note in ((stored.rejected, report.reject), (stored.warnings, report.warn)):
        for entry in entries:
            note(places[entry["row"] - 1], entry["id"], entry["reason"])


def _name_of(sent: Sent) -> str:
    name = sent.get("id")
    return name if isinstance(name, str) and "\0" not in name else ""


def _is_read_only(name: str, value: Any) -> bool:
    return name in _READ_ONLY or (name in _READ_ONLY_UNLESS_TEXT and isinstance(value, dict | list))


def _as_first_sent(values: Sent, shown: Sent, offer: Offer) -> Sent:
    """A cleaned value that comes back untouched must not be cleaned twice, nor count as new."""
    untouched = {name for name, value in values.items() if name in shown and shown[name] == value}
    restored = dict(values)
    for name in untouched & {"title", "description", "brand", "mpn", "gtin", "product_type"}:
        restored[name] = offer.sent.get(name, values[name])
    for name in untouched.intersection(_AMOUNTS):
        # As text, 1.234 could mean a thousand times more.
        restored[name] = values[name] and Decimal(values[name])
    return restored


def with_our_names(values: Sent) -> Sent:
    if isinstance(values.get("available"), bool) and "availability" not in values:
        values["availability"] = "in_stock" if values.pop("available") else "out_of_stock"
    return values
