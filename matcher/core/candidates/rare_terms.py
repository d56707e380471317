"""Finds the few offers worth comparing with each offer, by its rarest terms."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from catalog.attributes.specs import CACHED_OFFERS
from catalog.words import words
from common.arrays import Arrays, Flags, Floats, Ints, positions
from engines.encoders.core.bags import ranks_within
from matcher.core.candidates.segments import Segment, Terms, build_segment, term_weights
from matcher.core.offer import PlainOffer
from matcher.core.text.identifiers import barcode, part_number
from matcher.core.text.reading import is_code, read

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


def index_arrays(packed: Sequence[bytes], offer_ids: Ints | None = None) -> Arrays:
    """The index of offers with these terms, as `CandidateIndex` takes it. Without ids, they are
    numbered from 0.
    """
    terms = Terms.unpack(np.arange(len(packed)) if offer_ids is None else offer_ids, packed)
    return build_segment(lambda: [terms])


class _Queries(NamedTuple):
    offers: Ints
    sellers: Ints
    # For each term that another offer has too, in the order of the offers and the rarest first:
    asking: Ints
    terms: Ints
    weights: Floats  # what it adds to a cosine, times the other offer's norm
    used: Flags  # it is rare enough to search by


class CandidateIndex:
    """A large segment that is kept, and a small one of the offers that are new or reworded since.

    Terms are weighed by their counts in both.
    """

    def __init__(self, kept: Arrays, recent: Arrays | None = None) -> None:
        self._segments = [Segment(**arrays) for arrays in (kept, recent) if arrays]
        first = self._segments[0]
        at = positions(first.offers, recent["offers"]) if recent else np.empty(0, np.int64)
        self._outdated = at[at >= 0]
        outdated_terms = first.terms[first.rows(self._outdated).indices]
        self._lost_terms, self._lost = np.unique(outdated_terms, return_counts=True)
        self._size = sum(len(each.offers) for each in self._segments) - len(self._outdated)
        if recent:
            last = self._segments[1]
            norms = self._norms(last, last.rows(np.arange(len(last.offers))))
            self._segments[1] = replace(last, norms=norms)

    def search(self, offer_ids: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Batches of (offer, candidate)."""
        yield from self.search_texts(offer_ids)
        for own, rows in self._rows_of(offer_ids):
            carrying = rows[own.identifiers[rows] != 0]
            for segment in self._segments:
                yield self._carriers(own.offers[carrying], own.identifiers[carrying], segment)

    def search_texts(self, offer_ids: Ints) -> Iterator[tuple[Ints, Ints]]:
        for own, rows in self._rows_of(offer_ids):
            for start in range(0, len(rows), QUERY_BATCH):
                queries = self._queries(own, rows[start : start + QUERY_BATCH])
                found = zip(*(self._compare(queries, each) for each in self._segments), strict=True)
                yield _nearest(queries.offers, *map(np.concatenate, found))

    def search_outside(self, packed: Sequence[bytes]) -> tuple[Ints, Ints, Floats]:
        """For the terms of offers that are not indexed: places among them, offers, and cosines."""
        own = Segment(**index_arrays(packed))
        queries = self._queries(own, np.arange(len(packed)), unindexed=1)
        # As if they were the newest.
        queries = queries._replace(offers=np.full(len(packed), np.iinfo(np.int32).max))
        found = zip(*(self._compare(queries, each)[:3] for each in self._segments), strict=True)
        asked, offers, cosines = map(np.concatenate, found)
        return asked, offers, cosines

    def _rows_of(self, offer_ids: Ints) -> Iterator[tuple[Segment, Ints]]:
        for segment in self._segments:
            rows = positions(segment.offers, offer_ids)
            yield segment, rows[(rows >= 0) & self._are_current(segment, rows)]

    def _are_current(self, segment: Segment, rows: Ints) -> Flags:
        if segment is not self._segments[0]:
            return np.ones(len(rows), bool)
        return positions(self._outdated, rows) < 0

    def _counts(self, terms: Ints) -> Ints:
        terms, term_of = np.unique(terms, return_inverse=True)
        counts = -np.r_[self._lost, 0][positions(self._lost_terms, terms)]
        for segment in self._segments:
            starts, ends = _postings_of(segment, terms)
            counts += ends - starts
        return np.asarray(counts[term_of])

    def _norms(self, segment: Segment, rows: sparse.csr_matrix, unindexed: int = 0) -> Floats:
        weights = term_weights(self._counts(segment.terms[rows.indices]) + unindexed, self._size)
        squares = sparse.csr_matrix((weights**2, rows.indices, rows.indptr), rows.shape)
        return np.sqrt(_sums(squares))

    def _queries(self, own: Segment, rows: Ints, unindexed: int = 0) -> _Queries:
        """`unindexed` is 1 for offers that their terms' counts lack."""
        vectors = own.rows(rows)
        asking, terms = vectors.tocoo().row, own.terms[vectors.indices]
        counts = self._counts(terms) + unindexed
        norms = self._norms(own, vectors, unindexed)
        weights = term_weights(counts, self._size) ** 2 / norms[asking]
        order = np.lexsort((counts, asking))
        order = order[counts[order] > 1]
        asking, counts = asking[order], counts[order]
        spent, first = np.cumsum(counts), np.searchsorted(asking, asking)
        used = (spent - (spent - counts)[first] < POSTINGS_BUDGET) | (
            first == np.arange(len(first))
        )
        offers, sellers = own.offers[rows], own.sellers[rows]
        return _Queries(offers, sellers, asking, terms[order], weights[order], used)

    def _compare(
        self, queries: _Queries, segment: Segment
    ) -> tuple[Ints, Ints, Floats, Flags, Ints]:
        """The segment's best offers for each query, as `_nearest` takes them."""
        asked, rows = _shortlist(queries, segment)
        fit = self._are_current(segment, rows) & (segment.offers[rows] != queries.offers[asked])
        asked, rows = asked[fit], rows[fit]
        columns, found = positions(segment.terms, queries.terms), segment.rows(rows)
        places = queries.asking[columns >= 0], columns[columns >= 0]
        shape = len(queries.offers), len(segment.terms)
        weights = sparse.csr_matrix((queries.weights[columns >= 0], places), shape)
        is_exact = segment is self._segments[-1]
        norms = segment.norms[rows] if is_exact else self._norms(segment, found)
        cosines = (_sums(weights[asked].multiply(found)) / norms).astype(np.float32)
        own = segment.sellers[rows] == queries.sellers[asked]
        return asked, segment.offers[rows], cosines, own, segment.titles[rows]

    def _carriers(self, offer_ids: Ints, identifiers: Ints, segment: Segment) -> tuple[Ints, Ints]:
        """The nearest offers in the catalog with the same identifier, so that all chain up."""
        starts = np.searchsorted(segment.carried, identifiers, "left")
        ends = np.searchsorted(segment.carried, identifiers, "right")
        here = np.searchsorted(segment.offers, offer_ids)
        edges, entries = _windows(segment.carriers, starts, ends, here, FELLOW_CARRIERS)
        asked, rows = np.repeat(offer_ids, np.diff(edges)), segment.carriers[entries]
        fit = self._are_current(segment, rows) & (segment.offers[rows] != asked)
        return asked[fit], segment.offers[rows[fit]]


