"""A department is a top-level category."""

import numpy as np

from catalog.models import Category
from common.arrays import Ints
from matcher.core.automation.cells import NO_DEPARTMENT


class Departments:
    def __init__(self) -> None:
        self._parents = dict(Category.with_retired.order_by().values_list("pk", "parent"))

    def __len__(self) -> int:
        return sum(parent is None for parent in self._parents.values())

    def of(self, category: int | None) -> int:
        while category and (parent := self._parents.get(category)):
            category = parent
        return category or NO_DEPARTMENT

    def of_each(self, categories: Ints) -> Ints:
        distinct, at = np.unique(categories, return_inverse=True)
        return np.array([*map(self.of, distinct.tolist())], np.int64)[at]
