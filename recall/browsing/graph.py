"""A tag's neighbourhood, laid out for drawing.

Neighbours stand on the two sides of an ellipse, each on a line of its own with its label pointing
outwards. So no label meets another, or an edge, whatever its script or length.
"""

from dataclasses import dataclass
from itertools import accumulate
from math import ceil, sqrt
from typing import NamedTuple
from unicodedata import east_asian_width

import numpy as np

from common.arrays import Floats
from recall.serving.tags import Neighbour, Tag

MOST_NODES = 20
MOST_CHORDS = 30
# In the drawing's units, around its centre. Letters are as large as the style sheet says.
HALF_WIDTH, RADIUS, LINE, LETTER, LABEL_GAP = 430, 205, 38, 14, 15
LABEL_ROOM, CENTRE_ROOM = HALF_WIDTH - RADIUS - LABEL_GAP, 190
# How far a chord is drawn towards the centre.
BEND = 0.45


class Node(NamedTuple):
    tag: Tag
    label: str
    x: int
    y: int
    radius: int
    weight: float

    @property
    def thickness(self) -> str:
        return _thickness(self.weight)

    @property
    def label_x(self) -> int:
        return self.x + (LABEL_GAP if self.x > 0 else -LABEL_GAP)


class Chord(NamedTuple):
    """An edge between two neighbours."""

    path: str
    thickness: str


@dataclass(frozen=True)
class Graph:
    label: str
    nodes: list[Node]
    chords: list[Chord]

    @property
    def view_box(self) -> str:
        half_height = max(abs(node.y) for node in self.nodes) + LINE
        return f"{-HALF_WIDTH} {-half_height} {2 * HALF_WIDTH} {2 * half_height}"

    @property
    def half_pill(self) -> int:
        return ceil(text_width(self.label) / 2) + LETTER

    @property
    def pill(self) -> int:
        return 2 * self.half_pill


def draw(tag: Tag, neighbours: list[Neighbour]) -> Graph | None:
    """Of the strongest neighbours."""
    if not (shown := neighbours[:MOST_NODES]):
        return None
    positions = [each.tag.position for each in shown]
    among = tag.ranker.network.weights[positions][:, positions].toarray()
    order = _friends_together(among)
    shown, among = [shown[place] for place in order], among[np.ix_(order, order)]
    most = max(each.tag.product_count for each in shown)
    nodes = [
        Node(
            each.tag,
            clipped(each.tag.name, LABEL_ROOM),
            *point,
            round(4 + 6 * sqrt(each.tag.product_count / max(most, 1))),
            each.weight,
        )
        for each, point in zip(shown, _ring(len(shown)), strict=True)
    ]
    pairs = sorted(np.argwhere(np.triu(among, 1)).tolist(), key=lambda pair: -among[*pair])
    chords = [_chord(nodes[a], nodes[b], among[a, b]) for a, b in pairs[:MOST_CHORDS]]
    return Graph(clipped(tag.name, CENTRE_ROOM), nodes, chords)


def text_width(text: str) -> float:
    """An estimate that errs on the wide side."""
    return sum(map(_letter_width, text))


def clipped(text: str, room: float) -> str:
    if text_width(text) <= room:
        return text
    fitting = sum(width <= room - LETTER for width in accumulate(map(_letter_width, text)))
    return text[:fitting].rstrip() + "…"


def _letter_width(letter: str) -> float:
    if east_asian_width(letter) in "WF" or letter in "mwMW@%…":
        return LETTER
    return LETTER * (0.76 if letter.isupper() else 0.36 if letter in " .,'fijlrt" else 0.63)


def _friends_together(among: Floats) -> list[int]:
    """From the strongest neighbour, each time on to the one most tied to the last two."""
    order, left = [0], list(range(1, len(among)))
    while left:
        ties = among[order[-1]] + among[order[-2:][0]] / 2
        order.append(left.pop(int(ties[left].argmax())))
    return order


def _ring(count: int) -> list[tuple[int, int]]:
    """Clockwise from the top."""
    points = []
    for side, size in ((1, ceil(count / 2)), (-1, count // 2)):
        line = LINE * (1.5 if count <= MOST_NODES / 2 else 1)
        for place in range(size):
            offset = place - (size - 1) / 2
            across = sqrt(1 - (offset / max(size / 2, 2)) ** 2)
            points.append((round(side * RADIUS * across), round(side * offset * line)))
    return points


def _chord(one: Node, other: Node, weight: float) -> Chord:
    x, y = (round((a + b) / 2 * (1 - BEND)) for a, b in ((one.x, other.x), (one.y, other.y)))
    return Chord(f"M{one.x} {one.y}Q{x} {y} {other.x} {other.y}", _thickness(weight))


def _thickness(weight: float) -> str:
    return f"{0.6 + 6 * weight**2:.1f}"
