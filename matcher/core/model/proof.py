"""What makes a pair certain without any labels: an identifier, or texts that explain each other.

A pair's own findings are stored. Whether they prove it depends on the rest of the catalog.
"""

from dataclasses import dataclass, replace
from enum import IntFlag

import numpy as np

from matcher.core.conflicts import DOUBTS, STATED, VETOES, has_any
from matcher.core.features.codes import SPECIFIC_CODE
from matcher.core.features.columns import OUTVOTING
from matcher.core.graph import Graph, Knowledge, components, distinct
from matcher.core.listing import Features, Flags, Floats, Ints

# A kind of conflict is customary among the carriers of one identifier once it is found in this
# many identifiers, and in this share of them.
CUSTOMARY_COUNT, CUSTOMARY_SHARE = 25, 0.1
# Sellers give a pack the barcode of the single so often that no count can excuse it.
NEVER_CUSTOMARY = (*STATED, "pack_conflict", "price_conflict")
# One added word and this much more money make a pack, in any language.
PACK_PRICE_RATIO = 1.7
# Where sellers write their own titles, these come from the writing. So does another amount, if
# the price is the same.
WORDING = (
    "swap_conflict",
    "added_conflict",
    "order_conflict",
    "number_conflict",
    "key_conflict",
    "description_conflict",
    "weight_conflict",
    "length_conflict",
    "power_conflict",
)
AMOUNTS, SAME_PRICE_RATIO = ("pack_conflict", "contents_conflict"), 1.3
UNRELATED_PARTS = 3
USUALLY = 0.5
# A code proves a pair only where it is this specific, and sellers this free in their wording.
FREELY_WORDED = 0.4
# Without a code, a name needs a number and the weight of three fairly rare tokens.
SHARED_WITHOUT_CODE = np.log1p(2.3)


class Finding(IntFlag):
    SAME_IDENTIFIER = 1
    OTHER_IDENTIFIER = 2
    RESEMBLES = 4  # more than two offers do by chance
    CONSISTENT = 8  # without a conflict, other than the customary ones
    EXPLAINED = 16  # specific texts, of which neither says anything that matters alone
    LEFT_FITS = 32  # the first offer could be a short name for the second
    RIGHT_FITS = 64


@dataclass(frozen=True)
class Customs:
    """How far the offers of one identifier differ in this catalog."""

    chance_likeness: float = 0.2
    conflicts: tuple[str, ...] = ()

    @property
    def own_titles(self) -> bool:
        """Whether sellers write their own titles, rather than copy the maker's."""
        return "swap_conflict" in self.conflicts or "added_conflict" in self.conflicts

    @classmethod
    def learn(cls, graph: Graph, features: Features, chance_likeness: float) -> "Customs":
        shared = (features["same_identifier"] > 0) & (_likeness(features) > chance_likeness)
        identifiers = components(len(graph.sellers), graph.left[shared], graph.right[shared])[
            graph.left
        ]
        enough = max(CUSTOMARY_COUNT, CUSTOMARY_SHARE * len(distinct(identifiers[shared])))
        customary = (
            name
            for name in (*VETOES, *DOUBTS)
            if name not in NEVER_CUSTOMARY
            and len(distinct(identifiers[shared & (features[name] > 0)])) >= enough
        )
        return cls(chance_likeness, tuple(customary))


def _likeness(features: Features) -> Floats:
    return np.maximum(features["char_cosine"], features["word_cosine"])


def chance_likeness(random_pairs: Features) -> float:
    """The bounds are for a catalog so small or so uniform that random pairs are often matches."""
    return float(np.clip(np.quantile(np.r_[_likeness(random_pairs), 0], 0.97), 0.1, 0.3))


def find(features: Features, customs: Customs) -> Ints:
    """Each pair's findings."""
    freely = features["freely_worded"] >= FREELY_WORDED
    # Offers that state different things do not fit each other, however short one of them is.
    open_ = features["column_conflict"] == 0
    findings = {
        Finding.SAME_IDENTIFIER: features["same_identifier"] > 0,
        Finding.OTHER_IDENTIFIER: features["other_identifier"] > 0,
        Finding.RESEMBLES: _likeness(features) > customs.chance_likeness,
        Finding.CONSISTENT: _consistent(features, customs),
        Finding.EXPLAINED: (_same_words(features) | (freely & _same_code(features)))
        & ~has_any(features, (*VETOES, *DOUBTS, "generic")),
        Finding.LEFT_FITS: ((features["left_covered"] > 0) | freely) & open_,
        Finding.RIGHT_FITS: ((features["right_covered"] > 0) | freely) & open_,
    }
    return np.asarray(sum(int(finding) * holds for finding, holds in findings.items()), np.int64)


