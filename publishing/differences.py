"""How the working catalog differs from the published one, in the feed's own words."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from catalog.policies.definitions import SHADOW
from catalog.policies.services import PolicyBook, load_policies
from catalog.selectors import OfferName
from publishing import backlog
from publishing.clusters import Cluster, Entry, Live, live_clusters
from publishing.isolation import one_moment
from publishing.models import ChangeType
from publishing.records import Record

_FIELD_CHANGES = {
    "category": ChangeType.CATEGORY_CHANGED,
    "title": ChangeType.TITLE_CHANGED,
    "photo": ChangeType.PHOTO_CHANGED,
    "best_offer": ChangeType.BEST_OFFER_CHANGED,
    "family": ChangeType.FAMILY_CHANGED,
}
DETAILS = ("description", "brand", "gtins", "attributes", "photos")

Homes = Mapping[OfferName, Entry]
Finding = tuple[ChangeType, dict[str, Any]]


class Difference(NamedTuple):
    """One change of the feed. `before` and `after` are whole records, or None for no product."""

    type: str
    product: str
    before: Record | None
    after: Record | None
    # "offers": those concerned, by seller and id. "products": the ids on their other side.
    details: dict[str, Any]
    product_key: int
    # The product's category; of a redirect, its target's.
    category_id: int | None


def live_under(policies: PolicyBook) -> Live:
    return lambda category_id: not policies.value(SHADOW, category_id)


def pending(live: Live) -> Iterator[Difference]:
    """What the publisher would append if categories were live as given. Reads the whole catalog."""
    position = 0
    while keys := backlog.products_after(position, backlog.BATCH_SIZE):
        with one_moment():
            clusters = live_clusters(keys, live=live, policies=load_policies())
        for cluster in clusters:
            # A cluster is met with each of its products, and counts with the first.
            if cluster[0].key > position:
                yield from differences_in(cluster)
        position = keys[-1]


def differences_in(cluster: Cluster) -> list[Difference]:
    changed = [entry for entry in cluster if entry.before != entry.after]
    was_in = {name: entry for entry in changed for name in _offers(entry.before)}
    now_in = {name: entry for entry in changed for name in _offers(entry.after)}
    categories = {entry.key: entry.category_id for entry in cluster}
    # Those that only give offers away come first.
    changed.sort(key=lambda entry: bool(_offers(entry.after).keys() - _offers(entry.before).keys()))
    return [
        Difference(
            kind.value,
            entry.public_id,
            entry.before,
            entry.after,
            details,
            entry.key,
            categories[entry.redirect_key or entry.key],
        )
        for entry in changed
        for kind, details in _findings(entry, was_in, now_in)
    ]


def _findings(entry: Entry, was_in: Homes, now_in: Homes) -> Iterator[Finding]:
    """At least one for any two records that differ."""
    old, new = _offers(entry.before), _offers(entry.after)
    if withdrawn := [name for name in old if name not in now_in]:
        yield ChangeType.OFFERS_WITHDRAWN, _about(withdrawn)
    left = [name for name in old if name not in new and name in now_in]
    if entry.after is None or not new:
        kind = ChangeType.REDIRECTED if entry.after else ChangeType.REMOVED
        yield kind, _about(left, now_in)
        return
    if entry.before is None or not old:
        yield _arrival(list(new), was_in), _about(list(new), was_in)
        return

    if left:
        yield ChangeType.OFFERS_MOVED, _about(left, now_in)
    if joined := [name for name in new if name not in old and name in was_in]:
        yield ChangeType.MERGED, _about(joined, was_in)
    if added := [name for name in new if name not in was_in]:
        yield ChangeType.OFFERS_ADDED, _about(added)
    if altered := [name for name in new if name in old and new[name] != old[name]]:
        yield ChangeType.OFFERS_CHANGED, _about(altered)
    for field, kind in _FIELD_CHANGES.items():
        if entry.before[field] != entry.after[field]:
            yield kind, {}
    if changed_details(entry.before, entry.after):
        yield ChangeType.DETAILS_CHANGED, {}


def changed_details(before: Record, after: Record) -> list[str]:
    """The first of the photos is the `photo`, which has a change of its own."""
    old, new = (
        each | {"photos": [path for path in each["photos"] if path != each["photo"]]}
        for each in (before, after)
    )
    return [name for name in DETAILS if old[name] != new[name]]


def _arrival(names: list[OfferName], was_in: Homes) -> ChangeType:
    """What it means that an id which held no offers now holds these."""
    sources = {was_in[name].key: was_in[name] for name in names if name in was_in}
    if any(source.offers for source in sources.values()):
        return ChangeType.SPLIT
    return ChangeType.MERGED if len(sources) > 1 else ChangeType.CREATED


def _about(names: list[OfferName], homes: Homes | None = None) -> dict[str, Any]:
    others = {homes[name].public_id for name in names if name in homes} if homes else set()
    details = {
        "offers": [{"seller": seller, "id": name} for seller, name in names],
        "products": sorted(others),
    }
    return {name: value for name, value in details.items() if value}


def _offers(record: Record | None) -> dict[OfferName, Record]:
    return {(each["seller"], each["id"]): each for each in record["offers"]} if record else {}
