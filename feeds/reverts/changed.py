"""Giving changed offers back their values, photos and marks."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from django.utils import timezone

from catalog.corrections import Marks, save_marks
from catalog.models import Choice, Import, Offer, PhotoSource, Product
from catalog.photos.linking import Source, link_offers
from common.bulk import update_rows
from feeds.importing.journal import Entry
from feeds.importing.offer_writer import OfferWriter
from feeds.importing.rows.changes import Change, Effect, load_stored, photo_part, restate
from feeds.reverts.steps import Fate, Step
from feeds.reverts.values import TERMS, earlier_values


class Restoration(NamedTuple):
    entry: Entry
    change: Change
    units: set[str]

    @property
    def is_renamed(self) -> bool:
        return not self.units.isdisjoint(("title", "gtin"))


def plan(record: Import, entries: Sequence[Entry]) -> list[Step]:
    now = timezone.now()
    stored = load_stored([entry["id"] for entry in entries])
    sellers = dict(Offer.objects.filter(pk__in=list(stored)).values_list("pk", "seller__name"))
    return [_step(record, e, stored[e["id"]], sellers[e["id"]], now) for e in entries]


def _step(record: Import, entry: Entry, stored: Offer, seller: str, now: datetime) -> Step:
    is_superseded = bool(stored.set_at and stored.set_at > record.arrived_at)
    was_resent = is_superseded and not stored.withdrawn_at
    values, units, kept = earlier_values(stored, entry, was_resent=was_resent, now=now)
    withdrawal = stored.withdrawn_at, stored.is_reverted
    if "withdrawn" in entry and not is_superseded:
        withdrawal = moment(entry["withdrawn"][0]), entry["withdrawn"][1]
    elif not units:
        return Step(stored.pk, Fate.KEPT)
    if withdrawal[0]:
        values = values._replace(available=False)
    change = restate(stored, values, seller=seller)._replace(withdrawal=withdrawal)
    if not is_superseded:
        change = change._replace(set_at=moment(entry["set_at"]))
    if "photos" in units:
        change = change._replace(effect=Effect.CONTENT)
    elif change.effect is Effect.NONE:
        change = change._replace(effect=Effect.STOCK)
    regroups = change.effect is not Effect.STOCK or withdrawal[1] != stored.is_reverted
    fate = Fate.PARTLY if kept else Fate.RESTORED
    return Step(stored.pk, fate, regroups, Restoration(entry, change, units))


def revert(steps: Sequence[Step]) -> None:
    restorations: list[Restoration] = [step.detail for step in steps]
    OfferWriter(timezone.now(), {}).write([], [each.change for each in restorations])
    _restore_photos([each for each in restorations if "photos" in each.units])
    _restore_marks([each for each in restorations if "marks" in each.entry])
    _restore_belongings([each.entry for each in restorations if each.is_renamed])


def moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def _restore_photos(restorations: Sequence[Restoration]) -> None:
    restorations = [each for each in restorations if "photos" in each.entry]
    if not restorations:
        return
    wanted = {each.entry["id"]: each.entry.get("sources", []) for each in restorations}
    known = PhotoSource.objects.in_bulk({key for keys in wanted.values() for key in keys})
    sources = {
        offer: [Source(key, known[key].photo_id, known[key].note) for key in keys]
        for offer, keys in wanted.items()
    }
    link_offers(sources, replacing=list(sources))
    rejected = dict(Offer.objects.filter(pk__in=list(sources)).values_list("pk", "rejected_photo"))
    rows = []
    for entry, change, _ in restorations:
        offer, earlier = entry["id"], photo_part(entry["photos"][0])
        _, photo, note = next(iter(sources[offer]), Source(0, None, ""))
        is_wrong = photo is not None and photo == rejected[offer]
        rows.append((offer, photo, note, is_wrong, change.digest[: -len(earlier)] + earlier))
    update_rows(Offer, ("photo_id", "photo_note", "photo_is_wrong", "digest"), rows)


def _restore_marks(restorations: Sequence[Restoration]) -> None:
    """Those that the import cleared, unless a curator has set them anew."""
    offers = Offer.objects.in_bulk([each.entry["id"] for each in restorations])
    changed = []
    for entry, change, units in restorations:
        offer = offers[entry["id"]]
        marks = Marks.of(offer)
        for name, before, after in zip(
            Marks._fields, *(Marks(*m) for m in entry["marks"]), strict=True
        ):
            is_due = "pricing" in units and name == "price_is_wrong"
            is_due |= bool(units - TERMS) and (name != "price_is_wrong" or "pricing" not in entry)
            if is_due and before != after == getattr(change.stored, name):
                setattr(offer, name, before)
        if offer.photo_is_wrong and offer.rejected_photo_id:
            offer.photo_is_wrong = offer.photo_id == offer.rejected_photo_id
        if Marks.of(offer) != marks:
            changed.append(offer)
    if changed:
        save_marks(changed)


def _restore_belongings(entries: Sequence[Entry]) -> None:
    """The ids and choices that an offer left behind when it was taken for another product."""
    founders = {product: e["id"] for e in entries for product in e.get("founded", ())}
    # An id that has since become an imported one follows its imported offers.
    still_founded = Product.objects.exclude(founder=None).only("pk").in_bulk(list(founders))
    update_rows(Product, ["founder_id"], [(pk, founders[pk]) for pk in still_founded])

    imported = {entry["id"]: entry["imported"] for entry in entries if "imported" in entry}
    released = Offer.objects.filter(pk__in=list(imported), imported_product=None)
    regained = {pk: imported[pk] for pk in released.values_list("pk", flat=True)}
    # Unless the file that grouped them has been reverted.
    valid = Product.objects.filter(pk__in=set(regained.values()), imported=True)
    valid_ids = set(valid.values_list("pk", flat=True))
    rows = [row for row in regained.items() if row[1] in valid_ids]
    update_rows(Offer, ["imported_product_id"], rows)
    valid.update(founder=None)

    carriers = {choice: e["id"] for e in entries for choice in e.get("choices", ())}
    lapsed = Choice.objects.filter(ended_by=None).only("pk").in_bulk(list(carriers))
    update_rows(Choice, ["offer_id", "ended_at"], [(pk, carriers[pk], None) for pk in lapsed])
