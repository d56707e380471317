"""How planned groups differ from the products, as merges and splits."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from typing import Any, NamedTuple
from zlib import crc32

EXAMPLES = 8
LARGEST_EXAMPLES = 2
PARTS_SHOWN = 4


class Reshuffle(NamedTuple):
    """The parts, each as its offers, that become one product, or that one product falls into."""

    merges: bool
    parts: list[list[int]]

    @property
    def offer_ids(self) -> list[int]:
        return [offer for part in self.parts for offer in part]

    def as_example(self) -> dict[str, Any]:
        """Each of its largest parts as one offer and the number of them."""
        shown = nlargest(PARTS_SHOWN, self.parts, key=len)
        return {
            "merges": self.merges,
            "parts": len(self.parts),
            "shown": [[min(part), len(part)] for part in shown],
        }


def reshuffles(
    groups: Sequence[Sequence[int]], product_of: Mapping[int, int]
) -> Iterator[Reshuffle]:
    pieces = defaultdict(list)
    for group in groups:
        parts = defaultdict(list)
        for offer in group:
            parts[product_of[offer]].append(offer)
        if len(parts) > 1:
            yield Reshuffle(True, list(parts.values()))
        for product, part in parts.items():
            pieces[product].append(part)
    yield from (Reshuffle(False, each) for each in pieces.values() if len(each) > 1)


def choose_examples(found: Iterable[Reshuffle]) -> list[Reshuffle]:
    """The largest, which show the worst, and then a sample, which shows the usual."""
    by_size = sorted(found, key=lambda each: -len(each.parts))
    sample = nlargest(
        EXAMPLES - LARGEST_EXAMPLES,
        by_size[LARGEST_EXAMPLES:],
        key=lambda each: crc32(b"%d" % each.parts[0][0]),
    )
    return by_size[:LARGEST_EXAMPLES] + sample
