"""When texts alone prove a pair: they leave nothing unexplained, and fit nothing else."""

import numpy as np

from common.arrays import Flags, Ints
from matcher.core.automation.findings import Finding, pack_findings
from matcher.core.features.codes import SPECIFIC_CODE
from matcher.core.features.conflicts import DOUBTS, UNEXPLAINED, VETOES, has_any
from matcher.core.graph import Graph, components, distinct
from matcher.core.offer import Features

# A code proves a pair only where it is specific, and the catalog's sellers word things freely.
FREELY_WORDED = 0.4
# Without a code, a name needs a number, the weight of three fairly rare tokens, and like prices.
SHARED_WITHOUT_CODE, PRICES_WITHOUT_CODE = np.log1p(2.3), np.log(1.4)
# A seller's two equal offers may be unnamed variants, unless this many sellers list it twice.
MANY_RELISTERS = 5


def find_explained(features: Features) -> Ints:
    coded = features["freely_worded"] >= FREELY_WORDED
    explained = _same_words(features) | (coded & _same_code(features))
    # Offers that state different things do not fit each other, however short one of them is.
    compatible = features["column_conflict"] == 0
    return pack_findings(
        {
            Finding.EXPLAINED: explained
            & ~has_any(features, {*VETOES, *DOUBTS, "generic"}.difference(UNEXPLAINED)),
            Finding.SAME_CODE: features["code_equal"] >= SPECIFIC_CODE,
            Finding.LEFT_FITS: ((features["left_covered"] > 0) | coded) & compatible,
            Finding.RIGHT_FITS: ((features["right_covered"] > 0) | coded) & compatible,
        }
    )


def _same_words(features: Features) -> Flags:
    """Neither offer says anything of its own, and what both say does not fit many things."""
    numbered = features["numbers_shared_low"] > 0
    numbered &= features["shared_weight"] > SHARED_WITHOUT_CODE
    numbered &= ~(features["price_gap"] > PRICES_WITHOUT_CODE)
    named = (numbered | (features["key_equal"] > 0)) & (features["vagueness"] == 0)
    described = features["named_by_columns"] > 0
    return np.asarray((features["unexplained_high"] == 0) & (named | described))


def _same_code(features: Features) -> Flags:
    """One specific model code, and no other word that is known to tell variants apart."""
    against = (
        "contrast",
        "code_conflict",
        "code_extended",
        "own_columns_high",
        "variant_missing_high",
    )
    coded = (features["code_equal"] >= SPECIFIC_CODE) & (features["code_missing"] < SPECIFIC_CODE)
    return np.asarray(coded & ~has_any(features, against))


def proven_pairs(graph: Graph, findings: Ints, linked: Flags) -> Flags:
    """The pairs that explain each other, and of which neither offer also fits something else."""
    count, left, right = len(graph.sellers), graph.left, graph.right
    numbered_apart = Finding.OTHER_IDENTIFIER.among(findings)
    explained = Finding.EXPLAINED.among(findings) & ~numbered_apart
    groups = components(count, left[explained | linked], right[explained | linked])
    # A seller's two equal offers are variants, unless this is a thing that many sellers relist.
    twins = explained & graph.same_seller & ~linked
    relisters = distinct(groups[left[twins]] << 32 | graph.sellers[left[twins]]) >> 32
    twins &= np.bincount(relisters, minlength=count)[groups[left]] < MANY_RELISTERS
    other = (groups[left] != groups[right]) | numbered_apart | twins
    ambiguous = np.zeros(count, bool)
    for offers, fits in (left, Finding.LEFT_FITS), (right, Finding.RIGHT_FITS):
        ambiguous[offers[fits.among(findings) & other]] = True
    return np.asarray(explained & ~ambiguous[left] & ~ambiguous[right])
