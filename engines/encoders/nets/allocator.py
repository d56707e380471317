"""Has the C library reuse the memory of a network's layers."""

import ctypes
from contextlib import suppress

# glibc's numbers for them, in malloc.h.
TRIM_THRESHOLD, TOP_PAD, MMAP_THRESHOLD = -1, -2, -3
MEGABYTE = 1 << 20


def keep_freed_memory() -> None:
    """Otherwise it goes back after each layer, and the kernel clears it again for the next."""
    with suppress(OSError, AttributeError, TypeError):  # another C library
        set_option = ctypes.CDLL(None).mallopt
        set_option(MMAP_THRESHOLD, 32 * MEGABYTE)  # the most that it takes
        set_option(TRIM_THRESHOLD, 256 * MEGABYTE)
        set_option(TOP_PAD, 64 * MEGABYTE)
