"""The products most like one product, for a request or for an export."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from common.arrays import Flags, Floats
from recall.core.graph.shortlists import Shortlists
from recall.core.scoring.index import ABSENT
from recall.core.scoring.ranking import Ranker, Taste
from recall.core.sparse import Ints, matrix
from recall.serving.shelf import SPARE, Shelf

# Some rows in order, or None for all, and a product's cosines to them.
Compared = tuple[Ints | None, Floats]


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


def compare(
    ranker: Ranker, subjects: Sequence[Subject], shortlists: Shortlists | None, *, limit: int
) -> Iterator[Compared]:
    """Several at once, which is many times faster than one by one."""
    tastes = [subject.tastes[0] for subject in subjects]
    vectors = matrix(
        np.concatenate([taste.weights for taste in tastes]),
        np.arange(len(tastes)).repeat([len(taste.tags) for taste in tastes]),
        np.concatenate([taste.tags for taste in tastes]),
        (len(tastes), len(ranker.index.vocabulary)),
    )
    if shortlists is None:
        return ((None, cosines) for cosines in ranker.index.products.all_cosines(vectors))
    also = [[*ranker.judged_with(subject.rows), *subject.rows] for subject in subjects]
    return shortlists.cosines(vectors, also=also, least=limit)


def most_similar(
    ranker: Ranker,
    subject: Subject,
    shelf: Shelf,
    *,
    limit: int,
    visible: Flags | None = None,
    compared: Compared | None = None,
    variants: Collection[int] = (),
) -> dict[int, float]:
    """The rows in order, with their scores, and without the products that are its `variants`.

    Unless it is `compared` already, it is with all.
    """
    taste, judged = subject.tastes[0], ranker.judged_with(subject.rows)
    rows, cosines = compared or (None, ranker.index.products.cosines(taste.spread))
    scores = ranker.for_product(
        cosines, subject.rows, among=rows, is_misfiled=bool(shelf.flagged(subject.rows[:1]))
    )
    if visible is not None:
        scores *= visible if rows is None else visible[rows]
    # A rejected product may have been merged with another row since the build.
    shelf.look_up(rejected := [row for row, similar in judged.items() if not similar])
    left_out = {subject.key, *(card.product_key for row in rejected if (card := shelf.cards[row]))}
    left_out.update(variants)
    [chosen] = shelf.pick([(scores, limit + SPARE)], left_out=left_out, among=rows)
    doubted = shelf.flagged(chosen).difference(judged)
    chosen = [row for row in chosen if row not in doubted][:limit]
    places = chosen if rows is None else np.searchsorted(rows, chosen)
    return dict(zip(chosen, scores[places].tolist(), strict=True))
