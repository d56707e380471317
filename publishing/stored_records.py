"""How records are stored. Empty fields are left out, and what is long has rows of its own, which a
product's versions share: each offer of a large product, and a long description with its gallery.

In place of such a list of offers, the stored record has their number.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from django.db.models import Q

from catalog.models import Product
from common.bulk import insert_rows, rows_among, update_rows
from publishing.models import OfferVersion, Version
from publishing.records import EMPTY, Record

# About 8 KB of offers.
LARGE_FROM = 50
LONG_FROM = 500
_LONG_FIELDS = ("description", "attributes", "photos")
# The offer key of their row, and the mark of a stored record that has one.
_NO_OFFER, _IS_LONG = 0, "long"


class Edition(NamedTuple):
    """A product's new record, and the keys of its offers."""

    version: int
    record: Record | None
    offer_keys: Sequence[int]
    is_first: bool


def published_records(product_keys: Collection[int], *, offers: bool = True) -> dict[int, Record]:
    """Those that are published now. Without `offers`, a large product has only their number."""
    current = Version.objects.filter(until=None, product_key__among=product_keys)
    versions = list(current.only("product_key", "record"))
    records = load_records(versions, offers=offers)
    return {each.product_key: record for each in versions if (record := records[each.pk])}


def record_named(public_id: str, *, offers: bool = True) -> Record | None:
    named = Product.objects.filter(public_id=public_id).values_list("pk", flat=True)
    keys = [] if "\0" in public_id else list(named)
    return next(iter(published_records(keys, offers=offers).values()), None)


def load_records(versions: Iterable[Version], *, offers: bool = True) -> dict[int, Record | None]:
    """The whole record of each version, by its key."""
    records: dict[int, Any] = {}
    partial = defaultdict(list)
    for version in versions:
        records[version.pk] = record = version.record and EMPTY | version.record
        if record and record["photo"]:
            record["photos"] = record["photos"] or [record["photo"]]
        if record and offers and isinstance(record["offers"], int):
            record["offers"] = []
            partial[version.product_key].append(version.pk)
        elif record and _IS_LONG in record:
            partial[version.product_key].append(version.pk)
    if not partial:
        return records
    first, last = min(map(min, partial.values())), max(map(max, partial.values()))
    rows = OfferVersion.objects.filter(Q(until=None) | Q(until__gt=first), since__lte=last)
    rows = rows.order_by("offer_key") if offers else rows.filter(offer_key=_NO_OFFER)
    columns = rows.values_list("product_key", "offer_key", "since", "until", "terms")
    for product, offer, since, until, part in rows_among(columns, "product_key", partial):
        for number in partial[product]:
            if since > number or (until is not None and number >= until):
                continue
            if offer == _NO_OFFER:
                records[number] |= part
                del records[number][_IS_LONG]
            else:
                records[number]["offers"].append(part)
    return records


def store_parts(editions: Mapping[int, Edition]) -> dict[int, Record]:
    """Store what changed in the shared rows. Returns the rest of each record."""
    short, wanted = {}, {}
    for product, (_, record, keys, _) in editions.items():
        if not record:
            continue
        short[product] = rest = {name: value for name, value in record.items() if value}
        if len(record["offers"]) >= LARGE_FROM:
            rest["offers"] = len(keys)
            for key, terms in zip(sorted(keys), record["offers"], strict=True):
                wanted[product, key] = terms
        if sum(len(str(rest.get(name, ""))) for name in _LONG_FIELDS) >= LONG_FROM:
            wanted[product, _NO_OFFER] = {n: rest.pop(n) for n in _LONG_FIELDS if n in rest}
            rest[_IS_LONG] = True
    current = OfferVersion.objects.filter(until=None)
    columns = current.values_list("pk", "product_key", "offer_key", "terms")
    known = [product for product, edition in editions.items() if not edition.is_first]
    ended = []
    for pk, product, key, terms in rows_among(columns, "product_key", known):
        if wanted.get((product, key)) == terms:
            del wanted[product, key]
        else:
            ended.append((pk, editions[product].version))
    update_rows(OfferVersion, ["until"], ended)
    insert_rows(
        OfferVersion,
        ["product_key", "offer_key", "since", "terms"],
        ((*keys, editions[keys[0]].version, terms) for keys, terms in wanted.items()),
    )
    return short
