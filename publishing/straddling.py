"""Clusters that lie partly in shadow. What shoppers already see must not freeze with them."""

from typing import TYPE_CHECKING

from catalog.policies.services import PolicyBook
from publishing import records

if TYPE_CHECKING:
    from publishing.clusters import Cluster, Entry, Live


def leave_out_hidden(cluster: "Cluster") -> bool:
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


def follow_terms(cluster: "Cluster", *, live: "Live", policies: PolicyBook) -> None:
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
        entry.offers = sorted(kept, key=lambda offer: (not offer.seller.is_own, offer.pk))
        entry.after = entry.before | records.terms(entry.offers, policies) if kept else None
        if not kept:
            removed.add(entry.public_id)
    for entry in cluster:
        if entry.before and entry.before["redirect_to"] in removed:
            entry.after = None
