"""The networks' outputs and the photo check, as features beside the others."""

from collections.abc import Mapping

import numpy as np

from common.arrays import Floats
from matcher.core.candidates.photo_evidence import photo_logits
from matcher.core.offer import Features

SUREST = 8
NETWORKS = ("text", "photo", "joint")
FROM_TITLES = "text", "joint"
FROM_PHOTOS = "photo", "photo_inliers", "photos_alike", "photos_unlike"


def network_features(outputs: Mapping[str, Floats]) -> Features:
    """Log odds are brought to the size of the other features. What is missing counts as 0."""
    by_photo = photo_logits(outputs["photo_cosine"], outputs["inliers"]).clip(-SUREST, SUREST)
    features = {
        **{name: outputs[name].clip(-SUREST, SUREST) / 4 for name in NETWORKS},
        "photo_inliers": np.log1p(outputs["inliers"]) / 2,
        "photos_alike": by_photo.clip(min=0) / 4,
        "photos_unlike": (-by_photo).clip(min=0) / 4,
    }
    return {name: np.nan_to_num(values).astype(np.float32) for name, values in features.items()}
