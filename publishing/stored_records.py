"""How records are stored. A large product's offers have a row each, which its versions share.

In place of the list, its stored record has their number.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from django.db.models import Q

from common.bulk import insert_rows, rows_among, update_rows
from publishing.models import OfferVersion, Version
from publishing.records import Record

# About 8 KB of offers.
LARGE_FROM = 50


class Edition(NamedTuple):
    """A product's new record, and the keys of its offers."""

    version: int
    record: Record | None
    offer_keys: Sequence[int]


def load_records(versions: Iterable[Version]) -> dict[int, Record | None]:
    """The whole record of each version, by its key."""
    records, large = {}, defaultdict(list)
    for version in versions:
        records[version.pk] = record = version.record
        if record and isinstance(record["offers"], int):
            large[version.product_key].append(version.pk)
    if not large:
        return records
    first, last = min(map(min, large.values())), max(map(max, large.values()))
    rows = OfferVersion.objects.filter(Q(until=None) | Q(until__gt=first), since__lte=last)
    columns = rows.order_by("offer_key").values_list("product_key", "since", "until", "terms")
    listed = defaultdict(list)
    for product, since, until, terms in rows_among(columns, "product_key", large):
        for number in large[product]:
            if since <= number and (until is None or number < until):
                listed[number].append(terms)
    for numbers in large.values():
        for number in numbers:
            records[number] = {**(records[number] or {}), "offers": listed[number]}
    return records


def store_offers(editions: Mapping[int, Edition]) -> dict[int, Record]:
    """Store what changed in these products' offers. Returns what to store of the large ones."""
    short, wanted = {}, {}
    for product, (_, record, keys) in editions.items():
        if record and len(record["offers"]) >= LARGE_FROM:
            short[product] = record | {"offers": len(keys)}
            for key, terms in zip(sorted(keys), record["offers"], strict=True):
                wanted[product, key] = terms
    current = OfferVersion.objects.filter(until=None)
    columns = current.values_list("pk", "product_key", "offer_key", "terms")
    ended = []
    for pk, product, key, terms in rows_among(columns, "product_key", editions):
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
