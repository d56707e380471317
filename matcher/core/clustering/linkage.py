"""Groups offers into products by average linkage, around what curators and imported
products have settled.
"""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from common.arrays import Floats, Ints
from matcher.core.automation.thresholds import PRACTICALLY_CERTAIN
from matcher.core.clustering.partitions import in_both, links_within, part_sizes, without
from matcher.core.clustering.seller_priors import MOST_WITNESSES
from matcher.core.graph import Graph, Knowledge, components, members_of, split_keys

# Between two groups, this many compared pairs are a fair sample. Short of it, each missing
# one counts as half a "no", and the groups must still have even odds, unless they are large and
# the compared pairs are proven.
FAIR_SAMPLE = 30
UNSCORED_WEIGHT = 0.5
EVEN_ODDS = 0.5
NEVER = 2.0

MayJoin = Callable[[Sequence[int], Sequence[int]], bool]


@dataclass(slots=True)
class _Group:
    members: list[int]
    threshold: float
    imported: bool
    relisting: dict[int, float]
    # For each other group, the sum and the count of the scores.
    links: dict[int, tuple[float, int]] = field(default_factory=dict)
    apart: set[int] = field(default_factory=set)
    kept: bool = False


class _Groups:
    def __init__(
        self, graph: Graph, known: Knowledge, thresholds: Floats, relisting: Floats
    ) -> None:
        columns = (
            thresholds.tolist(),
            known.imported.tolist(),
            graph.sellers.tolist(),
            relisting.tolist(),
        )
        self.groups = {
            offer: _Group([offer], threshold, bool(imported), {seller: rate})
            for offer, (threshold, imported, seller, rate) in enumerate(zip(*columns, strict=True))
        }
        self.group_of = np.arange(len(thresholds))

    def keep_apart(self, keys: Ints) -> None:
        for one, other in zip(
            *(self.group_of[side].tolist() for side in split_keys(keys)), strict=True
        ):
            if one != other:
                self.groups[one].apart.add(other)
                self.groups[other].apart.add(one)

    def link(self, left: Ints, right: Ints, scores: Floats) -> None:
        for one, other, score in zip(left.tolist(), right.tolist(), scores.tolist(), strict=True):
            self.groups[one].links[other] = self.groups[other].links[one] = score, 1

    def join(self, one: int, other: int) -> int:
        if len(self.groups[one].members) < len(self.groups[other].members):
            one, other = other, one
        kept, gone = self.groups[one], self.groups.pop(other)
        self.group_of[gone.members] = one
        kept.members += gone.members
        kept.threshold = max(kept.threshold, gone.threshold)
        kept.imported |= gone.imported
        kept.relisting |= gone.relisting
        kept.kept |= gone.kept
        for third in gone.apart:
            self.groups[third].apart.remove(other)
            self.groups[third].apart.add(one)
        kept.apart |= gone.apart
        for third, (total, count) in gone.links.items():
            del self.groups[third].links[other]
            if third != one:
                had, counted = kept.links.get(third, (0.0, 0))
                kept.links[third] = self.groups[third].links[one] = had + total, counted + count
        return one

    def join_unless_apart(self, offer: int, another: int) -> None:
        one, other = int(self.group_of[offer]), int(self.group_of[another])
        if one != other and other not in self.groups[one].apart:
            self.join(one, other)

    def of(self, offer: int) -> _Group:
        return self.groups[int(self.group_of[offer])]

    def confirm(self, offer: int, another: int) -> bool:
        """Join the offers' groups, unless that would merge imported products behind the
        curator's back.
        """
        if not (self.of(offer).imported and self.of(another).imported):
            self.join_unless_apart(offer, another)
        return self.of(offer) is self.of(another)

    def linkage(self, one: int, other: int) -> float | None:
        """The groups' average score, or None where they may not join by themselves."""
        a, b = self.groups[one], self.groups[other]
        total, count = a.links[other]
        threshold = max(a.threshold, b.threshold)
        if total < threshold * count or other in a.apart or (a.imported and b.imported):
            return None
        if a.kept and b.kept:
            return None
        possible = len(a.members) * len(b.members)
        score = total / count
        if possible > 1 and (score < PRACTICALLY_CERTAIN or possible <= FAIR_SAMPLE):
            cautious = total / (
                count + UNSCORED_WEIGHT * max(0, min(possible, FAIR_SAMPLE) - count)
            )
            if cautious < min(threshold, EVEN_ODDS):
                return None
            score = score if score >= PRACTICALLY_CERTAIN else max(cautious, threshold)
            shared = a.relisting.keys() & b.relisting.keys()
            # Each repeat within the groups shows that this is a product which gets relisted.
            repeats = len(a.members) + len(b.members) - len(a.relisting) - len(b.relisting)
            for rate in sorted(a.relisting[seller] for seller in shared)[:MOST_WITNESSES][repeats:]:
                # That seller would be listing one product twice.
                score = score * rate / (score * rate + 1 - score + 1e-9)
        return score if score >= threshold else None

    def agglomerate(self, may_join: MayJoin | None) -> None:
        heap: list[tuple[float, int, int]] = []

        def propose(one: int, other: int) -> None:
            if (score := self.linkage(one, other)) is not None:
                heapq.heappush(heap, (-score, min(one, other), max(one, other)))

        for one, group in self.groups.items():
            for other in group.links:
                if one < other:
                    propose(one, other)
        while heap:
            score, one, other = heapq.heappop(heap)
            if one not in self.groups or other not in self.groups:
                continue
            a, b = self.groups[one], self.groups[other]
            if self.linkage(one, other) != -score:
                propose(one, other)
            elif may_join is None or may_join(a.members, b.members):
                sizes = len(a.members), len(b.members)
                joined = self.join(one, other)
                kept, gone = (a, b) if joined == one else (b, a)
                # A large group's other links hardly change, so they wait until it has doubled.
                doubled = sum(sizes).bit_length() > max(sizes).bit_length()
                for third in kept.links if doubled else gone.links.keys() - {joined}:
                    propose(joined, third)


