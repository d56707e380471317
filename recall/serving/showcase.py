"""What a storefront may be told of: products that the change feed has named, and not in shadow."""

from collections.abc import Collection
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from publishing.plain_sql import published_ids
from publishing.records import Record
from publishing.withheld import Shadow
from recall.core.ranking import Ranker
from recall.core.sparse import Mask

# Reading the tree takes longer than a request. A change of the tree brings a new ranker.
_kept: "WeakKeyDictionary[Ranker, Showcase]" = WeakKeyDictionary()


class Showcase:
    def __init__(self, shadow: Shadow, ranker: Ranker) -> None:
        self._shadow = shadow
        # Without it, a department in shadow would be looked up product by product.
        self.live_rows: Mask | None = None
        if shadow:
            hidden = shadow.category_ids + [0] * shadow.covers(None)
            self.live_rows = np.isin(ranker.index.rows.categories, hidden, invert=True)

    @classmethod
    def of(cls, ranker: Ranker) -> "Showcase":
        shadow, kept = Shadow(), _kept.get(ranker)
        if kept is None or kept._shadow.settings != shadow.settings:
            kept = _kept[ranker] = cls(shadow, ranker)
        return kept

    def withheld(self, keys: Collection[int]) -> dict[int, Record | None]:
        """The products that shadow keeps back, each with its record if it is partly live."""
        held = self._shadow.products(keys)
        return dict.fromkeys(held) | self._shadow.on_show(held)

    def ids(self, keys: Collection[int]) -> dict[int, str]:
        """The id under which the storefront has each of these products, if it has it."""
        published: dict[int, Any] = published_ids(keys)
        for key, record in self.withheld(keys).items():
            published[key] = record and record["id"]
        return {key: public_id for key, public_id in published.items() if public_id}