def _consistent(features: Features, customs: Customs) -> Flags:
    kinds = {*VETOES, *DOUBTS}.difference(customs.conflicts)
    barred = (features["added_conflict"] > 0) & (features["price_gap"] > np.log(PACK_PRICE_RATIO))
    if customs.own_titles:
        barred |= has_any(features, kinds & set(AMOUNTS)) & ~(
            features["price_gap"] < np.log(SAME_PRICE_RATIO)
        )
        barred |= (features["key_conflict"] > 0) & (
            _likeness(features) < 2 * customs.chance_likeness
        )
        kinds -= {*AMOUNTS, *WORDING}
    return ~(barred | has_any(features, kinds))


def _same_words(features: Features) -> Flags:
    """Neither offer says anything of its own, and what both say does not fit many things."""
    numbered = (features["numbers_shared_low"] > 0) & (
        features["shared_weight"] > SHARED_WITHOUT_CODE
    )
    worded = (numbered | (features["key_equal"] > 0)) & (features["vagueness"] == 0)
    described = np.expm1(features["columns_equal"]).round() >= OUTVOTING
    return np.asarray((features["unexplained_high"] == 0) & (worded | described))


def _same_code(features: Features) -> Flags:
    """One specific model code, and of the other words none that is known to tell variants apart."""
    against = (
        "contrast",
        "code_conflict",
        "code_extended",
        "own_columns_high",
        "variant_missing_high",
    )
    coded = (features["code_equal"] >= SPECIFIC_CODE) & (features["code_missing"] < SPECIFIC_CODE)
    return np.asarray(coded & ~has_any(features, against))


def has(findings: Ints, wanted: Finding) -> Flags:
    return np.asarray(findings & int(wanted) == int(wanted))


def judge_identifiers(graph: Graph, findings: Ints) -> tuple[Flags, Flags]:
    """The pairs that trustworthy identifiers link, and those that they tell apart."""
    count, left, right = len(graph.sellers), graph.left, graph.right
    shared = has(findings, Finding.SAME_IDENTIFIER)
    sound = shared & has(findings, Finding.RESEMBLES | Finding.CONSISTENT)
    identifiers, parts = (components(count, left[each], right[each]) for each in (shared, sound))
    carriers, part_sizes = np.bincount(identifiers)[identifiers], np.bincount(parts)[parts]
    main = 2 * part_sizes > carriers
    # An identifier that fills a required field is found on all sorts of goods.
    unrelated = np.bincount(identifiers, 1 / part_sizes)[identifiers].round()
    trusted = main | ((part_sizes > 1) & (unrelated < UNRELATED_PARTS))
    linked = (
        shared & has(findings, Finding.CONSISTENT) & (parts[left] == parts[right]) & trusted[left]
    )
    return linked, has(findings, Finding.OTHER_IDENTIFIER) & trusted[left] & trusted[right]


def with_identifiers(known: Knowledge, graph: Graph, linked: Flags, unlinked: Flags) -> Knowledge:
    """People and imported products outrank identifiers."""
    open_ = np.isnan(known.labels(graph.left, graph.right))
    return replace(known, linked=graph.keys[linked & open_], unlinked=graph.keys[unlinked & open_])


def explained_pairs(graph: Graph, findings: Ints, linked: Flags, relisting: Floats) -> Flags:
    """The pairs that explain each other, and of which neither offer also fits something else."""
    explained = has(findings, Finding.EXPLAINED) & ~has(findings, Finding.OTHER_IDENTIFIER)
    # A seller's two equal offers are variants, unless that seller lists everything again and again.
    explained &= ~graph.same_seller | (relisting[graph.left] > USUALLY)
    settled = explained | linked
    groups = components(len(graph.sellers), graph.left[settled], graph.right[settled])
    outside = groups[graph.left] != groups[graph.right]
    ambiguous = np.zeros(len(graph.sellers), bool)
    for offers, fits in (graph.left, Finding.LEFT_FITS), (graph.right, Finding.RIGHT_FITS):
        ambiguous[
            offers[has(findings, fits) & (outside | has(findings, Finding.OTHER_IDENTIFIER))]
        ] = True
    return np.asarray(explained & ~ambiguous[graph.left] & ~ambiguous[graph.right])
