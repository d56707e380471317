"""All of a catalog's pairs while a run works on them: in temporary files, and read in pieces."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from common.arrays import Ints
from matcher.core.graph import distinct, no_pairs, pair_keys, split_keys
from matcher.store.pair_table import ROW, PairTable

# A block has the pairs whose left offer is among so many ids, or more if files would be too many.
IDS_PER_BLOCK, MOST_BLOCKS = 25_000, 200
_PAIR = np.dtype([("key", np.int64), ("row", ROW)], align=True)
_MIRRORED = np.dtype([("key", np.int64)])


class _Block:
    """Records in the order of their keys. Of those with one key, the first added is kept."""

    def __init__(self, file: IO[bytes], dtype: np.dtype[Any]) -> None:
        self._file, self._dtype, self._is_sorted = file, dtype, True
        self._count = 0

    def add(self, records: NDArray[Any]) -> None:
        self._file.seek(self._count * self._dtype.itemsize)
        self._file.write(records.data)
        self._file.flush()
        self._count, self._is_sorted = self._count + len(records), False

    def open(self) -> NDArray[Any]:
        """Mapped anew each time, so that what was read does not stay in the process."""
        if not self._count:
            return np.empty(0, self._dtype)
        records = np.asarray(np.memmap(self._file, self._dtype, "r+", shape=self._count))
        if not self._is_sorted:
            first = np.unique(records["key"], return_index=True)[1]
            records[: len(first)] = records.take(first)
            self._count, self._is_sorted = len(first), True
        return records[: self._count]

    def keys_from(self, offer_ids: Ints) -> Ints:
        keys = self.open()["key"]
        starts, ends = (np.searchsorted(keys, (offer_ids + step) << 32) for step in (0, 1))
        sizes = ends - starts
        return keys[np.arange(sizes.sum()) + np.repeat(ends - np.cumsum(sizes), sizes)]


class ScratchPairs:
    """As a `PairTable` of offers up to `last_offer`. Each pair's key is also kept mirrored, with
    the right offer first, so that finding an offer's pairs costs no more than reading them.
    """

    def __init__(self, last_offer: int, files: ExitStack) -> None:
        self.last_offer = last_offer
        self._width = max(IDS_PER_BLOCK, 1 + last_offer // MOST_BLOCKS)
        self.spans = [range(at, at + self._width) for at in range(0, last_offer + 1, self._width)]
        self._pairs, self._mirrored = (
            [_Block(files.enter_context(TemporaryFile()), dtype) for _ in self.spans]  # noqa: SIM115
            for dtype in (_PAIR, _MIRRORED)
        )

    @classmethod
    @contextmanager
    def create(cls, last_offer: int) -> Iterator["ScratchPairs"]:
        with ExitStack() as files:
            yield cls(last_offer, files)

    def __len__(self) -> int:
        return sum(len(block.open()) for block in self._pairs)

    def merge(self, table: PairTable) -> None:
        """Offers that arrived after the run began are left to the next."""
        table = table.select(split_keys(table.keys)[1] <= self.last_offer)
        records = np.empty(len(table), _PAIR)
        records["key"], records["row"] = table.keys, table.rows
        left, right = split_keys(table.keys)
        mirrored = np.sort(right << 32 | left).view(_MIRRORED)
        for blocks, new in (self._pairs, records), (self._mirrored, mirrored):
            for number, part in self._by_block(new["key"] >> 32):
                blocks[number].add(new[part])

    def add(self, keys: Ints) -> None:
        self.merge(PairTable.blank(keys))

    def update(self, table: PairTable) -> None:
        """Of pairs that are here."""
        for number, part in self._by_block(table.keys >> 32):
            records = self._pairs[number].open()
            records["row"][np.searchsorted(records["key"], table.keys[part])] = table.rows[part]

    def within(self, span: range) -> PairTable:
        """The pairs whose left offer is in one of `spans`."""
        records = self._pairs[span.start // self._width].open()
        return PairTable(records["key"].copy(), records["row"].copy())

    def links(self, span: range) -> tuple[Ints, Ints]:
        """Each offer of one of `spans`, beside each that it is compared with."""
        number = span.start // self._width
        both = [blocks[number].open()["key"] for blocks in (self._pairs, self._mirrored)]
        return split_keys(np.concatenate(both))

    def starting_at(self, offer_ids: Ints) -> PairTable:
        """The pairs whose left offer is one of these."""
        return self._take(self._keys(self._pairs, offer_ids))

    def touching(self, offer_ids: Ints) -> PairTable:
        mirrored = pair_keys(*split_keys(self._keys(self._mirrored, offer_ids)))
        return self._take(distinct(np.r_[self._keys(self._pairs, offer_ids), mirrored]))

    def _keys(self, blocks: list[_Block], offer_ids: Ints) -> Ints:
        found = (blocks[at].keys_from(offer_ids[part]) for at, part in self._by_block(offer_ids))
        return np.concatenate([no_pairs(), *found])

    def _take(self, keys: Ints) -> PairTable:
        rows = np.empty(len(keys), ROW)
        for number, part in self._by_block(keys >> 32):
            records = self._pairs[number].open()
            rows[part] = records.take(np.searchsorted(records["key"], keys[part]))["row"]
        return PairTable(keys, rows)

    def _by_block(self, offer_ids: Ints) -> Iterator[tuple[int, slice]]:
        """For ids in order."""
        edges = np.searchsorted(offer_ids, self._width * np.arange(len(self.spans) + 1)).tolist()
        for number in np.flatnonzero(np.diff(edges)).tolist():
            yield number, slice(edges[number], edges[number + 1])
