"""What two photos say about a pair, and which offers' photos are worth comparing."""

from collections.abc import Iterable, Iterator

import numpy as np

from matcher.core.listing import Floats, Ints

# Log odds from the photos alone. Other photographs of one thing are far less alike to the network
# than the altered copies it was trained on, so its cosine counts here, not its own verdict.
BIAS, INLIERS_WEIGHT, COSINE_WEIGHT = -7, 2, 3

NEIGHBOURS = 5
LEAST_COSINE = 0.2
SKETCH_DIMENSIONS = 192
PHOTOS_PER_CELL = 4000
CELLS_SEARCHED = 3
QUERIES_AT_ONCE = 1000


def photo_logits(cosines: Floats, inliers: Floats) -> Floats:
    return np.asarray(BIAS + INLIERS_WEIGHT * np.log1p(inliers) + COSINE_WEIGHT * cosines)


def sketch(blocks: Iterable[Floats]) -> Floats:
    """Vectors made short by a fixed random projection, which roughly keeps their cosines."""
    sketches = []
    for block in blocks:
        axes = np.random.default_rng(0).standard_normal(
            (block.shape[1], SKETCH_DIMENSIONS), np.float32
        )
        short = block.astype(np.float32) @ axes
        sketches.append(short / np.linalg.norm(short, axis=1, keepdims=True).clip(min=1e-9))
    return np.concatenate(sketches)


def nearest_photos(sketches: Floats, asked: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Batches of (row, a row with a like photo).

    A large catalog is searched only in the nearest cells.
    """
    count = -(-len(sketches) // PHOTOS_PER_CELL)
    centres = sketches[np.random.default_rng(0).choice(len(sketches), count, replace=False)]
    cells = np.concatenate(
        [(part @ centres.T).argmax(axis=1) for part in np.array_split(sketches, count)]
    )
    searched = np.argsort(-sketches[asked] @ centres.T, axis=1)[:, :CELLS_SEARCHED]
    for cell in range(count):
        members, visitors = np.flatnonzero(cells == cell), asked[(searched == cell).any(axis=1)]
        most = min(NEIGHBOURS + 1, len(members))
        for start in range(0, len(visitors) if most else 0, QUERIES_AT_ONCE):
            rows = visitors[start : start + QUERIES_AT_ONCE]
            cosines = sketches[rows] @ sketches[members].T
            best = np.argpartition(-cosines, most - 1, axis=1)[:, :most]
            row, place = np.nonzero(np.take_along_axis(cosines, best, axis=1) >= LEAST_COSINE)
            yield rows[row], members[best[row, place]]
