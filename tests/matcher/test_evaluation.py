from itertools import combinations

import pytest

from common.progress import SILENT
from feeds.reports import Report
from matcher.evaluation.files import LABEL_COLUMNS, evaluate_file
from matcher.evaluation.results import Options
from tests.support.matching import csv_file


@pytest.fixture
def evaluate(trained, sample, product, tmp_path):
    """Measures against every pair among one product's offers and a few others."""
    pairs = list(combinations(dict.fromkeys([*product, *list(sample)[:8]]), 2))
    rows = [(*trained.named(p), int(sample[p[0]][1] == sample[p[1]][1])) for p in pairs]
    path = tmp_path / "pairs.csv"
    path.write_bytes(csv_file(LABEL_COLUMNS, [*rows, rows[0]]).getvalue())

    def run(**options):
        found = evaluate_file(path, options=Options(**options), report=Report(), progress=SILENT)
        return found.metrics, {each["name"]: each for each in found.metrics["results"]}

    run.pairs = pairs
    return run


def test_pairs_are_measured_by_each_score_and_each_policy(evaluate):
    metrics, results = evaluate(merge_at=["0.5"])
    _, checked = evaluate(merge_at=["0.5"], policies={"must_agree": "title"})

    assert metrics["pairs"] == len(evaluate.pairs)
    assert {"probability", "text", "policy in force"} < results.keys()
    assert results["probability"]["f1"] > 0.7
    assert checked["must_agree=title merge_at=0.5"]["recall"] < results["merge_at=0.5"]["recall"]
    assert checked["probability"] == results["probability"]


def test_pairs_that_the_model_learned_are_counted_and_can_be_left_out(
    evaluate, trained, right_answers, every_answer_trains
):
    by_barcodes = evaluate()[0]["trained_on"]
    bare = next(pair for pair in evaluate.pairs if not trained.offer(pair[1]).gtin)
    trained.label(*right_answers([bare]))
    trained.run()

    assert evaluate()[0]["trained_on"] == by_barcodes + 1
    unseen, _ = evaluate(leave_out_known=True)
    assert (unseen["pairs"], unseen["trained_on"]) == (len(evaluate.pairs) - by_barcodes - 1, 0)
