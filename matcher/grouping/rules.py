"""The policies, as they bear on a set of offers and their pairs."""

import hashlib
import json
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from typing import Any
from zlib import crc32

import numpy as np
from scipy.special import expit

from catalog.policies import pause
from catalog.policies.definitions import AUTO
from catalog.policies.services import PolicyBook, load_policies
from common.arrays import Flags, Floats, Ints
from matcher.core.automation.cells import Cell, Kind, kinds_of
from matcher.core.automation.findings import Finding
from matcher.core.automation.thresholds import ANYWHERE, Automation
from matcher.core.clustering.linkage import NEVER, MayJoin
from matcher.core.clustering.seller_priors import USUAL_RELISTING
from matcher.core.features.checks import PriceVerdict, check_offer_price, disagreeing_attributes
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import Graph
from matcher.core.model.decision import IDENTIFIED
from matcher.core.offer import PlainOffer
from matcher.models import CatalogState, Merge, Run
from matcher.store.departments import Departments
from matcher.store.offers import Offers, load_offers
from matcher.store.pair_table import PairTable

# The networks' outputs are not calibrated, so for them `auto` is never below the published value.
PUBLISHED_THRESHOLD = 0.99


class Rules:
    """Where a pair's two categories have different policies, the stricter holds."""

    def __init__(self, policies: PolicyBook | None = None) -> None:
        self.policies = policies or load_policies()
        self._state = CatalogState.load()
        self.automation = Automation(**self._state.automation)
        self._thresholds: dict[tuple[Any, ...], list[float]] = {}

    def under(self, policies: PolicyBook) -> "Rules":
        """The same state of matching with other policies. It costs no query."""
        other = copy(self)
        other.policies, other._thresholds = policies, {}
        return other

    @cached_property
    def departments(self) -> Departments:
        return Departments()

    @property
    def fingerprint(self) -> str:
        inputs = [self.policies.fingerprint, self._state.scored_under, self._state.automation]
        return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()

    @property
    def are_the_first(self) -> bool:
        """No run has grouped the catalog yet."""
        return not self._state.grouped_under

    @property
    def are_untried(self) -> bool:
        """The catalog was grouped under other policies or models."""
        return not self.are_the_first and self._state.grouped_under != self.fingerprint

    @property
    def are_withheld(self) -> bool:
        """The scores and policies say more than has been allowed to take effect."""
        paused: bool = self.policies.value(pause.POLICY)
        return paused or self.are_untried or Run.waiting().exists()

    def threshold(self, category: int | None) -> float:
        """The lowest of those for the kinds of evidence."""
        return min(self.thresholds(category))

    def thresholds(self, category: int | None, department: int | None = None) -> list[float]:
        """One for each `Kind`."""
        names = "merge_at", "target_precision", "decide_by"
        merge_at, target, decide_by = (self.policies.value(name, category) for name in names)
        if merge_at != AUTO:
            return [float(merge_at)] * len(Kind)
        department = self.departments.of(category) if department is None else department
        if (setting := (target, decide_by, department)) not in self._thresholds:
            floor = PUBLISHED_THRESHOLD * (decide_by == "siamese")
            earned = (self.automation.threshold(target, Cell(department, kind)) for kind in Kind)
            self._thresholds[setting] = [max(each or NEVER, floor) for each in earned]
        return self._thresholds[setting]

    def lowest_threshold(self, place: int | None) -> float:
        """In the place or below it, where the departments may differ."""
        departments = [None] if place else [ANYWHERE.department, *self.automation.departments]
        return min(min(self.thresholds(place, department)) for department in departments)

    @property
    def uses_siamese(self) -> bool:
        places = self.policies.places
        return any(self.policies.value("decide_by", place) == "siamese" for place in places)

    def may_merge(self, pairs: PairTable) -> Flags:
        """The pairs that score high enough to merge under the policy of some category."""
        lowest = min(map(self.lowest_threshold, self.policies.places))
        found = pairs.rows["probability"] >= np.float32(lowest)
        if self.uses_siamese:
            found |= siamese_mean(pairs) >= np.float32(lowest)
        return np.asarray(found)

    def relisting(self, sellers: Ints) -> Floats:
        rates = self._state.relisting
        usual = rates.get("new", USUAL_RELISTING)
        return np.array([rates.get(str(seller), usual) for seller in sellers.tolist()], float)


def siamese_mean(pairs: PairTable) -> Floats:
    """Without two photos, the mean is the text network's score. Before it is trained, 0."""
    text, photo = (expit(pairs.rows[name]) for name in ("text", "photo"))
    return np.nan_to_num(np.where(np.isnan(photo), text, (text + photo) / 2))


