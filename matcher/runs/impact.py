"""How much of the published catalog a run would change. Nothing here writes or locks."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from catalog.models import Category
from catalog.policies.definitions import SHADOW
from catalog.policies.services import PolicyBook
from catalog.selectors import shown
from common.progress import Progress
from matcher.core.offer import Ints
from matcher.grouping.regrouping import REGROUPED_AT_ONCE, plan_products
from matcher.grouping.rules import Rules
from matcher.runs.reshuffles import Reshuffle, choose_examples, reshuffles
from matcher.store.offers import Offers


@dataclass
class Stake:
    """Products with an offer in shadow are not published, and are left out of every figure."""

    policies: PolicyBook
    products: set[int] = field(default_factory=set)
    offer_ids: set[int] = field(default_factory=set)
    examples: list[Reshuffle] = field(default_factory=list)

    @cached_property
    def shadowed(self) -> list[int]:
        """Categories, with 0 for the offers that have none."""
        places = [None, *Category.objects.values_list("pk", flat=True)]
        return [place or 0 for place in places if self.policies.value(SHADOW, place)]

    @cached_property
    def published(self) -> int:
        hidden = shown().filter(category__in=self.shadowed)
        if 0 in self.shadowed:
            hidden |= shown().filter(category=None)
        every, unpublished = (
            offers.values("product").distinct().count() for offers in (shown(), hidden)
        )
        return every - unpublished

    def is_too_much(self, *, approved: int = 0) -> bool:
        return self.exceeds(len(self.products) - approved)

    def exceeds(self, changed: int) -> bool:
        if changed < max(self.policies.value("hold_from"), 1):
            return False
        return bool(changed > self.policies.value("hold_above") * self.published)


def survey(offer_ids: Ints, rules: Rules, progress: Progress) -> Stake:
    stake, remaining = Stake(rules.policies), offer_ids
    progress.stage("Counting what would change", len(remaining))
    while len(remaining):
        seeds = remaining[:REGROUPED_AT_ONCE]
        plan = plan_products(offer_ids=seeds.tolist(), rules=rules)
        offers = Offers.load(plan.offer_ids)
        product_of = dict(zip(offers.ids.tolist(), offers.products.tolist(), strict=True))
        hidden = set(offers.products[np.isin(offers.categories, stake.shadowed)].tolist())
        found = []
        for change in reshuffles(plan.groups, product_of):
            touched = {product_of[offer] for offer in change.offer_ids}
            if hidden.isdisjoint(touched):
                stake.products |= touched
                stake.offer_ids.update(change.offer_ids)
                found.append(change)
        stake.examples = choose_examples([*stake.examples, *found])
        left = np.setdiff1d(remaining[len(seeds) :], plan.offer_ids)
        progress.advance(len(remaining) - len(remaining := left))
    return stake
