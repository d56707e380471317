"""The models and the policy, against labelled pairs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from common.arrays import Flags, Floats, Ints
from common.errors import Refused
from common.progress import Progress
from engines.versions.files import read_arrays
from engines.versions.selectors import active_version
from feeds.reports import Report
from matcher import names
from matcher.core.graph import split_keys
from matcher.core.quality.metrics import Tally, recall_at_precision
from matcher.evaluation.pair_scoring import network_probabilities, score_keys
from matcher.evaluation.results import Evaluation, Mistake, Options, nothing_to_measure
from matcher.grouping.rules import AppliedRules, Rules
from matcher.review.answers.labels import read_labels
from matcher.store.offers import Offers, keys_of
from matcher.store.pair_table import PairTable
from matcher.store.stored_models import KNOWN_FILE

EVEN_ODDS = 0.5
HIGH_PRECISION = 0.99
IN_FORCE = "policy in force"


def evaluate_pairs(path: Path, options: Options, report: Report, progress: Progress) -> Evaluation:
    policies = {IN_FORCE: Rules(), **options.trials()}
    keys, truth = _read(path, report, progress)
    around, _ = score_keys(keys, progress=progress)
    offers = Offers.load(around.offers())
    graph = offers.graph(keys)
    known = ~np.isnan(offers.knowledge().labels(graph.left, graph.right))
    if options.leave_out_known:
        fair = ~known & ~np.isin(keys, _training_keys())
        keys, truth, known = keys[fair], truth[fair], known[fair]
        if not len(keys):
            raise Refused("Decisions or imported products settle every pair in the file.")
    table = around.select(np.searchsorted(around.keys, keys))

    scores = {"probability": table.rows["probability"].astype(float)}
    scores |= network_probabilities(table)
    results = [
        _result(name, values[has], values[has] >= EVEN_ODDS, truth[has])
        for name, values in scores.items()
        if (has := ~np.isnan(values)).any()
    ]
    merges = {}
    for name, rules in policies.items():
        checked, merges[name] = _under_policy(table, rules)
        results.append(_result(name, checked, merges[name], truth))
    metrics = {
        "kind": "labels",
        "pairs": len(keys),
        "true_pairs": int(truth.sum()),
        "trained_on": int(np.isin(keys, _training_keys()).sum()),
        "known": int(known.sum()),
        "results": results,
    }
    return Evaluation(metrics, _mistakes(keys, truth, merges))


def _read(path: Path, report: Report, progress: Progress) -> tuple[Ints, Flags]:
    """Each pair once, in the order of the keys."""
    labels: dict[tuple[int, ...], bool] = {}
    for pair, same in read_labels(path, report=report, progress=progress):
        if labels.setdefault(tuple(sorted((pair.left, pair.right))), same) != same:
            report.reject(pair.row.number, None, "An earlier row says the opposite of this pair.")
    if not labels:
        raise nothing_to_measure(report)
    keys = keys_of(list(labels))
    order = np.argsort(keys)
    return keys[order], np.array(list(labels.values()))[order]


def _under_policy(table: PairTable, rules: Rules) -> tuple[Floats, Flags]:
    """The scores, NaN where a check bars the merge, and which pairs would merge on their own."""
    offers = Offers.load(table.offers())
    graph = offers.graph(table.keys)
    applied = AppliedRules(rules, offers, graph, table)
    scores = np.where(applied.merge_scores > 0, applied.merge_scores, np.nan)
    if may_join := applied.may_join:
        pairs = zip(graph.left.tolist(), graph.right.tolist(), strict=True)
        scores[[not may_join([one], [other]) for one, other in pairs]] = np.nan
    thresholds = np.maximum(applied.thresholds[graph.left], applied.thresholds[graph.right])
    return scores, scores >= thresholds


def _result(name: str, scores: Floats, claimed: Flags, truth: Flags) -> dict[str, Any]:
    return {
        "name": name,
        "pairs": len(truth),
        **Tally.of(claimed, truth).metrics(),
        "recall_at_99": recall_at_precision(scores, truth, HIGH_PRECISION),
    }


def _training_keys() -> Ints:
    version = active_version(names.DECISION_MODEL)
    return read_arrays(version, KNOWN_FILE)["keys"] if version else keys_of([])


def _mistakes(keys: Ints, truth: Flags, merges: dict[str, Flags]) -> Iterator[Mistake]:
    left, right = split_keys(keys)
    for name, merged in merges.items():
        for at in np.flatnonzero(merged != truth):
            yield Mistake(int(left[at]), int(right[at]), bool(truth[at]), name)
