"""Named NumPy arrays as a model file. Nothing in it is ever unpickled."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modelstore.models import ModelVersion
from modelstore.selectors import read_file


def pack_arrays(arrays: Mapping[str, NDArray[Any]]) -> bytes:
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def read_arrays(version: ModelVersion, name: str) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(read_file(version, name)), allow_pickle=False) as arrays:
        return dict(arrays)
