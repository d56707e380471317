"""Which barcodes and part numbers can be trusted to link two offers, or to tell them apart."""

from dataclasses import dataclass, replace

import numpy as np

from common.arrays import Flags, Floats, Ints
from matcher.core.automation.findings import Finding, pack_findings
from matcher.core.features.conflicts import DOUBTS, STATED, UNEXPLAINED, VETOES, has_any
from matcher.core.graph import Graph, Knowledge, components, distinct
from matcher.core.offer import Features

# A kind of conflict is customary among the carriers of one identifier once it is found in this
# many identifiers, and in this share of them.
CUSTOMARY_COUNT, CUSTOMARY_SHARE = 25, 0.1
REWRITTEN_COUNT, REWRITTEN_SHARE = 10, 1 / 3
# Sellers give a pack the barcode of the single so often that no count can excuse it.
NEVER_CUSTOMARY = (*STATED, "pack_conflict", "price_conflict")
# Where sellers write their own titles, these come from the writing. So does another amount, if
# the price is the same.
WORDING = (
    "swap_conflict",
    "added_conflict",
    "order_conflict",
    "number_conflict",
    "key_conflict",
    "amount_conflict",
    "description_conflict",
    "weight_conflict",
    "length_conflict",
    "power_conflict",
)
AMOUNTS, SAME_PRICE = ("pack_conflict", "contents_conflict", "total_conflict"), np.log(1.3)
# Where sellers copy titles, two that each have this share to themselves name two things.
OWN_SHARE = 0.2
# Other words and this much more money make a pack, in any language.
PACK_PRICE = np.log(1.7)
# The likeness that this share of random pairs stay below, within bounds that allow for a catalog
# so small or so uniform that random pairs are often matches.
BY_CHANCE, CHANCE_BOUNDS = 0.97, (0.1, 0.3)
# An identifier on this many unrelated things only fills a required field.
UNRELATED_THINGS = 3


def _likeness(features: Features) -> Floats:
    return np.asarray(np.maximum(features["char_cosine"], features["word_cosine"]))


@dataclass(frozen=True)
class Customs:
    """How far the offers of one identifier differ in this catalog."""

    chance_likeness: float = CHANCE_BOUNDS[1]
    conflicts: tuple[str, ...] = ()

    @property
    def own_titles(self) -> bool:
        """Whether sellers write their own titles, down to the single word."""
        return "swap_conflict" in self.conflicts or "added_conflict" in self.conflicts

    @classmethod
    def learn(cls, graph: Graph, features: Features, random_pairs: Features) -> "Customs":
        chance = np.quantile(np.r_[_likeness(random_pairs), 0], BY_CHANCE).clip(*CHANCE_BOUNDS)
        shared = (features["same_identifier"] > 0) & (_likeness(features) > chance)
        carriers = components(len(graph.sellers), graph.left[shared], graph.right[shared])

        def identifiers(pairs: Flags) -> int:
            return len(distinct(carriers[graph.left[pairs]]))

        enough = max(CUSTOMARY_COUNT, CUSTOMARY_SHARE * identifiers(shared))
        across = shared & ~(features["own_other"] > 0.5)
        kinds = (name for name in (*VETOES, *DOUBTS) if name not in NEVER_CUSTOMARY)
        customary = {name for name in kinds if identifiers(across & (features[name] > 0)) >= enough}
        # Variants are near copies, so fewer identifiers show that wholly other titles are usual.
        rewritten = identifiers(across & (features["near_copy"] == 0))
        if rewritten >= max(REWRITTEN_COUNT, REWRITTEN_SHARE * identifiers(shared)):
            customary.add("reworded_conflict")
        return cls(float(chance), tuple(sorted(customary)))

    def find(self, features: Features) -> Ints:
        same = features["same_identifier"] > 0
        alike = _likeness(features) > self.chance_likeness
        own_other = features["own_other"] > 0.5
        return pack_findings(
            {
                Finding.SAME_IDENTIFIER: same,
                Finding.OTHER_IDENTIFIER: features["other_identifier"] > 0,
                Finding.RESEMBLES: alike,
                Finding.CONSISTENT: ~self._contradicted(features) & ~own_other,
                Finding.REUSED: same & alike & own_other & (features["named"] == 0),
                Finding.LEFT_NAMES: features["named"] == 1,
                Finding.RIGHT_NAMES: features["named"] == 2,
            }
        )

    def _contradicted(self, features: Features) -> Flags:
        kinds = {*VETOES, *DOUBTS}.difference(self.conflicts, UNEXPLAINED, ["department_conflict"])
        gap, coded = features["price_gap"], features["key_equal"] > 0
        says_more = has_any(features, ("added_conflict", "longer_conflict"))
        found = (gap > PACK_PRICE) & (
            says_more if self.own_titles else features["unexplained_high"] > 0
        )
        if self.own_titles:
            found |= has_any(features, kinds.intersection(AMOUNTS)) & ~(gap < SAME_PRICE)
            unlike = _likeness(features) < 2 * self.chance_likeness
            found |= (features["key_conflict"] > 0) & unlike
            kinds -= {*AMOUNTS, *WORDING}
        else:
            if "reworded_conflict" not in self.conflicts:
                found |= (features["missing_share_low"] > OWN_SHARE) & ~coded
            found |= (features["count_missing_high"] > 0) & ~(gap < SAME_PRICE)
        return np.asarray(found | has_any(features, kinds))


@dataclass(frozen=True)
class Identified:
    """For each pair of a graph, what its identifiers say."""

    linked: Flags
    unlinked: Flags
    held_back: Flags  # they share an identifier that seems real, but also have a conflict

    @classmethod
    def judge(cls, graph: Graph, findings: Ints) -> "Identified":
        count, left, right = len(graph.sellers), graph.left, graph.right
        reused = np.zeros(count, bool)
        for offers in left, right:
            reused[offers[Finding.REUSED.among(findings)]] = True
        same, alike = Finding.SAME_IDENTIFIER.among(findings), Finding.RESEMBLES.among(findings)
        # A naming stands alone: it neither needs the other's barcode to be trusted, nor harms it.
        named = same & (Finding.LEFT_NAMES.among(findings) | Finding.RIGHT_NAMES.among(findings))
        shared, fitting = same & ~named, Finding.CONSISTENT.among(findings)
        consistent = shared & fitting & ~reused[left] & ~reused[right]
        identifiers, things = (
            components(count, left[pairs], right[pairs]) for pairs in (shared, consistent & alike)
        )
        sizes = np.bincount(things)[things]
        real = np.bincount(identifiers, 1 / sizes)[identifiers].round() < UNRELATED_THINGS
        most = 2 * sizes > np.bincount(identifiers)[identifiers]
        trusted = (most | (real & (sizes > 1))) & ~reused
        both = trusted[left] & trusted[right]
        linked = consistent & both & (things[left] == things[right]) | named & fitting & alike
        unlinked = Finding.OTHER_IDENTIFIER.among(findings) & both
        seems_real = real[left] | most[left] | most[right]
        held_back = shared & ~consistent & seems_real | named & ~fitting
        return cls(linked, unlinked, held_back & alike & ~graph.same_seller)

    def added_to(self, known: Knowledge, graph: Graph) -> Knowledge:
        """People and imported products outrank identifiers."""
        unknown = np.isnan(known.labels(graph.left, graph.right))
        linked, unlinked = (graph.keys[pairs & unknown] for pairs in (self.linked, self.unlinked))
        return replace(known, linked=linked, unlinked=unlinked)
