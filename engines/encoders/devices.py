"""What the networks run on. Finding out loads TensorFlow only where CUDA is installed."""

import ctypes
import ctypes.util
import logging
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec

from django.conf import settings

from engines.encoders.core.arithmetic import NUMPY, Arithmetic

logger = logging.getLogger(__name__)

PROBE_SECONDS = 120
TRAINING_PHOTOS = 160


@dataclass(frozen=True)
class Device:
    """A GPU gets compiled steps, mixed precision and photos decoded at reduced size."""

    name: str
    is_gpu: bool
    photo_batch: int
    pair_batch: int
    photos_per_chunk: int
    token_batch: int = 512  # of a sentence encoder
    effort: int = 1  # the budgets of training are multiplied by it

    @property
    def training_photos(self) -> int:
        return int(settings.PHOTO_TRAINING_BUDGET or self.effort * TRAINING_PHOTOS)


# The layers of a larger batch of photos outgrow what the allocator reuses, and the kernel then
# clears fresh pages for each.
CPU = Device("CPU", is_gpu=False, photo_batch=4, pair_batch=1024, photos_per_chunk=512)

_chosen: ContextVar[Device | None] = ContextVar("device", default=None)


def gpu(name: str) -> Device:
    return Device(
        name,
        is_gpu=True,
        photo_batch=256,
        pair_batch=8192,
        photos_per_chunk=4096,
        token_batch=16_384,
        effort=16,
    )


def current_device() -> Device:
    return _chosen.get() or _found_device()


@contextmanager
def running_as(device: Device) -> Iterator[None]:
    """Networks opened inside are run the way that this device would run them."""
    token = _chosen.set(device)
    try:
        yield
    finally:
        _chosen.reset(token)


def arithmetic() -> Arithmetic:
    if not current_device().is_gpu:
        return NUMPY
    from engines.encoders.nets.arithmetic import DeviceArithmetic

    return DeviceArithmetic()


def claim_device(*, wanted: bool) -> str:
    """For a worker, which must not load TensorFlow itself: the name of what its processes get."""
    if not wanted:
        os.environ["CUDA_VISIBLE_DEVICES"] = "-1"
    if not _has_driver():
        return CPU.name
    name = _ask_another_process() if _has_libraries() else CPU.name
    if name == CPU.name:
        logger.warning(
            "This machine has an NVIDIA driver, but TensorFlow finds no GPU to use. "
            "Is Sortiment installed with its gpu extra?"
        )
    return name


@cache
def _found_device() -> Device:
    if not (_has_driver() and _has_libraries()):
        return CPU
    from engines.encoders.nets.cuda import prepare_gpu

    name = prepare_gpu()
    return gpu(name) if name else CPU


def _has_driver() -> bool:
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def _has_libraries() -> bool:
    """From the gpu extra, or from the system."""
    from_extra = find_spec("nvidia") and find_spec("nvidia.cudnn")
    return bool(from_extra or ctypes.util.find_library("cudnn"))


def _ask_another_process() -> str:
    """Its name is unknown, and so empty, if that process fails."""
    try:
        answer = subprocess.run(
            [sys.executable, "-P", "-m", "engines.encoders.devices"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PROBE_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError as error:
        logger.warning("The device could not be examined: %s", error)
        return ""
    return answer.stdout.strip().rpartition("\n")[2]


if __name__ == "__main__":
    print(current_device().name)
