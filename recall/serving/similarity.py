"""The products most like one product, for a request or for an export."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from common.arrays import Flags
from recall.core.index import ABSENT
from recall.core.ranking import Ranker, Taste
from recall.core.shortlists import Shortlists
from recall.serving.shelf import Shelf


class Subject(NamedTuple):
    key: int
    # Several after a merge, and none if it is newer than the build.
    rows: list[int]
    tastes: list[Taste]

    @classmethod
    def of(cls, ranker: Ranker, key: int, offers: Sequence[Sequence[Any]]) -> "Subject":
        """From its offers, the leading one first: key, title, brand and category's name."""
        found = ranker.index.rows.of_offers(np.array([offer[0] for offer in offers], np.int64))
        if rows := list(dict.fromkeys(found[found != ABSENT].tolist())):
            return cls(key, rows, [ranker.taste_of_product(row) for row in rows])
        texts = offers[0][1:] if offers else ()
        return cls(key, [], [ranker.taste_of_text(*filter(None, texts))])


def most_similar(
    ranker: Ranker,
    subject: Subject,
    shelf: Shelf,
    *,
    limit: int,
    visible: Flags | None = None,
    shortlists: Shortlists | None = None,
) -> dict[int, float]:
    """The rows in order, with their scores. Without `shortlists`, every product is compared."""
    taste, judged = subject.tastes[0], ranker.judged_with(subject.rows)
    if shortlists:
        also = np.array([*judged, *subject.rows], np.int64)
        rows, cosines = shortlists.cosines(taste.tags, taste.weights, also=also, least=limit)
    else:
        rows, cosines = None, ranker.index.products.cosines(taste.spread)
    scores = ranker.for_product(cosines, subject.rows, among=rows)
    if visible is not None:
        scores *= visible if rows is None else visible[rows]
    # A rejected product may have been merged with another row since the build.
    shelf.look_up(rejected := [row for row, similar in judged.items() if not similar])
    left_out = {subject.key, *(card.product_key for row in rejected if (card := shelf.cards[row]))}
    [chosen] = shelf.pick([(scores, limit)], left_out=left_out, among=rows)
    places = chosen if rows is None else np.searchsorted(rows, chosen)
    return dict(zip(chosen, scores[places].tolist(), strict=True))
