"""The head of the kind siamese, evaluated on stored vectors without the network."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class KindHead:
    """Two dense layers on the left vector, the right vector and their cosine, concatenated."""

    hidden_kernel: Floats
    hidden_bias: Floats
    output_kernel: Floats
    output_bias: Floats

    def __call__(self, offers: Floats, references: Floats) -> Floats:
        """The probability that each offer shows the same kind of thing as each reference."""
        for_left, for_right = np.split(self.hidden_kernel[:-1], 2)
        hidden = (
            (offers @ for_left)[:, None]
            + (references @ for_right + self.hidden_bias)
            + (offers @ references.T)[..., None] * self.hidden_kernel[-1]
        )
        return expit(np.maximum(hidden, 0) @ self.output_kernel[:, 0] + self.output_bias)