def plan_groups(
    graph: Graph,
    scores: Floats,
    *,
    known: Knowledge,
    thresholds: Floats,
    relisting: Floats,
    cannot_link: Ints | None = None,
    may_join: MayJoin | None = None,
    homes: Ints | None = None,
    standing: Sequence[Ints] = (),
    linked: Ints | None = None,
) -> Ints:
    """Each offer's group. `thresholds` and `relisting` are per offer; the stricter of
    two thresholds holds.

    Two offers judged different never share a group, and two imported products join only
    by a decision. The pairs in `cannot_link` are not joined by scores either.
    Offers with a number in `homes` start out with those of the same number, whatever their scores,
    and no score joins two such groups.
    The clusters in `standing` start out together too: see `_join_standing`. Those in `linked` end
    up together, whatever their homes and checks, except where a decision parts them.
    """
    linked = np.arange(len(thresholds)) if linked is None else linked
    homes = np.zeros(len(thresholds), np.int64) if homes is None else homes
    left, right = graph.left, graph.right
    strong = scores >= np.maximum(thresholds[left], thresholds[right])
    together = links_within(without(homes, homes == 0), *standing, linked)
    ties = known.groups[np.r_[np.c_[left[strong], right[strong]], together]]
    reach = components(len(thresholds), ties[:, 0], ties[:, 1])
    within = reach[known.groups[left]] == reach[known.groups[right]]
    one, other = split_keys(known.same)
    # "Same" joins two products whole, so it is applied last. Where that would break a rule, it is
    # applied first instead, and the scores sort the products' other offers around it.
    first = (known.imported[one] > 0) & (known.imported[other] > 0)
    first |= (homes[one] != 0) & (homes[other] != 0)
    early = np.zeros(len(thresholds), bool)
    while True:
        first = np.isin(known.confirmed[one], known.confirmed[one[first]])
        groups = _Groups(graph, known, thresholds, relisting)
        groups.link(left[within], right[within], scores[within])
        groups.keep_apart(known.different)
        for pair in zip(one[first].tolist(), other[first].tolist(), strict=True):
            groups.join_unless_apart(*pair)
        _join_imported(groups, graph, scores, known.imported)
        if cannot_link is not None:
            groups.keep_apart(cannot_link)
        if homes.any():
            _join_homes(groups, graph, scores, homes)
        _join_standing(groups, graph, scores, standing, may_join)
        if early.any():
            _join_standing(
                groups, graph, scores, [without(linked, ~early)], None, across_homes=True
            )
        groups.agglomerate(may_join)
        barred = np.array(
            [not groups.confirm(*pair) for pair in zip(one, other, strict=True)], bool
        )
        _join_standing(groups, graph, scores, [linked], None, across_homes=True)
        broken = part_sizes(in_both(linked, groups.group_of)) < part_sizes(linked)
        if not (barred & ~first).any() and not (broken & ~early).any():
            return groups.group_of
        first |= barred
        early |= broken