def _sums(matrix: sparse.csr_matrix) -> Floats:
    """As `row_sums`, at no cost for each column."""
    return np.asarray(np.bincount(matrix.tocoo().row, matrix.data, matrix.shape[0]), float)


def _postings_of(segment: Segment, terms: Ints) -> tuple[Ints, Ints]:
    """Where they start and end."""
    columns = positions(segment.terms, terms)
    starts = segment.starts[columns]
    return starts, np.where(columns < 0, starts, segment.starts[columns + 1])


def _windows(rows: Ints, starts: Ints, ends: Ints, here: Ints, reach: int) -> tuple[Ints, Ints]:
    """The edges and entries of these sorted stretches of `rows`, each cut to `reach` entries on
    either side of its `here`. Or a term that is everywhere would make the search quadratic.
    """
    starts, ends = starts.copy(), ends.copy()
    for at in np.flatnonzero(ends - starts > 2 * reach):
        stretch = rows[starts[at] : ends[at]]
        middle = starts[at] + np.searchsorted(stretch, stretch.dtype.type(here[at]))
        starts[at], ends[at] = max(starts[at], middle - reach), min(ends[at], middle + reach + 1)
    edges = np.r_[0, np.cumsum(ends - starts)]
    return edges, np.arange(edges[-1]) + np.repeat(starts - edges[:-1], ends - starts)


def _shortlist(queries: _Queries, segment: Segment) -> tuple[Ints, Ints]:
    """(query, row), by the dot product over as many of the query's rarest terms as fit."""
    used = queries.used
    asking, terms, weights = queries.asking[used], queries.terms[used], queries.weights[used]
    here = np.searchsorted(segment.offers, queries.offers)
    edges, entries = _windows(
        segment.postings, *_postings_of(segment, terms), here[asking], POSTINGS_BUDGET // 2
    )
    posted = np.ones(len(entries)), segment.postings[entries], edges
    postings = sparse.csr_matrix(posted, (len(terms), len(segment.offers)))
    places = asking, np.arange(len(terms))
    shared = sparse.csr_matrix((weights, places), (len(here), len(terms)), float) @ postings

    found = []
    stretches = pairwise(shared.indptr.tolist())
    for row, seller, (start, end) in zip(here.tolist(), queries.sellers, stretches, strict=True):
        others = shared.indices[start:end].astype(np.int64)
        # Among equals, neighbours in the catalog: identical titles then
        # chain up instead of sharing one hub.
        scores = np.abs(others - (row - 0.25)) * 1e-12
        scores -= shared.data[start:end] / segment.norms[others]
        own = segment.sellers[others] == seller
        # One of its seller's is the offer itself.
        for side, size in (own.nonzero()[0], SHORTLIST // 4 + 1), ((~own).nonzero()[0], SHORTLIST):
            best = side[scores[side].argpartition(size)[:size]] if len(side) > size else side
            found.append(others[best])
    return np.repeat(np.arange(len(found)) // 2, [*map(len, found)]), np.concatenate(found)


def _nearest(
    offer_ids: Ints, asked: Ints, found: Ints, cosines: Floats, own: Flags, titles: Ints
) -> tuple[Ints, Ints]:
    """`asked` are places in `offer_ids`. The rest is about the offers `found` for them."""
    order = np.argsort(asked << 36 | np.abs(4 * (found - offer_ids[asked]) + 1))
    asked, found, titles = asked[order], found[order], titles[order]
    cosines, own = cosines[order], own[order]
    side = asked * 2 + own
    scores = np.where(ranks_within(titles ^ side, cosines) < MOST_OF_ONE_TITLE, cosines, -1)
    rank = ranks_within(side, scores)
    nearest = np.zeros(len(offer_ids), np.float32)
    np.maximum.at(nearest, asked[~own], cosines[~own])
    close = (rank < ALWAYS_COMPARED) | (scores >= CLOSE_TO_NEAREST * nearest[asked])
    keep = (scores >= 0) & close & (rank < np.where(own, FROM_OWN_SELLER, FROM_OTHER_SELLERS))
    return offer_ids[asked[keep]], found[keep]
