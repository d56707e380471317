"""What a run or a revert would change, as counts and examples. Nothing here writes or locks."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nlargest
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from catalog.models import Category, Offer
from catalog.policies.definitions import SHADOW
from catalog.policies.services import PolicyBook
from catalog.selectors import shown
from common.arrays import Ints
from common.progress import Progress
from matcher.grouping.regrouping import REGROUPED_AT_ONCE, plan_products
from matcher.grouping.rules import Rules
from matcher.grouping.worklist import Worklist
from matcher.store.offers import Offers

EXAMPLES = 8
LARGEST_EXAMPLES = 2
PARTS_SHOWN = 4


class MergeOrSplit(NamedTuple):
    """The parts, each as its offers, that become one product, or that one product falls into."""

    merges: bool
    parts: list[list[int]]

    @property
    def offer_ids(self) -> list[int]:
        return [offer for part in self.parts for offer in part]

    def as_example(self) -> dict[str, Any]:
        """Each of its largest parts as one offer and the number of them."""
        shown = nlargest(PARTS_SHOWN, self.parts, key=len)
        return {
            "merges": self.merges,
            "parts": len(self.parts),
            "shown": [[min(part), len(part)] for part in shown],
        }


def merges_and_splits(
    groups: Sequence[Sequence[int]], product_of: Mapping[int, int]
) -> Iterator[MergeOrSplit]:
    pieces = defaultdict(list)
    for group in groups:
        parts = defaultdict(list)
        for offer in group:
            parts[product_of[offer]].append(offer)
        if len(parts) > 1:
            yield MergeOrSplit(True, list(parts.values()))
        for product, part in parts.items():
            pieces[product].append(part)
    yield from (MergeOrSplit(False, each) for each in pieces.values() if len(each) > 1)


def choose_examples(found: Iterable[MergeOrSplit]) -> list[MergeOrSplit]:
    """The largest, which show the worst, and then a sample, which shows the usual."""
    by_size = sorted(found, key=lambda each: -len(each.parts))
    sample = nlargest(
        EXAMPLES - LARGEST_EXAMPLES,
        by_size[LARGEST_EXAMPLES:],
        key=lambda each: crc32(b"%d" % each.parts[0][0]),
    )
    return by_size[:LARGEST_EXAMPLES] + sample


@dataclass
class Impact:
    """Products with an offer in shadow are not published, and are left out of every count."""

    policies: PolicyBook
    products: set[int] = field(default_factory=set)
    offer_ids: set[int] = field(default_factory=set)
    examples: list[MergeOrSplit] = field(default_factory=list)

    @cached_property
    def shadowed(self) -> list[int]:
        """Categories, with 0 for the offers that have none."""
        places = [None, *Category.objects.values_list("pk", flat=True)]
        return [place or 0 for place in places if self.policies.value(SHADOW, place)]

    @cached_property
    def published(self) -> int:
        return self._published_products().count()

    def _published_products(self) -> QuerySet[Offer, Any]:
        hidden = shown().filter(category__in=self.shadowed)
        if 0 in self.shadowed:
            hidden |= shown().filter(category=None)
        visible = shown().filter(~Exists(hidden.filter(product=OuterRef("product"))))
        return visible.values("product").distinct().order_by("product_id")

    def add(self, groups: Sequence[Sequence[int]], offers: Offers) -> None:
        """Count what it would change if these offers formed these groups."""
        product_of = dict(zip(offers.ids.tolist(), offers.products.tolist(), strict=True))
        hidden = set(offers.products[np.isin(offers.categories, self.shadowed)].tolist())
        found = []
        for change in merges_and_splits(groups, product_of):
            touched = {product_of[offer] for offer in change.offer_ids}
            if hidden.isdisjoint(touched):
                self.products |= touched
                self.offer_ids.update(change.offer_ids)
                found.append(change)
        self.examples = choose_examples([*self.examples, *found])

    def is_too_much(self, *, approved: int = 0) -> bool:
        return self.exceeds(len(self.products) - approved)

    def exceeds(self, changed: int) -> bool:
        if changed < max(self.policies.value("hold_from"), 1):
            return False
        share = self.policies.value("hold_above")
        # A small change needs only a few of a large catalog's products counted.
        enough = int(changed / max(share, 1e-9)) + 1
        return bool(changed > share * self._published_products()[:enough].count())


def survey(offer_ids: Ints, rules: Rules, progress: Progress) -> Impact:
    impact, work = Impact(rules.policies), Worklist(offer_ids)
    progress.stage("Counting what would change", len(offer_ids))
    while work:
        seeds = work.take(REGROUPED_AT_ONCE)
        plan = plan_products(offer_ids=seeds.tolist(), rules=rules)
        impact.add(plan.groups, Offers.load(plan.offer_ids))
        progress.advance(work.tick_off(np.union1d(seeds, plan.offer_ids)))
    return impact
