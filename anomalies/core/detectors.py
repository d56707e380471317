"""The published ensemble for one category: its detectors, scaled and averaged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from anomalies.core.single_detectors import (
    ROUNDING,
    CosineDetector,
    DensityDetector,
    ReferenceDetector,
    Scores,
    Similarity,
    Vectors,
    seeded_sample,
    unit,
)
from common.arrays import Arrays, Flags
from engines.encoders.core.arithmetic import NUMPY, Arithmetic
from engines.encoders.core.word_vectors import WordVectors

Rows = NDArray[np.floating]

STAND_INS, MOST_REFERENCES = 5, 50
# In a smaller category, "the most typical" would be most of its offers.
FEWEST_FOR_STAND_INS = 2 * STAND_INS
ROWS_AT_ONCE = 2048
DETECTORS = 3


@dataclass(frozen=True)
class ViewDetectors:
    """The detectors of titles, or of photos."""

    cosine: CosineDetector | None
    density: DensityDetector
    reference: ReferenceDetector
    scales: Scores

    @classmethod
    def fit(
        cls, rows: Rows, *, references: Flags, outside: Rows | None, similarity: Similarity | None
    ) -> "ViewDetectors | None":
        present = _present(rows)
        vectors = unit(rows[present])
        if not len(vectors):
            return None
        others = vectors[:0] if outside is None else unit(outside[_present(outside)])
        members = np.ones(len(vectors), bool)
        cosine = CosineDetector.fit(vectors) if len(vectors) > 1 else None
        trusted = np.concatenate([vectors[references[present]], others])
        if similarity and cosine and not len(trusted) and len(vectors) >= FEWEST_FOR_STAND_INS:
            most_typical = np.argsort(-cosine.score(vectors, members), kind="stable")
            trusted = vectors[most_typical[:STAND_INS]]
        trusted = trusted[seeded_sample(len(trusted), MOST_REFERENCES)]
        unscaled = cls(
            cosine,
            DensityDetector.fit(vectors, others),
            ReferenceDetector(trusted.astype(np.float16)),
            np.ones(DETECTORS),
        )
        # Dividing by the largest size leaves zero where it is, as scaling by the range would not.
        largest = np.nan_to_num(np.abs(unscaled.each(rows, members=present, similarity=similarity)))
        return replace(unscaled, scales=largest.max(axis=1))

    def each(
        self,
        rows: Rows,
        *,
        members: Flags,
        similarity: Similarity | None,
        arithmetic: Arithmetic = NUMPY,
    ) -> Scores:
        """Cosine, density and reference scores, a row of each. NaN where there is no input."""
        scores = np.full((DETECTORS, len(rows)), np.nan)
        present = np.flatnonzero(_present(rows))
        for start in range(0, len(present), ROWS_AT_ONCE):
            chunk = present[start : start + ROWS_AT_ONCE]
            vectors: Vectors = unit(rows[chunk])
            if self.cosine:
                scores[0, chunk] = self.cosine.score(vectors, members[chunk])
            scores[1, chunk] = self.density.score(vectors, arithmetic)
            if similarity:
                scores[2, chunk] = self.reference.score(vectors, members[chunk], similarity)
            elif self.cosine:
                # Titles have no network. The cosine detector's bar stands for its even odds.
                scores[2, chunk] = self.reference.nearest(vectors) - self.cosine.floor
        scores[np.abs(scores) < ROUNDING] = 0
        return np.clip(scores / np.where(self.scales, self.scales, 1)[:, None], -1, 1)

    def to_arrays(self, name: str) -> Arrays:
        arrays: Arrays = {
            f"{name}.cores": self.density.cores,
            f"{name}.references": self.reference.references,
            f"{name}.eps_and_scales": np.r_[self.density.eps, self.scales],
        }
        if cosine := self.cosine:
            arrays[f"{name}.cosine"] = np.r_[cosine.count, cosine.floor, cosine.total]
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], name: str) -> "ViewDetectors | None":
        if f"{name}.cores" not in arrays:
            return None
        numbers, cosine = arrays[f"{name}.eps_and_scales"], arrays.get(f"{name}.cosine")
        return cls(
            None if cosine is None else CosineDetector(cosine[2:], int(cosine[0]), cosine[1]),
            DensityDetector(arrays[f"{name}.cores"], numbers[0]),
            ReferenceDetector(arrays[f"{name}.references"]),
            numbers[1:],
        )


@dataclass(frozen=True)
class CategoryDetectors:
    """A row of NaN or of zeros stands for an offer without that input."""

    text: ViewDetectors | None
    photos: ViewDetectors | None

    @classmethod
    def fit(
        cls,
        *,
        text: Rows,
        photos: Rows | None,
        references: Flags,
        similarity: Similarity | None,
        outside_text: Rows | None = None,
        outside_photos: Rows | None = None,
    ) -> "CategoryDetectors":
        """`outside_text` and `outside_photos` are of references that are not among the members."""
        of_text = ViewDetectors.fit(
            text, references=references, outside=outside_text, similarity=None
        )
        if photos is None:
            return cls(of_text, None)
        of_photos = ViewDetectors.fit(
            photos, references=references, outside=outside_photos, similarity=similarity
        )
        return cls(of_text, of_photos)

    def score(
        self,
        *,
        text: Rows,
        photos: Rows | None,
        members: Flags,
        similarity: Similarity | None,
        arithmetic: Arithmetic = NUMPY,
    ) -> Scores:
        """From -1 to 1; below 0 is an anomaly. `members` marks the rows that were fitted."""
        views = np.full((2, len(text)), np.nan)
        if self.text:
            views[0] = _mean(
                self.text.each(text, members=members, similarity=None, arithmetic=arithmetic)
            )
        if self.photos and photos is not None:
            views[1] = _mean(
                self.photos.each(
                    photos, members=members, similarity=similarity, arithmetic=arithmetic
                )
            )
        return np.nan_to_num(_mean(views))

    def to_arrays(self) -> Arrays:
        return {
            **(self.text.to_arrays("text") if self.text else {}),
            **(self.photos.to_arrays("photos") if self.photos else {}),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "CategoryDetectors":
        return cls(*(ViewDetectors.from_arrays(arrays, name) for name in ("text", "photos")))


def with_common_scales(fitted: Sequence[CategoryDetectors]) -> list[CategoryDetectors]:
    """Scaled by the whole catalog, so that the least typical of a uniform category stays near 0."""

    def rescaled(views: list[ViewDetectors | None]) -> list[ViewDetectors | None]:
        scales = np.max([np.zeros(DETECTORS), *(view.scales for view in views if view)], axis=0)
        return [view and replace(view, scales=scales) for view in views]

    text = rescaled([each.text for each in fitted])
    photos = rescaled([each.photos for each in fitted])
    return [CategoryDetectors(*views) for views in zip(text, photos, strict=True)]


def _present(rows: Rows) -> Flags:
    return np.isfinite(rows).all(axis=1) & np.any(rows, axis=1)


def _mean(scores: Scores) -> Scores:
    """Of each column, leaving out NaN; NaN where nothing is left."""
    counts = np.isfinite(scores).sum(axis=0)
    missing = np.full(len(counts), np.nan)
    return np.divide(np.nansum(scores, axis=0), counts, out=missing, where=counts > 0)


def title_vectors(vectors: WordVectors, titles: Sequence[str]) -> Vectors:
    """Of length 1, or zeros for a title without words."""
    return unit(vectors.sentence_vectors(titles))