class AppliedRules:
    """`pairs` and `graph` hold the same pairs, by id and by position among `offers`."""

    def __init__(self, rules: Rules, offers: Offers, graph: Graph, pairs: PairTable) -> None:
        self._rules, self._offers, self._graph, self._pairs = rules, offers, graph, pairs

    def _per_offer(self, value: Callable[[int | None], Any]) -> Any:
        categories, category_of = np.unique(self._offers.categories, return_inverse=True)
        return np.array([value(category or None) for category in categories.tolist()])[category_of]

    def _either(self, name: str, test: Callable[[Any], bool]) -> Flags:
        holds = self._per_offer(lambda category: test(self._rules.policies.value(name, category)))
        return np.asarray(np.logical_or(holds[self._graph.left], holds[self._graph.right]))

    def _policy(self, name: str, offer: int) -> Any:
        return self._rules.policies.value(name, int(self._offers.categories[offer]) or None)

    @cached_property
    def _plain(self) -> list[PlainOffer]:
        return load_offers(self._offers.ids)

    @cached_property
    def _by_siamese(self) -> Flags:
        return self._either("decide_by", lambda value: value == "siamese")

    @cached_property
    def _by_kind(self) -> Floats:
        found = np.asarray(self._per_offer(self._rules.thresholds), np.float32)
        return found.astype(float).reshape(-1, len(Kind))

    @cached_property
    def thresholds(self) -> Floats:
        """Each offer's lowest. `merge_scores` holds back the pairs whose kind needs more."""
        return np.asarray(self._by_kind.min(axis=1))

    @cached_property
    def pair_thresholds(self) -> Floats:
        kinds = kinds_of(self._pairs.rows["findings"])
        ends = self._graph.left, self._graph.right
        return np.asarray(np.maximum(*(self._by_kind[end, kinds] for end in ends)))

    @cached_property
    def merge_at(self) -> Floats:
        """Each offer's policy, as a `Merge` stores it."""

        def stored(category: int | None) -> float:
            value = self._rules.policies.value("merge_at", category)
            return Merge.AUTOMATIC if value == AUTO else float(value)

        return np.asarray(self._per_offer(stored), float)

    @cached_property
    def review_floors(self) -> Floats:
        floors = self._per_offer(lambda category: self._rules.policies.value("review_at", category))
        return np.asarray(np.minimum(floors[self._graph.left], floors[self._graph.right]))

    @cached_property
    def discarded(self) -> Flags:
        """The pairs that fail the attribute check."""
        failed = np.zeros(len(self._pairs), bool)
        for pair in np.flatnonzero(self._either("must_agree", bool)):
            failed[pair] = self._disagree(self._graph.left[pair], self._graph.right[pair])
        return failed

    @cached_property
    def scores(self) -> Floats:
        scores = np.where(
            self._by_siamese, siamese_mean(self._pairs), self._pairs.rows["probability"]
        )
        return np.where(self.discarded, 0, scores).astype(float)

    @cached_property
    def merge_scores(self) -> Floats:
        """The scores, with 0 for a pair that only a curator may merge."""
        automatic = self._either("merge_at", lambda value: value == AUTO)
        barred = self._pairs.rows["conflict"] >= np.where(automatic, Conflict.DOUBT, Conflict.VETO)
        siblings = self._pairs.rows["conflict"] == Conflict.SIBLINGS
        scores = np.where(barred & ~self._by_siamese | siblings, 0, self.scores)
        scores = self._with_named_products(scores)
        lowest = np.maximum(self.thresholds[self._graph.left], self.thresholds[self._graph.right])
        # As far below the offers' threshold as the pair is below that of its kind.
        lowered = np.where(self.pair_thresholds > 1, 0, scores - self.pair_thresholds + lowest)
        return np.where((lowest <= scores) & (scores < self.pair_thresholds), lowered, scores)

    def _with_named_products(self, scores: Floats) -> Floats:
        """An offer that rightly names a product is as sure to be each of its other offers."""
        findings, graph, products = self._pairs.rows["findings"], self._graph, self._offers.products
        sides = (
            (graph.left, graph.right, Finding.LEFT_NAMES),
            (graph.right, graph.left, Finding.RIGHT_NAMES),
        )
        named = np.zeros(len(products), np.int64)
        for own, other, finding in sides:
            passed = finding.among(findings) & (scores >= np.float32(IDENTIFIED))
            named[own[passed]] = products[other[passed]]
        if not named.any():
            return scores
        inside = np.any([named[own] == products[other] for own, other, _ in sides], axis=0)
        inside &= (self._pairs.rows["conflict"] < Conflict.VETO) & ~self.discarded
        inside &= ~Finding.OTHER_IDENTIFIER.among(findings)
        return np.where(inside, np.maximum(scores, IDENTIFIED), scores)

    @cached_property
    def strong(self) -> Flags:
        """The pairs that would merge, were they alone."""
        return np.asarray(self.merge_scores >= self.pair_thresholds)

    @cached_property
    def vetoed(self) -> Flags:
        """The pairs of two variants, which no threshold merges."""
        return np.asarray(
            (self._pairs.rows["conflict"] >= Conflict.VETO) & (self.merge_scores == 0)
        )

    @property
    def may_join(self) -> MayJoin | None:
        return self._passes_checks if self._checks.any() else None

    def check_fingerprints(self, revisions: Ints) -> Ints:
        """For each offer, a positive number that changes whenever `may_join` could change."""
        return np.asarray(1 + self._checks + revisions * (self._checks > 0))

    @cached_property
    def _checks(self) -> Ints:
        """A digest of the checks that each offer is under; 0 for none."""

        def digest(category: int | None) -> int:
            agreeing, veto, band = (
                self._rules.policies.value(name, category)
                for name in ("must_agree", "price_veto", "price_band")
            )
            settings = repr((sorted(agreeing), veto and band)).encode()
            return 1 + crc32(settings) if agreeing or veto else 0

        return np.asarray(self._per_offer(digest), np.int64)

    def _disagree(self, one: int, other: int) -> bool:
        names = {*self._policy("must_agree", one), *self._policy("must_agree", other)}
        return bool(disagreeing_attributes(self._plain[one], self._plain[other], names))

    def _passes_checks(self, one: Sequence[int], other: Sequence[int]) -> bool:
        if any(self._disagree(a, b) for a in one for b in other):
            return False
        if not any(self._policy("price_veto", offer) for offer in (*one, *other)):
            return True
        # The larger group, or else the older, is the product that the other's offers are new to.
        product, arriving = sorted((one, other), key=lambda group: (-len(group), min(group)))
        prices = [self._plain[offer] for offer in product]
        return all(
            check_offer_price(self._plain[offer], prices, band=self._policy("price_band", offer))
            == PriceVerdict.ACCEPTED
            for offer in arriving
        )
