"""Finds the few offers worth comparing with each offer, by its rarest terms."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from scipy import sparse

from encoders.core.bags import Bags, ranks_within, unit_rows, weighted
from encoders.core.text import parts, words
from matcher.core.listing import Floats, Ints, Listing
from matcher.core.reading import is_code, read
from matcher.core.terms import codes_of, row_dots

POSTINGS_BUDGET = 3000
SHORTLIST = 60
FROM_OTHER_SELLERS = 20
FROM_OWN_SELLER = 3
# The nearest few are always compared; further ones only while they
# are nearly as close as the nearest.
ALWAYS_COMPARED = 6
CLOSE_TO_NEAREST = 0.55
# Copies of one title would otherwise fill the list and hide the product's other spellings.
MOST_OF_ONE_TITLE = 8
CODE_STEM = 5
QUERY_BATCH = 1000


def _terms(listing: Listing) -> list[str]:
    reading = read(listing)
    codes = reading.codes + [word for word in words(reading.description) if is_code(word)][:2]
    # Sellers cut and extend a code at its end, for colour or region.
    stems = [f"{code[:CODE_STEM]}*" for code in codes]
    runs = reading.parts
    joined = [a + b for a, b in pairwise(runs) if a[0].isdigit() != b[0].isdigit()]
    barcode = [f"#{listing.gtin}"] if listing.gtin else []
    return [
        *runs,
        *codes,
        *stems,
        *joined,
        *barcode,
        *([] if runs else parts(listing.title) or [listing.title]),
    ]


class CandidateIndex:
    def __init__(self, listings: Iterable[Listing]) -> None:
        sellers: list[int] = []
        barcodes: list[str] = []
        titles: list[int] = []

        def documents() -> Iterator[list[str]]:
            seen: dict[int, int] = {}
            for listing in listings:
                terms = _terms(listing)
                sellers.append(listing.seller)
                barcodes.append(listing.gtin)
                titles.append(seen.setdefault(hash(frozenset(terms)), len(seen)))
                yield terms

        matrix = Bags(documents()).matrix
        self._sellers, self._barcodes, self._titles = (
            np.array(sellers),
            codes_of(barcodes),
            np.array(titles),
        )
        self._counts = matrix.getnnz(axis=0)
        # A term of one offer alone finds nobody, and should not make that
        # offer look far from everybody.
        weights = np.log1p(len(sellers) / self._counts.clip(min=1)) * np.where(
            self._counts > 1, 1, 0.5
        )
        self._vectors = unit_rows(weighted(matrix, weights.astype(np.float32)))
        self._postings = self._vectors.T.tocsr()

    def search(self, rows: Ints, *, groups: Ints | None = None) -> Iterator[tuple[Ints, Ints]]:
        """Batches of (row, candidate row).

        With `groups`, only candidates outside a row's own group.
        """
        for start in range(0, len(rows), QUERY_BATCH):
            asked, found = self._shortlist(rows[start : start + QUERY_BATCH], groups)
            keep = self._nearest(asked, found)
            yield asked[keep], found[keep]

    def _query(self, row: int) -> tuple[Ints, Floats]:
        span = slice(self._vectors.indptr[row], self._vectors.indptr[row + 1])
        terms, weights = self._vectors.indices[span], self._vectors.data[span]
        order = np.argsort(self._counts[terms], kind="stable")
        order = order[self._counts[terms[order]] > 1]
        within = max(1, np.searchsorted(np.cumsum(self._counts[terms[order]]), POSTINGS_BUDGET))
        return terms[order[:within]], weights[order[:within]]

    def _shortlist(self, rows: Ints, groups: Ints | None) -> tuple[Ints, Ints]:
        asked, found = [], []
        for row in rows.tolist():
            others, scores = self._postings_of(row)
            outside = others != row if groups is None else groups[others] != groups[row]
            others, scores = others[outside], scores[outside]
            if self._barcodes[row]:
                scores = scores + (self._barcodes[others] == self._barcodes[row])
            # Among equals, neighbours in the catalog: identical titles then
            # chain up instead of sharing one hub.
            scores = scores - np.abs(others - row) * 1e-12
            own = self._sellers[others] == self._sellers[row]
            for side, size in ((own, SHORTLIST // 4), (~own, SHORTLIST)):
                best = others[side]
                if len(best) > size:
                    best = best[np.argpartition(-scores[side], size)[:size]]
                best = best[np.argsort(np.abs(best - row), kind="stable")]
                asked.append(np.full(len(best), row))
                found.append(best)
        return np.concatenate(asked).astype(np.int64), np.concatenate(found).astype(np.int64)

    def _postings_of(self, row: int) -> tuple[Ints, Floats]:
        """The offers that share one of the row's rarest terms, with their dot product
        over those terms.
        """
        postings: sparse.csr_matrix = self._postings
        others, scores = [np.empty(0, np.int32)], [np.empty(0, np.float32)]
        for term, weight in zip(*self._query(row), strict=True):
            start, end = postings.indptr[term], postings.indptr[term + 1]
            if end - start > POSTINGS_BUDGET:
                # Even the rarest term is everywhere: look at a window of it, or
                # the search would be quadratic.
                here = start + np.searchsorted(postings.indices[start:end], row)
                start, end = (
                    max(start, here - POSTINGS_BUDGET // 2),
                    min(end, here + POSTINGS_BUDGET // 2),
                )
            others.append(postings.indices[start:end])
            scores.append(postings.data[start:end] * weight)
        distinct, inverse = np.unique(np.concatenate(others), return_inverse=True)
        return distinct.astype(np.int64), np.bincount(
            inverse, np.concatenate(scores), len(distinct)
        ).astype(float)

    def _nearest(self, asked: Ints, found: Ints) -> Ints:
        same_barcode = (self._barcodes[asked] == self._barcodes[found]) & (
            self._barcodes[asked] > 0
        )
        cosine = row_dots(self._vectors, asked, found)
        scores = cosine + same_barcode
        own = self._sellers[asked] == self._sellers[found]
        side = asked * 2 + own
        copy = ranks_within(side * len(self._titles) + self._titles[found], scores)
        scores = np.where(copy < MOST_OF_ONE_TITLE, scores, -1)
        rank = ranks_within(side, scores)
        nearest = np.zeros(len(self._titles), np.float32)
        np.maximum.at(nearest, asked[~own], cosine[~own])
        close = (rank < ALWAYS_COMPARED) | (scores >= CLOSE_TO_NEAREST * nearest[asked])
        return np.flatnonzero(
            (scores >= 0) & close & (rank < np.where(own, FROM_OWN_SELLER, FROM_OTHER_SELLERS))
        )
