"""Scores any number of pairs, a district at a time. A district is a set of offers that are mostly
compared with each other.
"""

from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from common.arrays import Arrays, Flags, Ints
from common.bulk import batches
from common.progress import SILENT, Progress
from jobs.chunks import spread
from matcher import tasks
from matcher.core.clustering.closure import WORTH_COMPARING
from matcher.core.clustering.neighbourhoods import in_districts
from matcher.core.graph import distinct, no_pairs, split_keys
from matcher.pipeline.closure import GROUP_PASSES, find_missing, stirred_near
from matcher.pipeline.scoring import judge_pairs, weigh_waiting
from matcher.store.offers import Offers
from matcher.store.pair_table import PairTable
from matcher.store.scratch_pairs import ScratchPairs
from matcher.store.stored_models import Models
from matcher.store.surroundings import in_earnest, is_possible, surroundings, with_known_same

PAIRS_PER_DISTRICT = 250_000
WEIGHED_AT_ONCE, JUDGED_AT_ONCE = 4, 16
# Groups are compared among the offers that look alike, however far those lead, up to so many.
MOST_ALIKE = 100_000


def score_districts(
    pairs: ScratchPairs, models: Models, progress: Progress, *, compare_groups: bool
) -> None:
    """As `score_pairs`, and then as `compare_groups`."""
    districts = in_districts(
        pairs.last_offer + 1, lambda: map(pairs.links, pairs.spans), size=PAIRS_PER_DISTRICT
    )
    progress.stage("Scoring pairs", len(pairs))
    for some in batches(districts, WEIGHED_AT_ONCE):
        offer_ids = np.sort(np.concatenate(some))
        table = pairs.touching(offer_ids)
        table = table.select(np.isnan(table.rows["evidence"]))
        weigh_waiting(table, models, SILENT)
        pairs.update(table)
        progress.advance(len(table))
    progress.stage("Comparing rivals", len(pairs))
    _judge(pairs, map(pairs.starting_at, districts), models, progress)

    changed = districts
    for _ in range(GROUP_PASSES * compare_groups):
        progress.stage("Comparing groups")
        near = np.zeros(pairs.last_offer + 1, bool)
        # Added afterwards, so that no district sees pairs that have yet to be judged.
        for keys in list(_missing(pairs, changed, models)):
            table = PairTable.blank(keys)
            weigh_waiting(table, models, SILENT)
            pairs.merge(table)
            near[table.offers()] = True
        for table in map(pairs.touching, _among(districts, near)):
            near[table.select(in_earnest(table)).offers()] = True
        changed = _among(districts, near)
        tables = map(pairs.starting_at, districts if changed else ())
        stirred = (each.select(stirred_near(each, np.flatnonzero(near))) for each in tables)
        _judge(pairs, stirred, models, progress)


def _among(districts: list[Ints], wanted: Flags) -> list[Ints]:
    return [each[wanted[each]] for each in districts if wanted[each].any()]


def _judge(
    pairs: ScratchPairs, pieces: Iterator[PairTable], models: Models, progress: Progress
) -> None:
    def chunk(own: PairTable) -> Arrays:
        central = np.union1d(split_keys(own.keys)[0], own.select(is_possible(own)).offers())
        table = surroundings(central, pairs.touching, beside=own.offers())
        version = np.array(models.version.pk)
        return {"keys": table.keys, "rows": table.rows, "own": own.keys, "version": version}

    chunks = map(chunk, filter(len, pieces))
    # A few at a time, since chunks wait in the storage.
    for first in chunks:
        some = chain([first], islice(chunks, JUDGED_AT_ONCE - 1))
        for result in spread(tasks.judge_pairs, some):
            pairs.update(PairTable(result["keys"], result["rows"]))
            progress.advance(len(result["keys"]))


def judge_chunk(given: Arrays) -> Arrays:
    table = PairTable(given["keys"], given["rows"])
    judge_pairs(table, Models.open(int(given["version"])), of=split_keys(given["own"])[0])
    return {"keys": given["own"], "rows": table.rows[np.searchsorted(table.keys, given["own"])]}


def _missing(pairs: ScratchPairs, districts: list[Ints], models: Models) -> Iterator[Ints]:
    done = np.zeros(pairs.last_offer + 1, bool)
    for district in districts:
        reached, new, table = no_pairs(), district[~done[district]], PairTable.empty()
        while len(new) and len(reached) < MOST_ALIKE:
            new = np.setdiff1d(with_known_same(new), reached, True)
            reached, found = distinct(np.r_[reached, new]), pairs.touching(new)
            table.merge(found)
            alike = found.select(found.rows["probability"] >= WORTH_COMPARING)
            new = np.setdiff1d(alike.offers(), reached, True)
        done[reached[reached <= pairs.last_offer]] = True
        if len(table := table.select(table.lies_within(reached))):
            offers = Offers.load(table.offers())
            yield find_missing(table, offers, offers.knowledge(), models)
