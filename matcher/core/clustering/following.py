"""When a product falls into parts, which part its other offers go with."""

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping


def follow(
    followers: Mapping[int, Hashable],
    anchors: Mapping[int, int],
    links: Iterable[tuple[int, int, float]],
) -> dict[int, int]:
    """The part of each follower that a chain of links ties to an anchor, strongest links first.

    `anchors` gives some offers' parts. Followers with the same value go together.
    """
    frontier: list[tuple[float, int, int]] = []
    onward = defaultdict(list)
    for left, right, strength in links:
        for one, other in ((left, right), (right, left)):
            if other in followers and one in anchors:
                heapq.heappush(frontier, (-strength, other, anchors[one]))
            elif other in followers and one in followers:
                onward[followers[one]].append((strength, other))
    parts: dict[Hashable, int] = {}
    while frontier:
        _, offer, part = heapq.heappop(frontier)
        if followers[offer] not in parts:
            parts[followers[offer]] = part
            for strength, other in onward[followers[offer]]:
                heapq.heappush(frontier, (-strength, other, part))
    return {offer: parts[block] for offer, block in followers.items() if block in parts}
