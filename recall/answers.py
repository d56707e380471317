"""Curators' standing answers. They are read from the decisions, so undo needs no other work."""

from collections.abc import Collection, Iterator

import numpy as np

from recall import names
from recall.core.graph.edges import EVIDENCE
from recall.core.graph.network import Curation
from recall.core.graph.weighting import Lessons
from reviews.selectors import standing_decisions

# What an answer says of the edges in its item's "lessons". The others say nothing.
TEACHES = {names.CONFIRM: 1.0, names.SAME: 1.0, names.REJECT: 0.0}


def edge_key(one: str, other: str) -> str:
    return "|".join(sorted((one, other)))


def edge_tags(key: str) -> tuple[str, str]:
    one, other = key.split("|")
    return one, other


def pair_key(one_offer: int, other_offer: int) -> str:
    """Products are named by an offer each, so that the answer follows merges and splits."""
    return ":".join(map(str, sorted((one_offer, other_offer))))


def pair_offers(key: str) -> tuple[int, int]:
    one, other = key.split(":")
    return int(one), int(other)


def load_curation(*, without: Collection[int] = (), dropped: Collection[str] = ()) -> Curation:
    """`without` has the keys of decisions to leave out. An answer outranks being `dropped`."""
    tags, edges = (list(_answers(kind, without)) for kind in (names.TAG_QUEUE, names.EDGE_QUEUE))

    def edges_with(verdict: str) -> frozenset[tuple[str, str]]:
        return frozenset(edge_tags(key) for key, given, _ in edges if given == verdict)

    return Curation(
        banned=frozenset(key for key, verdict, _ in tags if verdict == names.BAN),
        dropped=frozenset(dropped).difference(key for key, *_ in tags),
        names={key: detail["name"] for key, verdict, detail in tags if verdict == names.RENAME},
        confirmed=edges_with(names.CONFIRM),
        rejected=edges_with(names.REJECT),
        synonyms=edges_with(names.SAME),
    )


def load_tag_answers() -> dict[str, bool]:
    """By its key, whether a tag is useful. Whoever renames one wants it."""
    return {key: verdict != names.BAN for key, verdict, _ in _answers(names.TAG_QUEUE)}


def load_pair_answers() -> list[tuple[int, int, bool]]:
    """Two offers and whether their products are similar, oldest answer first."""
    answers = _answers(names.PAIR_QUEUE)
    return [(*pair_offers(key), verdict == names.CONFIRM) for key, verdict, _ in answers]


def load_lessons() -> Lessons:
    rows = [
        (answer, TEACHES[verdict], *lesson)
        for kind in names.QUEUES
        for answer, verdict, payload in standing_decisions(kind)
        .filter(verdict__in=TEACHES)
        .order_by("pk")
        .values_list("pk", "verdict", "item__payload")
        for lesson in payload.get("lessons", ())
    ]
    table = np.array(rows, float).reshape(-1, 3 + len(EVIDENCE))
    return Lessons(table[:, 3:], table[:, 1], table[:, 2], table[:, 0].astype(int))


def _answers(kind: str, without: Collection[int] = ()) -> Iterator[tuple[str, str, dict[str, str]]]:
    decisions = standing_decisions(kind).exclude(pk__in=without).order_by("pk")
    return iter(decisions.values_list("item__key", "verdict", "detail"))
