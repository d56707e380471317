"""Named NumPy arrays as a model file."""

from common.arrays import Arrays, pack_arrays, unpack_arrays
from engines.versions.models import ModelVersion
from engines.versions.selectors import read_file

__all__ = ["pack_arrays", "read_arrays"]


def read_arrays(version: ModelVersion, name: str) -> Arrays:
    return unpack_arrays(read_file(version, name))
