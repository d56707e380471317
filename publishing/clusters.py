"""Products in both their states, gathered into the clusters that must be published together.

Two products are in one cluster if an offer is published in one and now lies in the other, or if
one redirects, or is published as redirecting, to the other. Where a cluster lies partly in shadow,
what shoppers already see must not freeze with it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import Any, cast

from django.db.models import OuterRef, Q

from catalog.families.selectors import places_of
from catalog.models import Category, Offer, Product
from catalog.policies.services import PolicyBook
from catalog.records.composing import Composer
from catalog.selectors import shown
from common.bulk import batches
from publishing import records
from publishing.models import PublishedOffer, Version
from publishing.records import Record
from publishing.stored_records import load_records
from publishing.working import own_first, with_related

Live = Callable[[int | None], bool]


@dataclass
class Entry:
    """One product id: what is published under it, and what should be."""

    key: int
    public_id: str = ""
    version_key: int | None = None
    before: Record | None = None
    after: Record | None = None
    # The category of each published offer.
    published: dict[int, int | None] = field(default_factory=dict)
    offers: list[Offer] = field(default_factory=list)
    # Offers in shadow that were never published. They are not among `offers`.
    hidden: list[Offer] = field(default_factory=list)
    # Its cluster's regrouping waits for shadow, so `after` has only newer terms.
    waits: bool = False
    redirect_key: int | None = None
    links: set[int] = field(default_factory=set)
    # The categories that must be live for it to be published.
    places: set[int | None] = field(default_factory=set)

    @property
    def category_id(self) -> int | None:
        now = [offer.category_id for offer in self.offers]
        return next(filter(None, now or self.published.values()), None)


Cluster = list[Entry]


def live_clusters(keys: Iterable[int], *, live: Live, policies: PolicyBook) -> list[Cluster]:
    """The clusters of these products that have something live, each in order of key."""
    retired = set(Category.with_retired.filter(is_retired=True).values_list("pk", flat=True))
    entries: dict[int, Entry] = {}
    unread = set(keys)
    while unread:
        for batch in batches(unread):
            read = {key: Entry(key) for key in batch}
            _read_published(read, retired, live)
            _read_working(read, live)
            entries |= read
        unread = {link for key in unread for link in entries[key].links} - entries.keys()

    ready, waiting = [], []
    for cluster in _connected(entries):
        places = {place for entry in cluster for place in entry.places}
        # Offers in a retired category are on their way to another, and are announced on arrival.
        if not places.isdisjoint(retired):
            continue
        if all(map(live, places)) and _leave_out_hidden(cluster):
            ready.append(cluster)
        elif any(live(place) for entry in cluster for place in entry.published.values()):
            _follow_terms(cluster, live=live, policies=policies)
            waiting.append(cluster)
    _describe({each.key: each for cluster in ready for each in cluster}, policies, live)
    return ready + waiting


def _read_published(entries: dict[int, Entry], retired: Collection[int], live: Live) -> None:
    current = Version.objects.filter(until=None)
    versions = list(current.filter(product_key__in=entries))
    stored = load_records(versions)
    for version in versions:
        entry = entries[version.product_key]
        entry.version_key, entry.public_id = version.pk, version.public_id
        entry.before = stored[version.pk]
        if version.redirect_key:
            entry.links.add(version.redirect_key)
    # Asked for the current ones, SQLite would read the whole index of those.
    redirects = Version.objects.filter(redirect_key__among=entries, redirect_key__isnull=False)
    for target, key, until in redirects.values_list("redirect_key", "product_key", "until"):
        if until is None:
            entries[cast("int", target)].links.add(key)

    offers = PublishedOffer.objects.filter(product_key__among=entries)
    working = Offer.objects.filter(pk=OuterRef("pk"))
    offers = offers.annotate(now=shown(working).values("product"), filed=working.values("category"))
    rows = sorted(offers.values_list("pk", "product_key", "category_key", "now", "filed"))
    partly_live = {key for _, key, category, _, _ in rows if live(category)}
    for offer, key, category, now, filed in rows:
        if now or key not in partly_live:
            entries[key].places.add(filed if category in retired else category)
        entries[key].published[offer] = category
        entries[key].links.add(now or key)


def _read_working(entries: dict[int, Entry], live: Live) -> None:
    # A value, since PostgreSQL may answer an EXISTS beside an OR by reading every version.
    seen = Version.objects.filter(until=None, product_key=OuterRef("pk")).values("pk")
    products = Product.objects.filter(Q(pk__among=entries) | Q(redirect_to__among=entries))
    for key, public_id, target, imported, version in products.annotate(version=seen).values_list(
        "pk", "public_id", "redirect_to", "imported", "version"
    ):
        # Every offer founds an id. One merged away before anybody saw it needs no redirect.
        if target and not (imported or version):
            continue
        if key in entries:
            entries[key].public_id, entries[key].redirect_key = public_id, target
            entries[key].links.add(target or key)
        if target in entries:
            entries[target].links.add(key)

    for offer in _shown_offers(entries):
        if offer.was_in is None and not live(offer.category_id):
            entries[offer.product_id].hidden.append(offer)
            continue
        entries[offer.product_id].offers.append(offer)
        entries[offer.product_id].places.add(offer.category_id)
        entries[offer.product_id].links.add(offer.was_in or offer.product_id)


def _shown_offers(products: Iterable[int]) -> list[Any]:
    """In the order of `product_offers`, each with the product that it `was_in` when published."""
    was_in = PublishedOffer.objects.filter(pk=OuterRef("pk")).values("product_key")
    found = shown(Offer.objects.filter(product__among=products)).annotate(was_in=was_in)
    return with_related(found.only(*records.OFFER_COLUMNS))


def _connected(entries: dict[int, Entry]) -> list[Cluster]:
    """Each link is known at both of its ends."""
    first_of: dict[int, int] = {}
    clusters = defaultdict(list)
    for key in sorted(entries):
        reached = [] if key in first_of else [key]
        while reached:
            if (each := reached.pop()) not in first_of:
                first_of[each] = key
                reached += entries[each].links
        clusters[first_of[key]].append(entries[key])
    return list(clusters.values())


def _leave_out_hidden(cluster: Cluster) -> bool:
    """Keep the published ids as if no hidden offer were there. False if that cannot be done."""
    holders = [entry for entry in cluster if entry.hidden]
    stand_ins: dict[int, Entry] = {}
    for entry in holders:
        if entry.version_key is None:
            known = [
                each for each in cluster if each.redirect_key == entry.key and each.version_key
            ]
            if not known:
                return False
            stand_ins[entry.key] = min(known, key=lambda each: (not each.published, each.key))
        elif not entry.offers and any(
            offer.pk in entry.published for each in cluster for offer in each.offers
        ):
            # A split left the id with the hidden offers.
            return False

    hidden_ids = {offer.imported_product_id for entry in holders for offer in entry.hidden}
    for entry in cluster:
        if entry.version_key is None and entry.key in hidden_ids:
            entry.redirect_key = None
        if stand_in := stand_ins.get(entry.key):
            stand_in.offers, entry.offers = entry.offers, []
        elif stand_in := stand_ins.get(entry.redirect_key or 0):
            entry.redirect_key = None if entry is stand_in else stand_in.key
    return True


def _follow_terms(cluster: Cluster, *, live: Live, policies: PolicyBook) -> None:
    """While a regrouping waits, live products keep their shape and follow their offers' terms."""
    on_sale = {offer.pk: offer for entry in cluster for offer in entry.offers}
    placed = {pk for entry in cluster for pk in entry.published}
    removed = set()
    for entry in cluster:
        entry.waits, entry.after, entry.redirect_key = True, entry.before, None
        if not (entry.before and any(map(live, entry.published.values()))):
            entry.offers, entry.published = [], {}
            continue
        kept = [on_sale[pk] for pk in entry.published if pk in on_sale]
        for offer in kept:
            # In memory only: a move to another category waits too.
            offer.category_id = entry.published[offer.pk]
        kept += [offer for offer in entry.offers if offer.pk not in placed]
        entry.offers = sorted(kept, key=own_first)
        entry.after = entry.before | records.terms(entry.offers, policies) if kept else None
        if not kept:
            removed.add(entry.public_id)
    for entry in cluster:
        if entry.before and entry.before["redirect_to"] in removed:
            entry.after = None


def _describe(entries: dict[int, Entry], policies: PolicyBook, live: Live) -> None:
    stocked = {key: entry.offers for key, entry in entries.items() if entry.offers}
    before = {key: entries[key].before for key in stocked}
    published = {key: records.as_published(record) for key, record in before.items() if record}
    composed = Composer(stocked, policies, published=published, live=live)
    places = places_of(stocked) if stocked else {}
    for key, entry in entries.items():
        if entry.offers:
            entry.after = records.product_record(
                entry.public_id, composed[key], places.get(key), policies
            )
        elif entry.redirect_key and (target := entries[entry.redirect_key]).offers:
            entry.after = records.redirect_record(entry.public_id, to=target.public_id)
