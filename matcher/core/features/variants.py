"""Whether two offers differ only in what tells variants apart, such as a colour or a capacity."""

import numpy as np

from catalog.attributes.values import AXIS_LABELS, AXIS_WORDS
from common.arrays import Flags
from matcher.core.features.alignment import Aligner
from matcher.core.features.conflicts import has_any
from matcher.core.offer import Features

_MEASURES = ("=capacity ", "=contents ", "=weight ", "=length ", "=voltage ")
_OTHER_MODEL = (
    *("pack_conflict", "volume_conflict", "edition_conflict", "role_conflict", "sign_conflict"),
    *("brand_conflict", "department_conflict", "order_conflict", "generic", "vagueness"),
)


def axis_slots(aligner: Aligner) -> Flags:
    """The tokens that name a variant."""
    terms = aligner.terms.tolist()
    words, labels = (
        np.array([term in some for term in terms]) for some in (AXIS_WORDS, AXIS_LABELS)
    )
    measures = np.array([term.startswith(_MEASURES) for term in terms])
    return np.asarray(
        words[aligner.slot_terms] | labels[aligner.before] | aligner.part_of(measures)
    )


def like_variants(features: Features, *, on_axes: Flags, otherwise: Flags) -> Flags:
    """Given where each has such a token that the other lacks, and where one has any other."""
    differ = on_axes | has_any(features, ("column_conflict", "colour_conflict", "voltage_conflict"))
    return np.asarray(differ & ~otherwise & ~has_any(features, _OTHER_MODEL))
