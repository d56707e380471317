"""Scores the pairs that a file lists, and stores nothing."""

import numpy as np
from scipy.special import expit

from catalog.exports import ExportTable
from common.arrays import Floats, Ints
from common.errors import Refused
from common.progress import Progress
from feeds.tables import Source
from matcher.core.candidates.photo_evidence import photo_logits
from matcher.core.graph import pair_keys, split_keys
from matcher.engine import ENGINE
from matcher.grouping.rules import AppliedRules, Rules
from matcher.models import CatalogState
from matcher.pipeline.networks import text_network
from matcher.pipeline.scoring import read_titles, score_pairs
from matcher.store.offers import Offers, id_array
from matcher.store.pair_files import COLUMNS, read_pairs
from matcher.store.pair_table import PairTable
from matcher.store.stored_models import Models
from matcher.store.surroundings import surroundings


def score_file(source: Source, *, progress: Progress) -> ExportTable:
    listed = list(read_pairs(source))
    for pair in listed:
        if pair.fault:
            raise Refused(f"Row {pair.row.number}: {pair.fault}")
    keys = pair_keys(
        *np.array([(pair.left, pair.right) for pair in listed], np.int64).reshape(-1, 2).T
    )
    table, probabilities = score_keys(keys, progress=progress)
    at = np.searchsorted(table.keys, keys)
    outputs = network_probabilities(table.select(at))
    scores = np.column_stack([probabilities[at], *outputs.values()]).tolist()
    rows = (
        (*(pair.row.values[name] for name in COLUMNS), *map(_written, row))
        for pair, row in zip(listed, scores, strict=True)
    )
    return (*COLUMNS, "probability", *outputs), rows


def network_probabilities(table: PairTable) -> dict[str, Floats]:
    """What the titles alone and the photos alone say; NaN without two photos."""
    by_photo = photo_logits(table.rows["photo_cosine"], table.rows["inliers"])
    return {"text": expit(table.rows["text"].astype(float)), "photo": expit(by_photo.astype(float))}


def _written(probability: float) -> float | None:
    return None if np.isnan(probability) else round(probability, 8)


def score_keys(keys: Ints, *, progress: Progress) -> tuple[PairTable, np.ndarray]:
    """These pairs among their neighbours, with the probabilities that the policies go by."""
    models = Models.active()
    if models is None:
        raise Refused("No model is trained yet. Run `sortiment run` first.")
    table = surroundings(np.union1d(*split_keys(keys)))
    table.add(keys)
    # Stored scores may be older than the models or the offers.
    changed = id_array(ENGINE.unscored().values_list("pk", flat=True))
    other_networks = CatalogState.load().networks != models.networks.key
    table.forget_outputs(table.touches(changed) | other_networks)
    table.rows["evidence"] = np.nan
    score_pairs(table, models, progress)
    if not models.networks.reads_titles:
        read_titles(table, np.searchsorted(table.keys, keys), text_network(models, progress))
    offers = Offers.load(table.offers())
    scores = AppliedRules(Rules(), offers, offers.graph(table.keys), table).scores
    return table, np.where(np.equal(*split_keys(table.keys)), 1, scores)
