"""How a process that does heavy work handles its memory."""

import ctypes
import gc
from contextlib import suppress

# glibc's numbers for them, in malloc.h.
TRIM_THRESHOLD, TOP_PAD, MMAP_THRESHOLD = -1, -2, -3
MEGABYTE = 1 << 20


def tune_for_heavy_work() -> None:
    # Work makes millions of objects and few cycles, and searching for them takes a fifth of it.
    gc.set_threshold(100_000)
    # Otherwise each large array goes back to the kernel, which clears it again for the next.
    with suppress(OSError, AttributeError, TypeError):  # another C library
        set_option = ctypes.CDLL(None).mallopt
        set_option(MMAP_THRESHOLD, 32 * MEGABYTE)  # the most that it takes
        set_option(TRIM_THRESHOLD, 256 * MEGABYTE)
        set_option(TOP_PAD, 64 * MEGABYTE)
