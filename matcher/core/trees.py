"""Gradient-boosted trees: fitted by scikit-learn, kept as arrays that outlive its versions."""

from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from matcher.core.listing import Arrays, Floats, Ints

LEAVES = 16
ROWS_AT_ONCE = 16_384
_ALL_LEAVES = np.uint16(0xFFFF)


@dataclass(frozen=True)
class Trees:
    """One row per tree. Each split holds the bits of the leaves that are ruled out when
    it sends a row right.

    A row's leaf is then the leftmost one still standing, found for many rows at once
    without walking any tree.
    """

    columns: Ints
    thresholds: Floats
    left_leaves: NDArray[np.uint16]
    values: Floats
    baseline: Floats

    @classmethod
    def fit(
        cls, inputs: Floats, labels: Floats, *, weights: Floats, rounds: int, trends: Ints
    ) -> "Trees":
        """`trends` holds, per column, 1 or -1 where more of it may only raise or only
        lower the score.
        """
        from sklearn.ensemble import (
            HistGradientBoostingClassifier,
        )  # slow to import, and pages only predict

        booster = HistGradientBoostingClassifier(
            max_iter=rounds,
            learning_rate=0.1,
            max_leaf_nodes=LEAVES,
            l2_regularization=3,
            max_features=0.3,
            max_bins=63,
            monotonic_cst=trends,
            early_stopping=False,
            random_state=0,
        )
        # On tables this small, threads spend longer waiting for each other than working.
        with threadpool_limits(1):
            booster.fit(inputs, labels, sample_weight=weights)
        shape = rounds, LEAVES - 1
        trees = cls(
            np.zeros(shape, np.int64),
            np.zeros(shape),
            np.zeros(shape, np.uint16),
            np.zeros((rounds, LEAVES)),
            np.asarray(booster._baseline_prediction).ravel(),
        )
        for number, (predictor,) in enumerate(booster._predictors):
            trees._copy_tree(number, predictor.nodes)
        return trees

    def _copy_tree(self, tree: int, nodes: NDArray[np.void]) -> None:
        leaves, splits = iter(range(LEAVES)), iter(range(LEAVES - 1))

        def copy(index: int) -> int:
            node = nodes[index]
            if node["is_leaf"]:
                leaf = next(leaves)
                self.values[tree, leaf] = node["value"]
                return 1 << leaf
            at = tree, next(splits)
            self.columns[at], self.thresholds[at] = node["feature_idx"], node["num_threshold"]
            self.left_leaves[at] = left = copy(node["left"])
            return left | copy(node["right"])

        copy(0)

    def logits(self, inputs: Floats) -> Floats:
        result = np.full(len(inputs), self.baseline[0])
        for start in range(0, len(inputs), ROWS_AT_ONCE):
            block = np.ascontiguousarray(inputs[start : start + ROWS_AT_ONCE].T, dtype=float)
            for columns, thresholds, left_leaves, values in zip(
                self.columns, self.thresholds, self.left_leaves, self.values, strict=True
            ):
                ruled_out = np.bitwise_or.reduce(
                    (block[columns] > thresholds[:, None]) * left_leaves[:, None]
                )
                lowest_clear_bit = np.bitwise_count(
                    ruled_out & (ruled_out + np.uint16(1) ^ _ALL_LEAVES)
                )
                result[start : start + ROWS_AT_ONCE] += values[lowest_clear_bit]
        return result

    def to_arrays(self, prefix: str) -> Arrays:
        return {f"{prefix}.{name}": array for name, array in asdict(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays, prefix: str) -> "Trees | None":
        found = {
            name.removeprefix(f"{prefix}."): arrays[name]
            for name in arrays
            if name.startswith(f"{prefix}.")
        }
        return cls(**found) if found else None
