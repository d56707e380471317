"""Which id each group of offers gets. Plain values in and out.

Each id follows one offer, its founder, so parts that come together again get the ids that they
had. Where a product parts, an id is first handed to an heir in the part that it belongs with.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple


class Claim(NamedTuple):
    """An issued id. A lower `product` is older."""

    product: int
    founder: int | None
    imported: bool


class IdChoice(NamedTuple):
    # For each group, its product; None where no id belongs to it and a new one is needed.
    survivors: list[int | None]
    # For each product, the position of the group that it names or redirects to.
    homes: dict[int, int]


def choose_heirs(
    *,
    groups: Sequence[Sequence[int]],
    founders: Mapping[int, int | None],
    claimants: Mapping[int, Sequence[int]],
) -> dict[int, int]:
    """A new founder for each id whose own is not in the group with most of its claimants."""
    group_of = {offer: position for position, group in enumerate(groups) for offer in group}
    heirs = {}
    for product, offers in claimants.items():
        sizes = Counter(group_of[offer] for offer in offers)
        most, founder = max(sizes.values()), founders[product]
        if founder not in group_of or sizes[group_of[founder]] < most:
            heirs[product] = min(offer for offer in offers if sizes[group_of[offer]] == most)
    return heirs


def choose_ids(
    *, groups: Sequence[Sequence[int]], claims: Iterable[Claim], imported_as: Mapping[int, int]
) -> IdChoice:
    """Send every id to one group, and let the strongest id in each group survive.

    `imported_as` gives the imported product of each offer that has one. Such an id goes with most
    of its offers, unless it was handed to one of them; any other goes with its founder.
    """
    group_of = {offer: position for position, group in enumerate(groups) for offer in group}
    imported_offers = defaultdict(list)
    for offer in sorted(imported_as):
        imported_offers[imported_as[offer]].append(offer)

    homes = {}
    strongest: dict[int, tuple[int, int]] = {}
    for claim in claims:
        if claim.product in imported_offers:
            own = imported_offers[claim.product]
            # Among parts of equal size, most_common keeps the one with the oldest offer.
            parts = Counter(group_of[o] for o in ([claim.founder] if claim.founder in own else own))
            home, rank = parts.most_common(1)[0][0], 0
        elif claim.founder is not None:
            # An imported id that a later file replaced should redirect, however old it is.
            home, rank = group_of[claim.founder], 2 if claim.imported else 1
        else:
            continue
        homes[claim.product] = home
        strength = (rank, claim.product)
        strongest[home] = min(strongest.get(home, strength), strength)

    survivors = [strongest[home][1] if home in strongest else None for home in range(len(groups))]
    return IdChoice(survivors, homes)
