"""Fills in the scores of a table of pairs, in chunks that the workers share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from celery import Task

from catalog.words import title_words
from common.arrays import Arrays, Ints, positions
from common.progress import SILENT, Progress
from jobs.chunks import spread
from matcher import tasks
from matcher.core.clustering.neighbourhoods import in_neighbourhoods
from matcher.core.features.comparer import Comparer, Comparison
from matcher.core.features.networks import network_features
from matcher.core.frozen import verdicts_with_frozen
from matcher.core.graph import split_keys
from matcher.core.model.decision import DecisionModel, Weighed
from matcher.core.offer import PlainOffer
from matcher.grouping.frozen import inactive_among
from matcher.pipeline.photos import compare_photos, photo_lookup
from matcher.store.named_products import naming_sides
from matcher.store.offers import Offers, load_offers
from matcher.store.pair_table import OUTPUTS, PairTable
from matcher.store.stored_models import Models, Networks

# A larger chunk reads fewer offers again, so chunks grow once there are enough to share.
PAIRS_PER_CHUNK, MOST_PAIRS_PER_CHUNK, ENOUGH_CHUNKS = 30_000, 100_000, 12


def score_pairs(table: PairTable, models: Models, progress: Progress) -> None:
    """Weigh the pairs that have no evidence yet, then renew every pair's context."""
    weigh_waiting(table, models, progress)
    judge_pairs(table, models)


def weigh_waiting(table: PairTable, models: Models, progress: Progress) -> None:
    waiting = np.flatnonzero(np.isnan(table.rows["evidence"]))
    if len(waiting) > PAIRS_PER_CHUNK:
        waiting = waiting[in_neighbourhoods(table.keys[waiting])]
    unread = waiting[np.isnan(table.rows["text"][waiting])]
    if len(unread) and models.networks.reads_titles:
        progress.stage("Running the networks", len(unread))
        _fill(table, unread, tasks.run_networks, models, progress)
    if len(waiting):
        progress.stage("Scoring pairs", len(waiting))
        _fill(table, waiting, tasks.score_pairs, models, progress)


def judge_pairs(table: PairTable, models: Models, *, of: Ints | None = None) -> None:
    """All of them, or only those `of` some offers."""
    offers = Offers.load(table.offers())
    graph = replace(offers.graph(table.keys), focus=None if of is None else np.isin(offers.ids, of))
    verdicts = verdicts_with_frozen(
        models.decision,
        graph,
        Weighed._make(table.rows[name] for name in Weighed._fields),
        offers.knowledge(),
        frozen=inactive_among(offers),
    )
    for name, values in zip(("probability", "rivalry"), verdicts, strict=True):
        table.rows[name][graph.in_focus] = values[graph.in_focus]


def describe_pairs(
    table: PairTable, rows: Ints, networks: Networks, *, offer_ids: Ints, comparer: Comparer
) -> Comparison:
    """The features of some rows, running the networks for those that lack their outputs."""
    offers = comparer.offers
    _run_networks(table, rows[np.isnan(table.rows["text"][rows])], networks, offer_ids, offers)
    left, right = (positions(offer_ids, side) for side in split_keys(table.keys[rows]))
    photos = np.array([offer.photo for offer in offers])
    unseen = (photos[left] > 0) & (photos[right] > 0) & np.isnan(table.rows["photo"][rows])
    if unseen.any() and networks.photos:
        compared = compare_photos(networks.photos, photos[left[unseen]], photos[right[unseen]])
        for name, values in compared.items():
            table.rows[name][rows[unseen]] = values
    outputs = network_features({name: table.rows[name][rows] for name in OUTPUTS})
    named = naming_sides(table.keys[rows], offer_ids)
    return comparer.compare(left, right, named=named).extended(outputs)


def weigh_pairs(table: PairTable, rows: Ints, comparison: Comparison, model: DecisionModel) -> None:
    table.set(rows, model.weigh(comparison)._asdict())


def _fill(table: PairTable, rows: Ints, task: Task, models: Models, progress: Progress) -> None:
    size = min(max(len(rows) // ENOUGH_CHUNKS, PAIRS_PER_CHUNK), MOST_PAIRS_PER_CHUNK)
    pieces = np.array_split(rows, -(-len(rows) // size))
    version = np.array(models.version.pk)
    chunks = ({"keys": table.keys[at], "rows": table.rows[at], "version": version} for at in pieces)
    for result, piece in zip(spread(task, chunks), pieces, strict=True):
        table.rows[piece] = result["rows"]
        progress.advance(len(piece))


def run_networks_on_chunk(given: Arrays) -> Arrays:
    table, models = PairTable(given["keys"], given["rows"]), Models.open(int(given["version"]))
    read_titles(table, np.arange(len(table)), models.networks)
    return {"rows": table.rows}


def read_titles(table: PairTable, rows: Ints, networks: Networks) -> None:
    offer_ids = table.select(rows).offers()
    _run_networks(table, rows, networks, offer_ids, load_offers(offer_ids))


def weigh_chunk(given: Arrays) -> Arrays:
    table = PairTable(given["keys"], given["rows"])
    weigh_table(table, Models.open(int(given["version"])))
    return {"rows": table.rows}


def weigh_table(table: PairTable, models: Models) -> None:
    rows, ids = np.arange(len(table)), table.offers()
    comparer = Comparer(load_offers(ids), models.corpus)
    comparison = describe_pairs(table, rows, models.networks, offer_ids=ids, comparer=comparer)
    weigh_pairs(table, rows, comparison, models.decision)


def _run_networks(
    table: PairTable, rows: Ints, networks: Networks, offer_ids: Ints, offers: Sequence[PlainOffer]
) -> None:
    if not len(rows) or not networks.reads_titles:
        return
    left, right = (positions(offer_ids, side) for side in split_keys(table.keys[rows]))
    titles = [title_words(offer.title) for offer in offers]
    table.rows["text"][rows] = networks.text.logits(titles, left, right)
    photos = np.array([offer.photo for offer in offers])
    both = (photos[left] > 0) & (photos[right] > 0)
    if both.any() and networks.photos and networks.joint:
        lookup = photo_lookup(networks.photos, offers, SILENT)
        logits = networks.joint.logits(titles, lookup, left[both], right[both])
        table.rows["joint"][rows[both]] = logits
