from collections import defaultdict

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction

from engines.versions.gate import FEWEST_ANSWERS
from engines.versions.selectors import active_version
from jobs.models import Job
from matcher.core.features.comparer import Comparer
from matcher.grouping.rules import Rules
from matcher.models import CatalogState, Pair, Question
from matcher.names import DECISION_MODEL, JOB
from matcher.pipeline import after_answers, refitting, runs
from matcher.pipeline import sample as training_sample
from matcher.pipeline.rescoring import RULED_OUT
from matcher.review.questions.audit_results import SAMPLED_FROM
from matcher.store.stored_models import Models
from matcher.store.studies import FOLDER
from reviews.services import undo_decision


@pytest.fixture
def answer(trained, right_answers):
    return lambda count: trained.label(*right_answers(trained.queue()[:count]))


@pytest.fixture
def compared(monkeypatch):
    """How many pairs each comparison had."""
    counts, compare = [], Comparer.compare

    def counting(self, left, right, **given):
        counts.append(len(left))
        return compare(self, left, right, **given)

    monkeypatch.setattr(Comparer, "compare", counting)
    return counts


def scores(*columns):
    rows = Pair.objects.values_list("left", "right", *columns or ["probability"])
    return {(*row[:2], at): value for row in rows for at, value in enumerate(row[2:])}


def study():
    return active_version(DECISION_MODEL).statistics["study"]["file"]


@pytest.fixture
def run_as_a_full_rescoring(trained, compared, monkeypatch):
    """A function that runs, and checks the results against those of comparing all pairs again."""

    def results():
        trained.run()
        products = defaultdict(set)
        for name, product in trained.product_ids().items():
            products[product].add(name)
        stored = scores("probability", "correction", "conflict", "findings")
        return stored, set(map(frozenset, products.values())), trained.queue()

    def run():
        with transaction.atomic(), monkeypatch.context() as patch:
            for step in "store_pairs", "note_scored":
                patch.setattr(after_answers, step, lambda *_: None)
            full_scores, *full = results()
            assert sum(compared) >= Pair.objects.count()
            transaction.set_rollback(True)
        compared.clear()
        found_scores, *found = results()
        assert found_scores == pytest.approx(full_scores, abs=1e-4)
        assert found == full

    return run


def test_a_model_of_new_answers_scores_all_without_comparing_again(
    trained, answer, compared, run_as_a_full_rescoring
):
    first, before = study(), scores()
    answer(60)

    run_as_a_full_rescoring()

    assert (active_version(DECISION_MODEL).number, study()) == (2, first)
    assert sum(compared) < len(before) / 50
    assert scores() != pytest.approx(before, abs=0.05)


def test_offers_that_changed_since_the_study_are_compared_again(
    trained, right_answers, sample, run_as_a_full_rescoring
):
    first, rows = study(), [row for row, _ in sample.values()]
    trained.upload(rows[0] | {"price": "9999"}, rows[1] | {"id": "new", "seller": "newcomer"})
    trained.set(sales_talk=rows[2]["title"].split()[0])
    trained.run()
    trained.upload(rows[3] | {"title": rows[4]["title"]})
    trained.label(*right_answers([pair for pair in trained.queue() if "new" not in pair][:40]))

    run_as_a_full_rescoring()

    assert (active_version(DECISION_MODEL).number, study()) == (2, first)


def test_a_model_with_trees_is_refitted_too(
    trained, sample, answer, compared, every_answer_trains, monkeypatch, run_as_a_full_rescoring
):
    monkeypatch.setattr(runs, "is_due", lambda *_: False)  # the networks take long
    trained.adopt(**{name: f"p{sample[name][1]}" for name in list(sample)[:200]})
    trained.run()
    first, before = study(), active_version(DECISION_MODEL)
    assert Models(before).decision.pair.trees.text
    compared.clear()
    answer(10)

    run_as_a_full_rescoring()

    assert (active_version(DECISION_MODEL).number, study()) == (before.number + 1, first)
    assert sum(compared) < Pair.objects.count() / 50


