"""Fills in the scores of a table of pairs, a batch of offers at a time."""

import numpy as np

from encoders.core.text import title_words
from jobs.progress import Progress
from matcher.core.closure import likely_groups, missing_pairs
from matcher.core.conflicts import Conflict, conflict_levels
from matcher.core.context import with_known_probabilities
from matcher.core.decision import DecisionModel
from matcher.core.features import Comparer
from matcher.core.graph import positions, split_keys
from matcher.core.listing import Features, Ints, Listing
from matcher.core.network_features import network_features
from matcher.core.passengers import verdicts_with_passengers
from matcher.listings import Offers, load_listings
from matcher.pair_table import OUTPUTS, PairTable
from matcher.passengers import passengers_among
from matcher.pipeline.photos import compare_photos, photo_lookup
from matcher.stored_models import Models, Networks

PAIRS_AT_ONCE = 250_000
GROUP_PASSES = 2


def describe_pairs(
    table: PairTable,
    rows: Ints,
    networks: Networks,
    *,
    offer_ids: Ints,
    listings: list[Listing],
    progress: Progress,
) -> Features:
    """The features of some rows, running the networks for those that lack their outputs."""
    left, right = (positions(offer_ids, side) for side in split_keys(table.keys[rows]))
    unread = np.isnan(table.rows["text"][rows])
    if unread.any():
        outputs = _run_networks(networks, listings, left[unread], right[unread], progress)
        for name, values in outputs.items():
            table.rows[name][rows[unread]] = values
    features = Comparer(listings, networks.corpus).compare(left, right)
    return features | network_features({name: table.rows[name][rows] for name in OUTPUTS})


def _run_networks(
    networks: Networks, listings: list[Listing], left: Ints, right: Ints, progress: Progress
) -> Features:
    outputs: Features = {name: np.full(len(left), np.nan) for name in OUTPUTS}
    titles = [title_words(listing.title) for listing in listings]
    outputs["text"] = networks.text.logits(titles, left, right)
    photos = np.array([listing.photo for listing in listings])
    both = (photos[left] > 0) & (photos[right] > 0)
    if both.any() and networks.photos:
        left, right = left[both], right[both]
        for name, values in compare_photos(
            networks.photos, photos[left], photos[right], progress
        ).items():
            outputs[name][both] = values
        if networks.joint:
            lookup = photo_lookup(networks.photos, listings, progress)
            outputs["joint"][both] = networks.joint.logits(titles, lookup, left, right)
    return outputs


def weigh_pairs(table: PairTable, rows: Ints, features: Features, model: DecisionModel) -> None:
    table.rows["evidence"][rows], table.rows["correction"][rows] = model.weigh(features)
    table.rows["conflict"][rows] = conflict_levels(features, model.vetoes)


def score_pairs(table: PairTable, models: Models, progress: Progress) -> None:
    """Weigh the pairs that have no evidence yet, then renew every pair's context."""
    model, waiting = models.decision, np.flatnonzero(np.isnan(table.rows["evidence"]))
    for start in range(0, len(waiting), PAIRS_AT_ONCE):
        # Photos have stages of their own, so each batch announces itself anew.
        progress.stage("Scoring pairs", len(waiting))
        progress.advance(start)
        rows = waiting[start : start + PAIRS_AT_ONCE]
        offer_ids = table.select(rows).offers()
        features = describe_pairs(
            table,
            rows,
            models.networks,
            offer_ids=offer_ids,
            listings=load_listings(offer_ids),
            progress=progress,
        )
        weigh_pairs(table, rows, features, model)
        progress.advance(len(rows))

    offers = Offers.load(table.offers())
    graph = offers.graph(table.keys)
    table.rows["probability"], table.rows["rivalry"] = verdicts_with_passengers(
        model,
        graph,
        passengers=passengers_among(offers),
        evidence=table.rows["evidence"].astype(float),
        correction=table.rows["correction"],
        conflicts=table.rows["conflict"],
        known=offers.knowledge(),
    )


def compare_groups(
    table: PairTable, models: Models, progress: Progress, *, among: Ints | None = None
) -> None:
    """Add and score the pairs that it takes to compare group with group."""
    for _ in range(GROUP_PASSES):
        offers = Offers.load(table.offers())
        graph, known = offers.graph(table.keys), offers.knowledge()
        scores = np.where(table.rows["conflict"] >= Conflict.VETO, 0, table.rows["probability"])
        scores = with_known_probabilities(scores, known.labels(graph.left, graph.right))
        groups = likely_groups(graph, scores, known, models.decision.habits)
        missing = offers.stored(missing_pairs(graph, scores, groups))
        if among is not None:
            missing = missing[np.isin(split_keys(missing), among).any(axis=0)]
        if not len(missing):
            return
        table.add(missing)
        score_pairs(table, models, progress)
