"""Finds the few offers worth comparing with each offer, by its rarest terms."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise

import numpy as np
from scipy import sparse

from common.arrays import Arrays, Ints
from engines.encoders.core.bags import ranks_within, unit_rows
from engines.encoders.core.text import words
from matcher.core.offer import PlainOffer
from matcher.core.text.identifiers import barcode, part_number
from matcher.core.text.reading import is_code, read
from matcher.core.text.specs import CACHED_OFFERS
from matcher.core.text.terms import row_dots

POSTINGS_BUDGET = 3000
SHORTLIST = 60
# A match is usually another seller's offer, but sellers also relist their own.
FROM_OTHER_SELLERS = 20
FROM_OWN_SELLER = 3
# The nearest few are always compared; further ones only while they
# are nearly as close as the nearest.
ALWAYS_COMPARED = 6
CLOSE_TO_NEAREST = 0.55
# Copies of one title would otherwise fill the list and hide the product's other spellings.
MOST_OF_ONE_TITLE = 8
CODE_STEM, WORD_STEM = 5, 3
FELLOW_CARRIERS = 6
QUERY_BATCH = 1000
_HEAD = 3
_MATRIX = ("data", "indices", "indptr")


def _terms(offer: PlainOffer) -> list[str]:
    reading = read(offer)
    described = [word for word in words(reading.description) if is_code(word) and len(word) > 3]
    codes = [*reading.codes, *described[:2], *filter(None, [part_number(offer)])]
    # Sellers cut and extend a code at its end, for colour or region.
    stems = [f"{code[:CODE_STEM]}*" for code in codes]
    runs = reading.tokens
    joined = [a + b for a, b in pairwise(runs) if a[0].isdigit() != b[0].isdigit()]
    return [
        *runs,
        *codes,
        *stems,
        *joined,
        *([] if runs else [offer.title]),
        *(f"{run[:WORD_STEM]}*" for run in runs if len(run) >= WORD_STEM and run.isalpha()),
    ]


def pack_terms(offer: PlainOffer) -> bytes:
    """Numbers for the seller, the identifier, the terms as a whole, and then each term."""
    terms = sorted(set(_terms(offer)))
    identifier = barcode(offer) or part_number(offer)
    number = _number(identifier) if identifier else bytes(8)
    seller = offer.seller.to_bytes(8, "little")
    return b"".join([seller, number, _number("\0".join(terms)), *map(_number, terms)])


@lru_cache(maxsize=CACHED_OFFERS)
def _number(term: str) -> bytes:
    return blake2b(term.encode(), digest_size=8).digest()


def index_arrays(packed: Sequence[bytes]) -> Arrays:
    """The index of offers with these terms, as `CandidateIndex` takes it."""
    numbers = np.frombuffer(b"".join(packed), "<i8")
    lengths = np.fromiter(map(len, packed), np.int64, len(packed)) // 8
    heads = (np.cumsum(lengths) - lengths)[:, None] + np.arange(_HEAD)
    sellers, identifiers, titles = numbers[heads].T
    _, columns, counts = np.unique(
        np.delete(numbers, heads.ravel()), return_inverse=True, return_counts=True
    )
    # A term of one offer alone finds nobody, and should not make that
    # offer look far from everybody.
    weights = (np.log1p(len(packed) / counts) * np.where(counts > 1, 1, 0.5)).astype(np.float32)
    ends, shape = np.r_[0, np.cumsum(lengths - _HEAD)], (len(packed), max(len(counts), 1))
    postings = unit_rows(sparse.csr_matrix((weights[columns], columns, ends), shape)).tocsc()
    arrays = {"sellers": sellers, "identifiers": identifiers}
    arrays["titles"] = np.unique(titles, return_inverse=True)[1]
    for name, matrix in ("vectors", postings.tocsr()), ("postings", postings):
        arrays |= {f"{name}.{part}": getattr(matrix, part) for part in _MATRIX}
    return arrays


class CandidateIndex:
    def __init__(self, arrays: Arrays) -> None:
        self._sellers, self._identifiers = arrays["sellers"], arrays["identifiers"]
        self._titles, self._counts = arrays["titles"], np.diff(arrays["postings.indptr"])
        shape = len(self._sellers), len(self._counts)
        self._vectors, self._postings = (
            sparse.csr_matrix(tuple(arrays[f"{name}.{part}"] for part in _MATRIX), size)
            for name, size in (("vectors", shape), ("postings", shape[::-1]))
        )

    def search(self, rows: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Batches of (row, candidate row)."""
        yield from self.search_texts(rows)
        yield self._carriers(rows)

    def _carriers(self, rows: Ints) -> tuple[Ints, Ints]:
        """The nearest offers in the catalog with the same identifier, so that all chain up."""
        carrying = np.flatnonzero(self._identifiers)
        order = carrying[np.argsort(self._identifiers[carrying], kind="stable")]
        places = np.flatnonzero(np.isin(order, rows))[:, None]
        near = (places + np.arange(-FELLOW_CARRIERS, FELLOW_CARRIERS + 1)).clip(0, len(order) - 1)
        asked, found = np.broadcast_arrays(order[places], order[near])
        same = (self._identifiers[asked] == self._identifiers[found]) & (asked != found)
        return asked[same], found[same]

    def search_texts(self, rows: Ints) -> Iterator[tuple[Ints, Ints]]:
        for start in range(0, len(rows), QUERY_BATCH):
            asked, found = self._shortlist(rows[start : start + QUERY_BATCH])
            keep = self._nearest(asked, found)
            yield asked[keep], found[keep]

    def _shortlist(self, rows: Ints) -> tuple[Ints, Ints]:
        shared = self._shared_weights(rows)
        found = []
        for row, (start, end) in zip(rows.tolist(), pairwise(shared.indptr.tolist()), strict=True):
            others, scores = shared.indices[start:end].astype(np.int64), shared.data[start:end]
            # Among equals, neighbours in the catalog: identical titles then
            # chain up instead of sharing one hub.
            distances = np.abs(others - (row - 0.25))
            scores = distances * 1e-12 - scores
            own = self._sellers[others] == self._sellers[row]
            sides = (own & (others != row)).nonzero()[0], (~own).nonzero()[0]
            best = np.concatenate(
                [
                    side[scores[side].argpartition(size)[:size]] if len(side) > size else side
                    for side, size in zip(sides, (SHORTLIST // 4, SHORTLIST), strict=True)
                ]
            )
            found.append(others[best[distances[best].argsort()]])
        return np.repeat(rows, [*map(len, found)]), np.concatenate(found)

    def _shared_weights(self, rows: Ints) -> sparse.csr_matrix:
        """Each row's dot product with other offers, over as many of its rarest terms as fit."""
        queries = self._vectors[rows].tocoo()
        order = np.lexsort((self._counts[queries.col], queries.row))
        order = order[self._counts[queries.col[order]] > 1]
        asking, terms, weights = queries.row[order], queries.col[order], queries.data[order]
        counts, first = self._counts[terms], np.searchsorted(asking, asking)
        spent = np.cumsum(counts)
        within = spent - (spent - counts)[first] < POSTINGS_BUDGET
        used = within | (first == np.arange(len(first)))
        asking, terms, weights = asking[used], terms[used], weights[used]

        starts, ends = self._postings.indptr[terms], self._postings.indptr[terms + 1]
        for at in np.flatnonzero(ends - starts > POSTINGS_BUDGET):
            # Even the rarest term is everywhere: look at a window of it, or
            # the search would be quadratic.
            posted = self._postings.indices[starts[at] : ends[at]]
            here = starts[at] + np.searchsorted(posted, posted.dtype.type(rows[asking[at]]))
            starts[at] = max(starts[at], here - POSTINGS_BUDGET // 2)
            ends[at] = min(ends[at], here + POSTINGS_BUDGET // 2)
        edges = np.r_[0, np.cumsum(ends - starts)]
        entries = np.arange(edges[-1]) + np.repeat(starts - edges[:-1], ends - starts)
        postings = sparse.csr_matrix(
            (self._postings.data[entries].astype(float), self._postings.indices[entries], edges),
            (len(terms), len(self._sellers)),
        )
        places = asking, np.arange(len(terms))
        return sparse.csr_matrix((weights, places), (len(rows), len(terms)), float) @ postings

    def _nearest(self, asked: Ints, found: Ints) -> Ints:
        cosine = row_dots(self._vectors, asked, found)
        own = self._sellers[asked] == self._sellers[found]
        side = asked * 2 + own
        copy = ranks_within(side * len(self._titles) + self._titles[found], cosine)
        scores = np.where(copy < MOST_OF_ONE_TITLE, cosine, -1)
        rank = ranks_within(side, scores)
        nearest = np.zeros(len(self._titles), np.float32)
        np.maximum.at(nearest, asked[~own], cosine[~own])
        close = (rank < ALWAYS_COMPARED) | (scores >= CLOSE_TO_NEAREST * nearest[asked])
        return np.flatnonzero(
            (scores >= 0) & close & (rank < np.where(own, FROM_OWN_SELLER, FROM_OTHER_SELLERS))
        )
