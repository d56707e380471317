"""The engines' dense arithmetic on Keras's device. It keeps full precision."""

from collections.abc import Callable
from typing import Any

import numpy as np
from keras import ops
from numpy.typing import NDArray

from engines.encoders.core.arithmetic import Arithmetic, Matrix
from engines.encoders.nets.memory import BatchSize

ROWS_AT_ONCE = 4096
# A smaller product is done before its factors would have reached the device.
FEWEST_MULTIPLICATIONS = 10_000_000


class DeviceArithmetic(Arithmetic):
    def __init__(self) -> None:
        self._batch = BatchSize(ROWS_AT_ONCE)

    def multiply(self, left: Matrix, right: Matrix) -> Matrix:
        if len(left) * right.size < FEWEST_MULTIPLICATIONS:
            return super().multiply(left, right)
        kind = np.result_type(left, right).name

        def product(rows: slice, other: Any) -> Any:
            return ops.matmul(ops.convert_to_tensor(left[rows], kind), other)

        return self._by_blocks(product, len(left), right.astype(kind, copy=False))

    def nearest(self, vectors: Matrix, count: int) -> NDArray[np.int32]:
        def best(rows: slice, every: Any) -> Any:
            numbers = ops.arange(len(vectors))
            likeness = ops.matmul(every[rows], ops.transpose(every))
            itself = ops.equal(ops.expand_dims(numbers[rows], 1), numbers)
            return ops.top_k(ops.where(itself, -np.inf, likeness), count)[1]

        return self._by_blocks(best, len(vectors), vectors).astype(np.int32)

    def _by_blocks(
        self, work: Callable[[slice, Any], Any], count: int, common: Matrix
    ) -> NDArray[Any]:
        def every_block(size: int) -> list[NDArray[Any]]:
            sent = ops.convert_to_tensor(common)
            blocks = (slice(start, start + size) for start in range(0, count, size))
            return [ops.convert_to_numpy(work(block, sent)) for block in blocks]

        return np.concatenate(self._batch.attempt(every_block))