def _join_imported(groups: _Groups, graph: Graph, scores: Floats, imported: Ints) -> None:
    """Where a curator has split an imported product, its other offers go with the part
    that they are most like.
    """
    left, right = graph.left, graph.right
    inside = np.flatnonzero((imported[left] > 0) & (imported[left] == imported[right]))
    for pair in inside[np.argsort(-scores[inside], kind="stable")].tolist():
        groups.join_unless_apart(left[pair], right[pair])
    for product, members in members_of(imported).items():
        if product:
            largest = max(members, key=lambda offer: len(groups.of(offer).members))
            for offer in members:
                groups.join_unless_apart(largest, offer)


def _join_homes(groups: _Groups, graph: Graph, scores: Floats, homes: Ints) -> None:
    """Where a decision parts a home, its other offers go with the part that they are most like."""
    left, right = graph.left, graph.right
    inside = np.flatnonzero((homes[left] != 0) & (homes[left] == homes[right]))
    for pair in inside[np.argsort(-scores[inside], kind="stable")].tolist():
        groups.confirm(left[pair], right[pair])
    for home, members in members_of(homes).items():
        if home:
            parts: list[int] = []
            for offer in sorted(members, key=lambda offer: -len(groups.of(offer).members)):
                if not any(groups.confirm(part, offer) for part in parts):
                    parts.append(offer)
                groups.of(offer).kept = True


def _join_standing(
    groups: _Groups,
    graph: Graph,
    scores: Floats,
    layers: Sequence[Ints],
    may_join: MayJoin | None,
    *,
    across_homes: bool = False,
) -> None:
    """Join the clusters of each layer in turn, whatever their scores. Those of the first have
    passed `may_join` before.

    Where a cluster cannot stay whole, its offers go with the part that they are most like.
    """
    refused: set[tuple[int, ...]] = set()

    def join(offer: int, another: int, *, checked: bool) -> bool:
        one, other = groups.of(offer), groups.of(another)
        if one is other or (one.kept and other.kept and not across_homes):
            return one is other
        if checked and may_join:
            trial = one.members[0], len(one.members), other.members[0], len(other.members)
            if trial in refused or not may_join(one.members, other.members):
                refused.add(trial)
                return False
        return groups.confirm(offer, another)

    for layer, clusters in enumerate(layers):
        inside = clusters[graph.left] == clusters[graph.right]
        pairs = np.flatnonzero(
            inside & (groups.group_of[graph.left] != groups.group_of[graph.right])
        )
        pairs = pairs[np.argsort(-scores[pairs], kind="stable")]
        for pair in zip(graph.left[pairs].tolist(), graph.right[pairs].tolist(), strict=True):
            join(*pair, checked=layer > 0)

        # One offer for each part that no compared pair has joined, the largest part first.
        _, firsts = np.unique(in_both(clusters, groups.group_of), return_index=True)
        firsts = firsts[part_sizes(clusters[firsts]) > 1]
        firsts = firsts[np.lexsort((firsts, -part_sizes(groups.group_of)[firsts]))]
        parts: dict[int, list[int]] = {}
        for offer, cluster in zip(firsts.tolist(), clusters[firsts].tolist(), strict=True):
            others = parts.setdefault(cluster, [])
            if not any(join(other, offer, checked=layer > 0) for other in others):
                others.append(offer)
