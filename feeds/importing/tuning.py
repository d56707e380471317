import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from django.db import Error, connection

# Mapped pages would make the process as large as the catalog. A cache of 64 MB holds the indexes
# that every new offer touches.
_SQLITE = {"mmap_size": 0, "cache_size": -64 * 1024}


@contextmanager
def tuned_for_many_rows() -> Iterator[None]:
    with ExitStack() as restore:
        # Rows hold no cycles, and searching each batch for some takes an eighth of the time.
        restore.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(100_000)
        if connection.vendor == "sqlite":
            for name, value in _SQLITE.items():
                with connection.cursor() as cursor:
                    # A database in memory has no mmap_size.
                    if before := cursor.execute(f"PRAGMA {name}").fetchone():
                        restore.callback(_set_pragma, name, before[0])
                _set_pragma(name, value)
        yield


def _set_pragma(name: str, value: int) -> None:
    # A broken transaction refuses it, and its own error is the one to report.
    with suppress(Error), connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {name} = {value}")
