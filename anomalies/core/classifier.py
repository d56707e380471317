"""The category classifier, and the evidence that it gives against an offer's category,
photo and price.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from anomalies.core.filing import Filing, Tree, strength
from anomalies.core.kernel import Fits, Regression
from anomalies.core.meaning import MeaningModel
from anomalies.core.offer import UNFILED, PlainOffer
from anomalies.core.prices import UsualPrices
from anomalies.core.wording import Wording
from common.arrays import Arrays, Floats, Ints, positions, prefixed, under
from engines.encoders.core.arithmetic import NUMPY, Arithmetic

# A title says more of the category than a photo does.
PHOTO_SHARE = 0.25
_SPARSE_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class PhotoModel:
    examples: Floats  # zeros for an example without a photo
    fits: Fits
    expected: Regression  # the photo that a title calls for


@dataclass(frozen=True)
class Findings:
    filing: Filing
    evidence: dict[str, Floats]
    price_gaps: Floats
    expected_price_gaps: Floats


def blend(by_title: Floats, by_photo: Floats, pictured: Floats) -> Floats:
    share = PHOTO_SHARE * pictured[:, None]
    return np.asarray((1 - share) * by_title + share * by_photo)


@dataclass(frozen=True)
class Classifier:
    """Its examples are offers, in the order of their ids, and then the categories' names."""

    example_ids: Ints
    wording: Wording
    examples: sparse.csr_matrix
    tree: Tree
    fits: Fits
    departments: Regression
    usual_prices: UsualPrices
    expected_prices: Regression
    photos: PhotoModel | None
    meaning: MeaningModel | None

    @cached_property
    def _postings(self) -> sparse.csr_matrix:
        return self.examples.T.tocsr()

    def examine(
        self,
        offers: Sequence[PlainOffer],
        photos: Floats | None,
        *,
        product_gaps: Floats,
        meanings: Floats | None = None,
        arithmetic: Arithmetic = NUMPY,
    ) -> Findings:
        """`photos` and `meanings` have a row for each offer, of zeros where it has none."""
        own = positions(self.example_ids, np.array([each.id for each in offers], np.int64))
        classes = positions(
            self.tree.categories, np.array([each.category for each in offers], np.int64)
        )
        likeness = (self.wording.rows(offers) @ self._postings).toarray()
        if self.meaning and meanings is not None:
            self.meaning.mix_into(likeness, meanings, arithmetic)
        by_title = self.fits.predict(likeness, own, arithmetic)
        by_department = self.departments.predict(likeness, own, arithmetic)
        evidence: dict[str, Floats] = dict.fromkeys(
            ("photo_unexpected", "photo_elsewhere"), np.zeros(len(offers))
        )
        if self.photos is None or photos is None:
            filing = self.tree.judge(by_title, by_department, classes)
        else:
            pictured = np.asarray(photos.any(axis=1), np.float32)
            resemblance = arithmetic.multiply(photos, self.photos.examples.T)
            by_photo = self.photos.fits.predict(resemblance, own, arithmetic)
            filing = self.tree.judge(blend(by_title, by_photo, pictured), by_department, classes)
            expected = self.photos.expected.predict(likeness, own, arithmetic)
            sureness = np.linalg.norm(expected, axis=1)
            agreement = (expected * photos).sum(axis=1) / sureness.clip(min=1e-6)
            # The photo of a merely misfiled offer fits the category that its title points to.
            rows = np.arange(len(offers))
            at_home = np.maximum(by_photo[rows, classes], by_photo[rows, by_title.argmax(axis=1)])
            surprises = {
                "photo_unexpected": strength(sureness) - strength(agreement),
                "photo_elsewhere": strength(by_photo.max(axis=1)) - strength(at_home),
            }
            evidence = {name: each * filing.trust * pictured for name, each in surprises.items()}
        expected_gaps = self.expected_prices.predict(likeness, own, arithmetic)[:, 0]
        evidence["price_off"], gaps = self.usual_prices.judge(
            offers, in_product=product_gaps, expected=expected_gaps
        )
        return Findings(filing, filing.evidence | evidence, gaps, expected_gaps)

    def classify(
        self, offers: Sequence[PlainOffer], photos: Floats | None, meanings: Floats | None
    ) -> Ints:
        """The likeliest category of each, whichever it is in now."""
        unfiled = [replace(each, category=UNFILED) for each in offers]
        findings = self.examine(
            unfiled, photos, product_gaps=np.full(len(offers), np.nan), meanings=meanings
        )
        return self.tree.categories[findings.filing.suggestions[:, 0]]

    def to_arrays(self) -> Arrays:
        arrays = {
            "example_ids": self.example_ids,
            "rarities": self.wording.rarities,
            "shape": np.array(self.examples.shape),
            **{part: getattr(self.examples, part) for part in _SPARSE_PARTS},
            **prefixed("tree", vars(self.tree)),
            **prefixed("fits", self.fits.to_arrays()),
            **prefixed("departments", self.departments.to_arrays(of_classes=True)),
            **prefixed("usual_prices", self.usual_prices.to_arrays()),
            **prefixed("expected_prices", self.expected_prices.to_arrays()),
        }
        if self.photos:
            arrays["photos"] = self.photos.examples.astype(np.float16)
            arrays |= prefixed("photo_fits", self.photos.fits.to_arrays())
            arrays |= prefixed("expected_photos", self.photos.expected.to_arrays())
        if self.meaning:
            arrays["meaning_centre"] = self.meaning.centre
            arrays["meanings"] = self.meaning.examples.astype(np.float16)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Classifier":
        photos = meaning = None
        if "meanings" in arrays:
            meaning = MeaningModel(arrays["meaning_centre"], arrays["meanings"].astype(np.float32))
        tree = under("tree", arrays)
        tree.setdefault("twin_departments", np.full(len(tree["twins"]), -1))
        if "photos" in arrays:
            photos = PhotoModel(
                arrays["photos"].astype(np.float32),
                Fits.from_arrays(under("photo_fits", arrays)),
                Regression.from_arrays(under("expected_photos", arrays)),
            )
        return cls(
            arrays["example_ids"],
            Wording(arrays["rarities"]),
            sparse.csr_matrix(
                tuple(arrays[part] for part in _SPARSE_PARTS), tuple(arrays["shape"])
            ),
            Tree(**tree),
            Fits.from_arrays(under("fits", arrays)),
            Regression.from_arrays(under("departments", arrays)),
            UsualPrices.from_arrays(under("usual_prices", arrays)),
            Regression.from_arrays(under("expected_prices", arrays)),
            photos,
            meaning,
        )
