"""What two photos say about a pair, and which offers' photos are worth comparing."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from common.arrays import Floats, Ints

# Log odds from the photos alone. Other photographs of one thing are far less alike to the network
# than the altered copies it was trained on, so its cosine counts here, not its own verdict.
BIAS, INLIERS_WEIGHT, COSINE_WEIGHT = -7, 2, 3

# Each photo's nearest few are candidates, unless even they are unlike it.
NEIGHBOURS = 5
LEAST_COSINE = 0.2
# Shorter vectors, searched in the nearest k-means cells only, keep a large search affordable.
SKETCH_DIMENSIONS = 192
PHOTOS_PER_CELL = 1000
CELLS_SEARCHED = 12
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

    Many photos of a large catalog are looked for only in the nearest cells.
    """
    import faiss  # only a run needs it, and pages import this module

    sketches = np.ascontiguousarray(sketches, np.float32)
    cells = len(sketches) // PHOTOS_PER_CELL
    # Filling the cells costs as much as one exact search for each of them.
    if cells <= CELLS_SEARCHED or len(asked) <= cells:
        search = partial(faiss.knn, xb=sketches, metric=faiss.METRIC_INNER_PRODUCT)
    else:
        centres = faiss.IndexFlatIP(sketches.shape[1])
        index = faiss.IndexIVFFlat(centres, centres.d, cells, faiss.METRIC_INNER_PRODUCT)
        index.cp.seed, index.nprobe = 0, CELLS_SEARCHED
        index.train(sketches)
        index.add(sketches)
        search = partial(index.search)
    for start in range(0, len(asked), QUERIES_AT_ONCE):
        rows = asked[start : start + QUERIES_AT_ONCE]
        cosines, found = search(sketches[rows], k=NEIGHBOURS + 1)  # one is the photo itself
        row, place = np.nonzero((found >= 0) & (cosines >= LEAST_COSINE))
        yield rows[row], found[row, place]
