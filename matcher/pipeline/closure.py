"""Adds and scores the pairs that it takes to compare group with group."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from common.arrays import Arrays, Flags, Floats, Ints, positions
from common.progress import Progress
from engines.encoders.core.bags import ragged_rows
from jobs.chunks import spread
from matcher import tasks
from matcher.core.clustering.closure import EVEN_ODDS, WORTH_COMPARING, likely_groups, missing_pairs
from matcher.core.clustering.neighbourhoods import tangles
from matcher.core.clustering.seller_priors import SellerPriors
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import Graph, Knowledge, components, keys_within, split_keys
from matcher.pipeline.scoring import judge_pairs, weigh_waiting
from matcher.store.offers import Offers
from matcher.store.pair_table import PairTable
from matcher.store.stored_models import Models
from matcher.store.surroundings import in_earnest, surroundings

GROUP_PASSES = 2
OFFERS_PER_CHUNK = 3000


def compare_groups(table: PairTable, models: Models, progress: Progress, *, among: Ints) -> None:
    """Only the pairs that touch one of `among`, all of whose pairs are in the table."""
    offers = Offers.load(table.offers())
    known = offers.knowledge()
    for _ in range(GROUP_PASSES):
        progress.stage("Comparing groups")
        missing = find_missing(table, offers, known, models, among=among)
        missing = missing[np.isin(split_keys(missing), among).any(axis=0)]
        if not len(missing):
            return
        table.add(missing)
        weigh_waiting(table, models, progress)
        ends = np.union1d(*split_keys(missing))
        near = np.union1d(ends, table.select(table.touches(ends) & in_earnest(table)).offers())
        rows = stirred_near(table, near)
        part = surroundings(
            table.select(rows).offers(), lambda ids: table.select(table.touches(ids)), steps=1
        )
        judge_pairs(part, models, of=near)
        table.rows[rows] = part.rows[np.searchsorted(part.keys, table.keys[rows])]


def stirred_near(table: PairTable, offer_ids: Ints) -> Flags:
    """The pairs to judge after some were added: those, and the others here that have a chance."""
    is_new = np.isnan(table.rows["probability"])
    return np.asarray(is_new | (in_earnest(table) & table.touches(offer_ids)))


def find_missing(
    table: PairTable, offers: Offers, known: Knowledge, models: Models, *, among: Ints | None = None
) -> Ints:
    """With `among`, only in the groups that look like those of these offers."""
    graph = offers.graph(table.keys)
    scores = np.where(table.rows["conflict"] >= Conflict.VETO, 0, table.rows["probability"])
    labels = known.labels(graph.left, graph.right)
    scores = np.where(np.isnan(labels), scores, labels)
    if among is not None:
        alike = scores >= WORTH_COMPARING
        ends = known.groups[graph.left[alike]], known.groups[graph.right[alike]]
        tangle = components(len(offers.ids), *ends)[known.groups]
        wanted = np.isin(tangle, tangle[np.isin(offers.ids, among)])
        inside = wanted[graph.left] & wanted[graph.right]
        graph, scores = replace(graph, keys=graph.keys[inside]), scores[inside]
    groups = _likely_groups(graph, scores, known, models.decision.priors)
    return offers.stored(missing_pairs(graph, scores, groups))


def _likely_groups(graph: Graph, scores: Floats, known: Knowledge, priors: SellerPriors) -> Ints:
    count, strong = len(graph.sellers), scores >= EVEN_ODDS
    _, first_of_group = np.unique(known.groups, return_index=True)
    links = (
        np.r_[graph.left[strong], np.arange(count)],
        np.r_[graph.right[strong], first_of_group[known.groups]],
    )
    pieces = list(tangles(count, *links, size=OFFERS_PER_CHUNK))
    first_pair = np.searchsorted(graph.left, np.arange(count + 1))

    def chunks() -> Iterator[Arrays]:
        for members in pieces:
            _, rows = ragged_rows(first_pair, members)
            rows = rows[positions(members, graph.right[rows]) >= 0]
            yield {
                "sellers": graph.sellers[members],
                "keys": keys_within(members, graph.keys[rows]),
                "scores": scores[rows],
                "imported": known.imported[members],
                "same": keys_within(members, known.same),
                "different": keys_within(members, known.different),
                **priors.to_arrays(),
            }

    groups = np.arange(count)
    for result, members in zip(spread(tasks.group_offers, chunks()), pieces, strict=True):
        groups[members] = members[result["groups"]]
    return groups


def group_chunk(given: Arrays) -> Arrays:
    graph = Graph(given["sellers"], given["keys"])
    known = Knowledge(given["imported"], given["same"], given["different"])
    return {"groups": likely_groups(graph, given["scores"], known, SellerPriors.from_arrays(given))}
