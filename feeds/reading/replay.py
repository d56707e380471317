import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from feeds.tables import Row

_REPLAYED_AT_ONCE = 20


class Replay:
    """An import reads its rows twice. Formats that are slow to parse are parsed once."""

    def __init__(self, read: Callable[[], Iterator[Row]], stack: ExitStack) -> None:
        self._read = read
        self._stack = stack
        self._kept: IO[bytes] | None = None

    def rows(self) -> Iterator[Row]:
        return self._replay(self._kept) if self._kept else self._record()

    def _record(self) -> Iterator[Row]:
        file = self._stack.enter_context(TemporaryFile())  # noqa: SIM115
        rows = self._read()
        while batch := list(islice(rows, _REPLAYED_AT_ONCE)):
            # Before the reader can change them.
            pickle.dump(batch, file)
            yield from batch
        pickle.dump([], file)
        self._kept = file

    def _replay(self, file: IO[bytes]) -> Iterator[Row]:
        file.seek(0)
        # The file has no name, and holds only what was written above.
        while batch := pickle.load(file):
            yield from batch
