"""Noting what a batch of offers replaces, and no more of it than a revert needs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from catalog.corrections import Marks
from catalog.models import Import, ImportChunk, Offer, OfferPhoto, Product
from catalog.products.choices import in_force
from feeds.importing.records import add_chunk
from feeds.importing.rows.changes import STOCK_FIELDS, Change, Effect
from feeds.importing.rows.offer_rows import OfferValues

# They are one value, and so are noted together.
PRICING = ("price", "currency", "later_prices")
KEYED = ("sent", "attributes")

_STOCK = [name for name in STOCK_FIELDS if name not in (*PRICING, *KEYED)]
_PLAIN = [name for name in OfferValues._fields if name not in (*PRICING, *KEYED)]
_stock, _plain, _marks = (attrgetter(*names) for names in (_STOCK, _PLAIN, Marks._fields))
_UNMARKED = Marks()

# "id" is the offer. Under a field's name are its values before and after, for KEYED ones by key.
Entry = dict[str, Any]


def describe(changes: Sequence[Change]) -> dict[int, Entry]:
    """Call it before the changes are written, and `note_changed` after."""
    entries = {c.stored.pk: _entry(c) for c in changes if c.effect is not Effect.NONE}
    if relinked := [pk for pk, entry in entries.items() if "photos" in entry]:
        links = OfferPhoto.objects.filter(offer__in=relinked).order_by("offer", "position")
        for pk, sources in _by_offer(links.values_list("offer", "source")).items():
            entries[pk]["sources"] = sources
    # Should matching take these for other products, it hands on all that they carry.
    if renamed := [pk for pk, entry in entries.items() if "title" in entry or "gtin" in entry]:
        # Django takes longer to spell out a list of keys than the database over a dense range.
        span = min(renamed), max(renamed)
        lookup, given = ("range", span) if span[1] - span[0] < 4 * len(renamed) else ("in", renamed)
        founded = Product.objects.filter(**{f"founder__pk__{lookup}": given})
        choices = in_force().filter(**{f"offer__pk__{lookup}": given})
        carried = {
            "founded": founded.values_list("founder", "pk"),
            "choices": choices.values_list("offer", "pk"),
        }
        for name, rows in carried.items():
            found = _by_offer(rows)
            for pk in found.keys() & renamed:
                entries[pk][name] = found[pk]
    return entries


def note_changed(record: Import, entries: dict[int, Entry]) -> None:
    if marked := [pk for pk, entry in entries.items() if "marks" in entry]:
        for pk, *marks in Offer.objects.filter(pk__in=marked).values_list("pk", *Marks._fields):
            entries[pk]["marks"].append(marks)
    add_chunk(record, ImportChunk.Kind.CHANGED, list(entries.values()))


def _entry(change: Change) -> Entry:
    old, new = change.stored, change.row.offer
    is_rewritten = change.effect is Effect.CONTENT
    entry: Entry = {"id": old.pk, "set_at": old.set_at and old.set_at.timestamp()}
    # This runs for every changed row of a large file.
    names, read = (_PLAIN, _plain) if is_rewritten else (_STOCK, _stock)
    if (earlier := read(old)) != (later := read(new)):
        for name, before, after in zip(names, earlier, later, strict=True):
            if before != after:
                entry[name] = before, after
    pricing = (old.price, old.currency, old.later_prices)
    if pricing != (repriced := (new.price, new.currency, new.later_prices)):
        entry["pricing"] = pricing, repriced
    for name in KEYED if is_rewritten else KEYED[:1]:
        if (before := getattr(old, name)) != (after := getattr(new, name)):
            cells = {k: (text, after.get(k)) for k, text in before.items() if text != after.get(k)}
            if before.keys() != after.keys():
                cells |= {key: (None, after[key]) for key in after.keys() - before.keys()}
            entry[name] = cells
    if old.withdrawn_at:
        entry["withdrawn"] = old.withdrawn_at.timestamp(), old.is_reverted
    if is_rewritten and change.has_other_photos:
        entry["photos"] = old.digest, change.digest
    if is_rewritten and old.imported_product_id:
        entry["imported"] = old.imported_product_id
    if old.rejected_price or (is_rewritten and _marks(old) != _UNMARKED):
        entry["marks"] = [_marks(old)]
    return entry


def _by_offer(rows: Iterable[tuple[Any, Any]]) -> dict[int, list[int]]:
    found = defaultdict(list)
    for offer, key in rows:
        found[offer].append(key)
    return found
