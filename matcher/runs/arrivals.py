"""Which new offers are matched while a run awaits approval. Nothing here writes.

The products that are there stay as they are. A new offer goes where both the present policies and
those of the last run that went ahead would put it, unless it is part of a flood.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from catalog.models import Category, Move
from catalog.policies.services import DEFINITIONS, PolicyBook
from engines.versions.models import ModelVersion
from matcher.core.automation.thresholds import PRACTICALLY_CERTAIN
from matcher.core.clustering.graph import no_pairs
from matcher.core.clustering.partitions import in_both, part_sizes
from matcher.core.offer import Ints
from matcher.grouping.frozen import Keeping
from matcher.grouping.regrouping import REGROUPED_AT_ONCE, plan_products
from matcher.grouping.rules import Rules
from matcher.models import CatalogState, Run
from matcher.runs.impact import Stake
from matcher.store.offers import Offers


@dataclass(frozen=True)
class Arrivals:
    rules: Rules  # to match them under
    admitted: Ints
    # Only the accepted policies would merge these, so curators are asked. A flood is in neither.
    disputed: Ints


def sort_arrivals(
    offer_ids: Ints, *, rules: Rules, version: ModelVersion | None, waiting: Run
) -> Arrivals:
    state = CatalogState.load()
    accepted, others = Rules(_accepted(state.accepted_policies, rules.policies)), [rules]
    if version and version.pk != state.accepted_version:
        # The scores are those of a model that has not been accepted either.
        others.append(Rules(rules.policies.overridden({"merge_at": str(PRACTICALLY_CERTAIN)})))

    stake, disputed = Stake(rules.policies), no_pairs()
    changed: dict[int, set[int]] = defaultdict(set)
    for start in range(0, len(offer_ids), REGROUPED_AT_ONCE):
        free = offer_ids[start : start + REGROUPED_AT_ONCE].tolist()
        offers = _planned(free, accepted)
        agreed = offers.products
        for other in others:
            agreed = in_both(agreed, _planned(free, other, among=offers.ids).products)
        new, sizes = np.isin(offers.ids, free), part_sizes(offers.products)
        undisputed = part_sizes(agreed) == sizes
        disputed = np.r_[disputed, offers.ids[new & ~undisputed]]

        present = Offers.load(offers.ids).products
        touched = defaultdict(set)
        for group, product in zip(offers.products.tolist(), present.tolist(), strict=True):
            touched[group].add(product)
        hidden = offers.products[np.isin(offers.categories, stake.shadowed)]
        moving = new & undisputed & (sizes > 1) & ~np.isin(offers.products, hidden)
        for seller, group in np.unique(np.c_[offers.sellers, offers.products][moving], axis=0):
            changed[int(seller)] |= touched[int(group)]

    calm = ~np.isin(Offers.load(offer_ids).sellers, _flooding(changed, stake, waiting))
    is_disputed = np.isin(offer_ids, disputed)
    return Arrivals(accepted, offer_ids[calm & ~is_disputed], offer_ids[calm & is_disputed])


def _planned(free: list[int], rules: Rules, *, among: Ints | None = None) -> Offers:
    """The offers, with the groups that they would form in place of their products."""
    seeds = free if among is None else among.tolist()
    plan = plan_products(offer_ids=seeds, rules=rules, keeping=Keeping(everything=True, free=free))
    return Offers.load(plan.offer_ids if among is None else among).grouped_as(plan.groups)


def _flooding(changed: dict[int, set[int]], stake: Stake, waiting: Run) -> list[int]:
    """The sellers whose offers change too many products, counting all since the wait began."""
    moves = Move.objects.filter(source="run", run__gt=waiting.pk)
    earlier = defaultdict(set)
    for seller, *products in moves.values_list("offer__seller", "from_product", "to_product"):
        earlier[seller].update(products)
    flooding = [s for s, products in changed.items() if stake.exceeds(len(products | earlier[s]))]
    rest = set().union(*(changed[seller] for seller in changed.keys() - set(flooding)))
    return list(changed) if stake.exceeds(len(rest)) else flooding


def _accepted(stored: list[tuple[str, int | None, str]], present: PolicyBook) -> PolicyBook:
    """Policies that do not bear on matching need no approval."""
    known = {name: each for name, each in DEFINITIONS.items() if each.bears_on_matching}
    values = {(name, at): known[name].parse(text) for name, at, text in stored if name in known}
    for name in DEFINITIONS.keys() - known.keys():
        values |= {(name, place): present.value(name, place) for place in present.places}
    parents = dict(Category.with_retired.values_list("pk", "parent_id"))
    return PolicyBook(values=values, parents=parents)
