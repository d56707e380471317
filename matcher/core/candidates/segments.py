"""A part of the candidate index: some offers' terms, by offer and by term."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy import sparse

from common.arrays import Arrays, Floats, Ints
from engines.encoders.core.bags import ragged_rows

Allocate = Callable[[int, DTypeLike], NDArray[Any]]
_HEAD = 3


class Terms(NamedTuple):
    """Of some offers, in the order of their ids."""

    offers: Ints
    sellers: Ints
    identifiers: Ints
    titles: Ints
    lengths: Ints
    terms: Ints

    @classmethod
    def unpack(cls, offer_ids: Ints, packed: Sequence[bytes]) -> "Terms":
        numbers = np.frombuffer(b"".join(packed), "<i8")
        lengths = np.fromiter(map(len, packed), np.int64, len(packed)) // 8
        heads = (np.cumsum(lengths) - lengths)[:, None] + np.arange(_HEAD)
        sellers, identifiers, titles = numbers[heads].T
        terms = np.delete(numbers, heads.ravel())
        return cls(offer_ids, sellers, identifiers, titles, lengths - _HEAD, terms)


@dataclass(frozen=True)
class Segment:
    """Offers are rows and terms are columns. The arrays may lie in a file, so nothing that reads
    them goes through a whole one.
    """

    offers: Ints
    sellers: Ints
    identifiers: Ints
    titles: Ints
    norms: Floats  # of each row's weights, were there no other segment
    ends: Ints  # of each row's `columns`
    columns: Ints
    terms: Ints
    starts: Ints  # of each column's `postings`
    postings: Ints
    carriers: Ints  # the rows that have an identifier, in the order of those, which are `carried`
    carried: Ints

    def rows(self, rows: Ints) -> sparse.csr_matrix:
        """Ones for their terms."""
        owners, entries = ragged_rows(self.ends, rows)
        ends = np.r_[0, np.cumsum(self.ends[rows + 1] - self.ends[rows])]
        ones = np.ones(len(owners), np.float32)
        return sparse.csr_matrix((ones, self.columns[entries], ends), (len(rows), len(self.terms)))


def term_weights(counts: Ints, offers: int) -> Floats:
    # A term of one offer alone finds nobody, and should not make that
    # offer look far from everybody.
    return (np.log1p(offers / counts) * np.where(counts > 1, 1, 0.5)).astype(np.float32)


def build_segment(read: Callable[[], Iterable[Terms]], allocate: Allocate = np.empty) -> Arrays:
    """The fields of a `Segment`. The batches are read twice, and one is held at a time."""
    count, terms, counts = _count_terms(read())
    entries, weights = int(counts.sum()), term_weights(counts, count)

    def kept(values: NDArray[Any]) -> NDArray[Any]:
        (copy := allocate(len(values), values.dtype))[:] = values
        return copy

    arrays = {name: allocate(count, np.int64) for name in Terms._fields[:4]}
    arrays |= {name: allocate(entries, np.int32) for name in ("columns", "postings")}
    arrays |= {"norms": allocate(count, np.float32), "ends": allocate(count + 1, np.int64)}
    arrays |= {"terms": kept(terms), "starts": kept(np.r_[0, np.cumsum(counts)])}
    free, ends, first = np.array(arrays["starts"][:-1]), arrays["ends"], 0
    ends[0] = 0
    for batch in read():
        span = slice(first, first + len(batch.offers))
        for name in Terms._fields[:4]:
            arrays[name][span] = getattr(batch, name)
        own, own_columns = np.unique(batch.terms, return_inverse=True)
        at, edges = np.searchsorted(terms, own), np.r_[0, np.cumsum(batch.lengths)]
        given = weights[at][own_columns] ** 2, own_columns, edges
        by_term = sparse.csr_matrix(given, (len(batch.offers), len(own))).tocsc()
        by_offer, sizes = by_term.tocsr(), np.diff(by_term.indptr)
        arrays["norms"][span] = np.sqrt(by_offer @ np.ones(len(own)))
        ends[span.start + 1 : span.stop + 1] = ends[first] + edges[1:]
        arrays["columns"][ends[first] : ends[span.stop]] = at[by_offer.indices]
        places = np.arange(by_term.nnz) + np.repeat(free[at] - by_term.indptr[:-1], sizes)
        arrays["postings"][places] = first + by_term.indices
        free[at] += sizes
        first = span.stop
    carriers = np.flatnonzero(arrays["identifiers"])
    carriers = carriers[np.argsort(arrays["identifiers"][carriers], kind="stable")]
    return arrays | {"carriers": kept(carriers), "carried": kept(arrays["identifiers"][carriers])}


def _count_terms(batches: Iterable[Terms]) -> tuple[int, Ints, Ints]:
    offers, terms, counts = 0, np.empty(0, np.int64), np.empty(0, np.int64)
    for batch in batches:
        offers += len(batch.offers)
        own, uses = np.unique(batch.terms, return_counts=True)
        at = np.searchsorted(terms, own)
        known = np.append(terms, own[:1] - 1)[at] == own
        counts[at[known]] += uses[known]
        terms = np.insert(terms, at[~known], own[~known])
        counts = np.insert(counts, at[~known], uses[~known])
    return offers, terms, counts
