"""Products that changed after a build, tagged with its tags and laid over its index."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import block_diag, csr_array, eye_array, vstack

from common.arrays import Arrays, prefixed, under
from recall.core.graph.space import Space
from recall.core.scoring.index import ABSENT, Index, Rows
from recall.core.sparse import Ints, resized
from recall.core.tags.mentions import Mentions
from recall.core.tags.tagging import tag_with


@dataclass(frozen=True)
class Patch:
    """Whole products, as `rows` of its own. An offer that no longer counts has the row ABSENT.

    `mentions` are of the offers that were read, product after product, `sizes` of them for each.
    """

    rows: Rows
    mentions: Mentions
    sizes: Ints

    @classmethod
    def joined(cls, patches: Sequence["Patch"]) -> "Patch":
        """The last one that has an offer says where it is."""
        starts = np.cumsum([0, *(len(each.rows) for each in patches[:-1])])
        rows = [
            np.where(each.rows.rows == ABSENT, ABSENT, each.rows.rows + start)
            for each, start in zip(patches, starts, strict=True)
        ]
        leads, categories, offers = (
            np.concatenate([getattr(each.rows, name) for each in patches])
            for name in ("leads", "categories", "offers")
        )
        offers, last = np.unique(offers[::-1], return_index=True)
        return cls(
            Rows(leads, categories, offers, np.concatenate(rows)[::-1][last]),
            Mentions.joined(each.mentions for each in patches),
            np.concatenate([each.sizes for each in patches]),
        )

    def to_arrays(self) -> Arrays:
        mentions = prefixed("mentions", self.mentions.to_arrays())
        return {**prefixed("rows", vars(self.rows)), **mentions, "sizes": self.sizes}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Patch":
        mentions = Mentions.from_arrays(under("mentions", arrays))
        return cls(Rows(**under("rows", arrays)), mentions, arrays["sizes"])


def patched(index: Index, patch: Patch) -> Index:
    """The edges, the companions and the shoppers stay as they are, and a new tag has no edge."""
    old, new = index.rows, patch.rows
    is_current = new.of_offers(new.leads) == np.arange(len(new))
    current = np.flatnonzero(is_current)
    is_kept = np.isin(old.offers, new.offers, invert=True)
    replaced = np.unique(old.rows[~is_kept])
    # An offer that moved while the index was built leaves a row that the patch does not have.
    replaced = replaced[np.isin(replaced, old.rows[is_kept], invert=True)]
    # The extra place is that of ABSENT.
    places = np.r_[_places(index, new, is_current, replaced), ABSENT]
    size = max(len(old), int(places.max()) + 1)

    counts = index.vocabulary.product_counts.copy()
    np.subtract.at(counts, index.products.rows[replaced].indices, 1)
    vocabulary, weights = tag_with(
        replace(index.vocabulary, product_counts=counts),
        patch.mentions,
        np.flatnonzero(is_current.repeat(patch.sizes)),
        patch.sizes[current],
        products=size,
    )
    added = eye_array(len(vocabulary) - len(index.vocabulary), dtype=np.float32)
    kernel = csr_array(block_diag([index.products.kernel, added]))

    # Each row is taken from the index, from the patch, or from an empty one after them.
    sources = np.arange(size)
    sources[replaced] = len(old) + len(current)
    sources[places[current]] = len(old) + np.arange(len(current))
    fresh = Space.of(resized(weights, len(current) + 1, len(vocabulary)), kernel)
    stacked = vstack([resized(index.products.rows, len(old), len(vocabulary)), fresh.rows], "csr")
    lengths = np.r_[index.products.lengths, fresh.lengths]

    more = 0, size - len(old)
    leads, categories = np.pad(old.leads, more), np.pad(old.categories, more)
    popularity = np.pad(index.popularity, more)
    leads[places[current]], categories[places[current]] = (
        new.leads[current],
        new.categories[current],
    )
    popularity[np.setdiff1d(replaced, places)] = 0
    offers, rows = (
        np.r_[old.offers[is_kept], new.offers],
        np.r_[old.rows[is_kept], places[new.rows]],
    )
    order = np.argsort(offers, kind="stable")
    order = order[rows[order] != ABSENT]
    shoppers = resized(index.shoppers.rows, len(index.shopper_keys), len(vocabulary))
    return replace(
        index,
        rows=Rows(leads, categories, offers[order], rows[order]),
        vocabulary=vocabulary,
        products=Space(stacked[sources], kernel, lengths[sources]),
        companions=resized(index.companions, size, size),
        popularity=popularity,
        shoppers=Space(shoppers, kernel, index.shoppers.lengths),
    )


def _places(index: Index, new: Rows, is_current: np.ndarray, replaced: Ints) -> Ints:
    """A product takes the most popular row whose leading offer it has, or else a new one."""
    replaced = replaced[np.argsort(-index.popularity[replaced], kind="stable")]
    heirs, first = np.unique(new.of_offers(index.rows.leads[replaced]), return_index=True)
    places = np.full(len(new), ABSENT)
    places[heirs[heirs != ABSENT]] = replaced[first[heirs != ABSENT]]
    places[~is_current] = ABSENT
    newcomers = np.flatnonzero(is_current & (places == ABSENT))
    places[newcomers] = len(index.rows) + np.arange(len(newcomers))
    return places