@pytest.mark.parametrize("reason", ["damaged", "many answers"])
def test_the_catalog_is_studied_again(trained, answer, monkeypatch, reason):
    first = study()
    if reason == "damaged":
        default_storage.delete(first)
        default_storage.save(first, ContentFile(b"PK"))
    else:
        monkeypatch.setattr(refitting, "ANSWERS_FOR_A_STUDY", 40)
    answer(40)

    trained.run()

    assert study() != first
    assert [f"{FOLDER}/{name}" for name in default_storage.listdir(FOLDER)[1]] == [study()]


def test_an_answer_and_its_undo_rescore_their_neighbourhood_alone(trained, curator, compared):
    before, rules = scores(), Rules().fingerprint
    decision = trained.decide(trained.queue()[0], "same", curator)

    trained.run()

    assert 0 < sum(compared) < len(before) / 10
    assert Rules().fingerprint == rules
    assert scores() != pytest.approx(before, abs=1e-3)
    undo_decision(decision_id=decision.pk, curator=curator)
    trained.run()
    after = scores()
    assert {key: after[key] for key in before} == pytest.approx(before, abs=0.01)


def test_an_audit_that_moves_no_threshold_regroups_nothing_else(trained, monkeypatch):
    audit = Question.objects.filter(audited_probability__gt=0.99).first()
    trained.label(((audit.left.external_id, audit.right.external_id), 1))
    untried = []
    monkeypatch.setattr(runs, "group_offers", lambda **_: untried.append(Rules().are_untried))

    trained.run()

    assert (len(Rules().automation.audits), untried) == (1, [False])


def test_in_a_large_catalog_the_best_questions_come_first_and_a_worker_does_the_rest(
    trained, answer, monkeypatch
):
    monkeypatch.setattr(training_sample, "MOST_TRAINING_OFFERS", 100)
    monkeypatch.setattr(after_answers, "FIRST_QUESTIONS", 5)
    monkeypatch.setattr(runs, "live_workers", lambda: ["one"])
    answer(FEWEST_ANSWERS + 15)
    Job.objects.all().delete()
    before, products = scores(), trained.product_ids()
    best = Question.objects.filter(audited_probability=None).order_by("-priority", "pk")
    # A score that stands at a cap would not show that it was given again.
    moving = [(*each.pair, 0) for each in best[:5] if before[*each.pair, 0] < 0.98]

    trained.run()

    early = {key: value for key, value in scores().items() if value != before[key]}
    assert moving
    assert early.keys() >= set(moving)
    assert len(early) < len(before) / 10
    assert trained.product_ids() == products
    assert Rules().are_withheld
    assert Job.objects.filter(kind=JOB).exists()

    trained.run()

    late = scores()
    assert {key: late[key] for key in early} == pytest.approx(early, abs=0.01)
    possible = [key for key in before if RULED_OUT <= before[key] < 0.98]
    assert sum(late[key] != before[key] for key in possible) > len(possible) / 2
    assert not Rules().are_withheld


def test_in_a_large_catalog_answers_leave_alone_the_pairs_that_are_ruled_out(
    trained, answer, compared, monkeypatch
):
    monkeypatch.setattr(training_sample, "MOST_TRAINING_OFFERS", 100)
    monkeypatch.setattr(after_answers, "FIRST_QUESTIONS", 5)
    answer(FEWEST_ANSWERS + 15)
    before = scores()
    trained.run()
    sparing, products, comparisons = scores(), trained.product_ids(), sum(compared)
    compared.clear()

    CatalogState.note(scored_under="", weighed_under="")
    trained.run()

    spared = [key for key in before if sparing[key] == before[key] < RULED_OUT]
    assert len(spared) > len(before) / 4
    assert comparisons < sum(compared) - len(spared) / 2
    assert sparing == pytest.approx(scores(), abs=SAMPLED_FROM / 2)
    assert trained.product_ids() == products
