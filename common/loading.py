import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_for_good() -> Iterator[None]:
    """For a process's first imports. Nothing of them is garbage, so none is sought there."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
