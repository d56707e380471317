"""How products depart from what the marketplace sent: its groups, and its offers' categories."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from django.db.models import Count

from catalog.models import Offer
from catalog.selectors import shown

JOINED, PARTED, ENLARGED, GROUPED, REFILED = "joined", "parted", "enlarged", "grouped", "refiled"


class Member(NamedTuple):
    """An offer, with the product and category that it was sent in, and its category now."""

    seller: str
    id: str
    title: str
    sent_product: str | None
    sent_category: str | None
    category: str | None


class Departure(NamedTuple):
    # Empty if the product is as it was sent.
    kinds: list[str]
    members: list[Member]


def departures(product_keys: Collection[int]) -> dict[int, Departure]:
    """For those of a batch of products that have offers."""
    offers = shown(Offer.objects.filter(product__in=product_keys))
    members = defaultdict(list)
    for product, is_gone, corrected, *values in offers.order_by("pk").values_list(
        *("product", "sent_category__is_retired", "corrected_category"),
        *("seller__name", "external_id", "title", "imported_product__public_id"),
        *("sent_category__path", "category__path"),
    ):
        member = Member(*values)
        # The marketplace itself merged or retired that category.
        follows_tree = is_gone and not corrected
        members[product].append(
            member._replace(sent_category=member.category) if follows_tree else member
        )
    kin = shown(Offer.objects.filter(imported_product__in=offers.values("imported_product")))
    spread = kin.values("imported_product__public_id").annotate(
        homes=Count("product", distinct=True)
    )
    parted = set(spread.filter(homes__gt=1).values_list("imported_product__public_id", flat=True))
    return {key: Departure(_kinds(own, parted), own) for key, own in members.items()}


def _kinds(members: list[Member], parted: Collection[str | None]) -> list[str]:
    groups = {member.sent_product for member in members} - {None}
    has_loose = any(member.sent_product is None for member in members)
    found = {
        JOINED: len(groups) > 1,
        PARTED: any(group in parted for group in groups),
        ENLARGED: bool(groups) and has_loose,
        GROUPED: not groups and len(members) > 1,
        REFILED: any(member.sent_category != member.category for member in members),
    }
    return [kind for kind, holds in found.items() if holds]
