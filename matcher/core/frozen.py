"""Grouping around frozen offers, which stay with their product, and whose scores link nothing.

The others are grouped as if the frozen offers were not there. Each of those then joins the part of
its product that it is most like. Curators' decisions hold for it as for any offer.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from common.arrays import Flags, Floats, Ints
from matcher.core.clustering import partitions
from matcher.core.clustering.linkage import plan_groups
from matcher.core.graph import Graph, Knowledge, members_of, no_pairs, split_keys
from matcher.core.model.decision import DecisionModel, Weighed


def verdicts_with_frozen(
    model: DecisionModel, graph: Graph, weighed: Weighed, known: Knowledge, *, frozen: Flags
) -> tuple[Floats, Floats]:
    """As `model.verdicts`, but a frozen offer is neither rival nor witness for other pairs."""
    probabilities, rivalries = model.verdicts(graph, weighed, known)
    counts = ~(frozen[graph.left] | frozen[graph.right])
    if counts.any() and not counts.all():
        others = Weighed._make(values[counts] for values in weighed)
        probabilities[counts], rivalries[counts] = model.verdicts(
            replace(graph, keys=graph.keys[counts]), others, known
        )
    return probabilities, rivalries


def plan_with_frozen(
    graph: Graph,
    scores: Floats,
    *,
    frozen: Flags,
    thawed: Flags,
    products: Ints,
    known: Knowledge,
    thresholds: Floats,
    cannot_link: Ints | None = None,
    standing: Sequence[Ints] = (),
    **options: Any,
) -> Ints:
    """As `plan_groups`. A `thawed` offer goes by its scores, not by its present product."""
    options |= {"thresholds": thresholds, "cannot_link": cannot_link}
    options["standing"] = [partitions.without(clusters, frozen) for clusters in standing]
    if not frozen.any():
        return plan_groups(graph, scores, known=known, **options)
    counts = ~(frozen[graph.left] | frozen[graph.right])
    without = replace(known, imported=np.where(frozen, 0, known.imported))
    groups = plan_groups(
        replace(graph, keys=graph.keys[counts]), scores[counts], known=without, **options
    )
    apart = np.r_[known.different, no_pairs() if cannot_link is None else cannot_link]
    placed = _Groups(groups, products, known.imported, apart)
    likes = _likenesses(graph, scores, ~counts)
    members, imported = members_of(products), members_of(known.imported)

    def mates(offer: int) -> Iterator[int]:
        """The best first."""
        product, origin = int(products[offer]), int(known.imported[offer])
        kin = imported[origin] if origin else []
        if thawed[offer]:
            strong = (o for score, o in likes[offer] if score >= thresholds[[offer, o]].max())
            return chain((o for _, o in likes[offer] if o in kin), kin, strong)
        alike = [o for _, o in likes[offer] if products[o] == product]
        return chain(
            (o for o in chain(alike, kin) if origin == known.imported[o] != 0),
            alike,
            members[product],
        )

    def place(offer: int, *, beside_frozen: bool) -> bool:
        return any(
            placed.join(offer, mate)
            for mate in mates(offer)
            if mate != offer
            and frozen[mate] == beside_frozen
            and (thawed[offer] or products[mate] == products[offer])
        )

    alone = [o for o in np.flatnonzero(frozen).tolist() if not place(o, beside_frozen=False)]
    # Where nobody else is left, a product's frozen offers keep together.
    firsts: dict[int, list[int]] = defaultdict(list)
    for offer in alone:
        if thawed[offer]:
            place(offer, beside_frozen=True)
        elif not any(placed.join(offer, first) for first in firsts[int(products[offer])]):
            firsts[int(products[offer])].append(offer)
    return placed.groups()


def _likenesses(graph: Graph, scores: Floats, pairs: Flags) -> dict[int, list[tuple[float, int]]]:
    """For each offer of these pairs, its scores and partners, the highest first."""
    likes = defaultdict(list)
    at = np.flatnonzero(pairs)
    at = at[np.argsort(-scores[at], kind="stable")]
    columns = graph.left[at].tolist(), graph.right[at].tolist(), scores[at].tolist()
    for one, other, score in zip(*columns, strict=True):
        likes[one].append((score, other))
        likes[other].append((score, one))
    return likes


class _Groups:
    def __init__(self, groups: Ints, products: Ints, imported: Ints, apart: Ints) -> None:
        self._planned: list[int] = groups.tolist()
        self._joined: dict[int, int] = {}
        self._apart: dict[int, set[int]] = defaultdict(set)
        for one, other in zip(*(groups[side].tolist() for side in split_keys(apart)), strict=True):
            self._apart[one].add(other)
            self._apart[other].add(one)
        # For each group, the products that its imported offers are in now, and came in.
        self._origins: dict[int, set[int]] = defaultdict(set)
        for offer in np.flatnonzero(imported).tolist():
            self._origins[self._planned[offer]] |= {int(products[offer]), int(imported[offer])}

    def _root(self, group: int) -> int:
        while group in self._joined:
            group = self._joined[group]
        return group

    def join(self, offer: int, mate: int) -> bool:
        """Unless that overrules a decision, or merges two imported products."""
        own, other = (self._root(self._planned[each]) for each in (offer, mate))
        if own == other:
            return True
        ours, theirs = self._origins[own], self._origins[other]
        if other in map(self._root, self._apart[own]) or (ours and theirs and not ours & theirs):
            return False
        self._joined[own] = other
        self._apart[other] |= self._apart[own]
        theirs |= ours
        return True

    def groups(self) -> Ints:
        return np.array([self._root(group) for group in self._planned], np.int64)
