"""Everything that answering a storefront takes, as arrays."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from common.arrays import Arrays, Floats
from recall.core.graph.edges import Edges
from recall.core.graph.space import Space, differing_tags
from recall.core.scoring.habits import Habits
from recall.core.sparse import Ints, pack_lines, pack_matrix, unpack_lines, unpack_matrix
from recall.core.tags.vocabulary import Vocabulary

ABSENT = -1
# Likeness to the shopper, of products with shoppers and of new ones; what others chose near the
# shopper's products, and near those in turn; popularity.
BLEND_PARTS = ("network", "new", "together", "further", "popularity")
USUAL_BLEND = np.array([1, 1, 1, 0.2, 0.5])


@dataclass(frozen=True)
class Rows:
    """The products as they were when the index was built, one to a row."""

    # For each row: the offer that titles the product, and its category (0 for none).
    leads: Ints
    categories: Ints
    # Every offer, in order, and its row.
    offers: Ints
    rows: Ints

    def __len__(self) -> int:
        return len(self.leads)

    def of_offers(self, offers: Ints) -> Ints:
        """ABSENT for an offer that came after the build."""
        if not len(self.offers):
            return np.full(len(offers), ABSENT)
        places = np.minimum(np.searchsorted(self.offers, offers), len(self.offers) - 1)
        return np.where(self.offers[places] == offers, self.rows[places], ABSENT)


@dataclass(frozen=True)
class Index:
    rows: Rows
    vocabulary: Vocabulary
    edges: Edges
    products: Space
    companions: csr_array
    popularity: Floats
    # Shoppers are here by their keys alone, which name nobody once they are erased.
    shopper_keys: Ints
    shoppers: Space
    newest_event: float
    habits: Habits
    blend: Floats
    # The keys of the tags that are like the banned ones.
    dropped: list[str]

    def under(self, kernel: csr_array) -> "Index":
        """With the lengths that hold for this kernel."""
        changed = differing_tags(self.products.kernel, kernel)
        products, shoppers = (
            each.under(kernel, changed) for each in (self.products, self.shoppers)
        )
        return replace(self, products=products, shoppers=shoppers)

    def to_arrays(self) -> Arrays:
        return {
            **{f"rows.{name}": column for name, column in vars(self.rows).items()},
            **self.vocabulary.to_arrays(),
            **self.edges.to_arrays(),
            **pack_matrix("kernel", self.products.kernel),
            **pack_matrix("products", self.products.rows),
            **pack_matrix("shoppers", self.shoppers.rows),
            **pack_matrix("companions", self.companions),
            "products.lengths": self.products.lengths,
            "shoppers.lengths": self.shoppers.lengths,
            "popularity": self.popularity,
            "shopper_keys": self.shopper_keys,
            "newest_event": np.array(self.newest_event),
            **self.habits.to_arrays(),
            "blend": self.blend,
            "dropped": pack_lines(self.dropped),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Index":
        kernel = unpack_matrix("kernel", arrays)
        products, shoppers = (
            Space(unpack_matrix(name, arrays), kernel, arrays[f"{name}.lengths"])
            for name in ("products", "shoppers")
        )
        return cls(
            Rows(*(arrays[f"rows.{name}"] for name in Rows.__dataclass_fields__)),
            Vocabulary.from_arrays(arrays),
            Edges.from_arrays(arrays),
            products,
            unpack_matrix("companions", arrays),
            arrays["popularity"],
            arrays["shopper_keys"],
            shoppers,
            float(arrays["newest_event"]),
            Habits.from_arrays(arrays),
            arrays.get("blend", USUAL_BLEND),
            unpack_lines(arrays.get("dropped", pack_lines([]))),
        )
