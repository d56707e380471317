"""Checks whether two photos show one printed surface, by SIFT keypoints that a single
view explains.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

LONG_SIDE = 384
MOST_KEYPOINTS = 800
# Lowe's test: a keypoint's best counterpart must be clearly better than its second best.
RATIO = 0.85
FEWEST_MATCHES = 3
PIXELS_OFF = 8
PLAUSIBLE_SCALES = 0.15, 6.5

_KEYPOINT = np.dtype([("place", np.float16, 2), ("descriptor", np.uint8, 128)])


@dataclass(frozen=True)
class Keypoints:
    content: bytes

    @classmethod
    def of(cls, photo: Image.Image) -> "Keypoints":
        # SIFT doubles the picture by itself, and enlarging it further shows nothing new.
        scale = min(LONG_SIDE / max(photo.size), 1)
        size = max(round(photo.width * scale), 1), max(round(photo.height * scale), 1)
        resized = photo.resize(size, Image.Resampling.BICUBIC)
        grey = np.asarray(resized.convert("L"))
        points, descriptors = cv2.SIFT.create(MOST_KEYPOINTS).detectAndCompute(grey, None)
        found = np.zeros(len(points), _KEYPOINT)
        if points:
            found["place"], found["descriptor"] = [point.pt for point in points], descriptors
        return cls(found[:MOST_KEYPOINTS].tobytes())

    @cached_property
    def places(self) -> NDArray[np.float32]:
        return np.frombuffer(self.content, _KEYPOINT)["place"].astype(np.float32)

    @cached_property
    def descriptors(self) -> NDArray[np.float32]:
        """As RootSIFT, whose dot products compare better than plain SIFT's distances."""
        raw = np.frombuffer(self.content, _KEYPOINT)["descriptor"].astype(np.float32)
        return np.asarray(np.sqrt(raw / raw.sum(axis=1, keepdims=True).clip(min=1)))


def count_inliers(one: Keypoints, other: Keypoints) -> int:
    """How many keypoints correspond under one shift, turn and change of size."""
    if min(len(one.places), len(other.places)) < FEWEST_MATCHES:
        return 0
    one, other = sorted((one, other), key=lambda keypoints: keypoints.content)
    likeness = one.descriptors @ other.descriptors.T
    rows, nearest = np.arange(len(likeness)), likeness.argmax(axis=1)
    best = likeness[rows, nearest]
    mutual = best >= likeness.max(axis=0)[nearest]
    likeness[rows, nearest] = -1
    matched = mutual & (1 - best < RATIO**2 * (1 - likeness.max(axis=1)))
    if matched.sum() < FEWEST_MATCHES:
        return 0
    here, there = one.places[matched], other.places[nearest[matched]]
    view, inliers = cv2.estimateAffinePartial2D(
        here,
        there,
        method=cv2.RANSAC,
        ransacReprojThreshold=PIXELS_OFF,
        maxIters=500,
        refineIters=0,
    )
    if view is None or not PLAUSIBLE_SCALES[0] < np.hypot(*view[0, :2]) < PLAUSIBLE_SCALES[1]:
        return 0
    return len(np.unique(here[inliers.ravel() > 0], axis=0))
