from dataclasses import replace

import pytest
from django.utils import timezone
from sklearn.metrics import log_loss

from catalog.models import Offer
from catalog.policies.services import load_policies
from engines.versions.gate import FEWEST_ANSWERS
from engines.versions.selectors import active_version, versions
from engines.versions.services import roll_back, unpin
from jobs import outbox
from jobs.models import Job
from matcher.models import Pair
from matcher.names import DECISION_MODEL, TEXT_MODEL
from matcher.pipeline import training
from matcher.pipeline.material import Material, is_behind
from matcher.review.answers.acts import evidence_wanted
from reviews.services import record_batch, undo_decision


@pytest.fixture
def answer(trained, right_answers):
    """A function that answers the next questions of the queue."""
    return lambda count: trained.label(*right_answers(trained.queue()[:count]))


def probabilities():
    return {row[:2]: row[2] for row in Pair.objects.values_list("left", "right", "probability")}


def test_answers_retrain_the_decision_model_alone_and_rescore(trained, answer, work_off):
    first, scores = active_version(DECISION_MODEL), probabilities()

    answer(40)
    outbox.drain()
    assert Job.objects.get(kind="match").run_after > timezone.now()
    work_off()

    active = active_version(DECISION_MODEL)
    assert (active.number, active.statistics["answers"]) == (first.number + 1, 40)
    assert not versions(TEXT_MODEL).exists()
    assert probabilities() != scores


def test_answers_improve_the_scores_of_pairs_that_nobody_answered(trained, right_answers):
    before, answered = probabilities(), trained.queue()[:60]
    trained.label(*right_answers(answered))
    trained.run()
    after, names = probabilities(), dict(Offer.objects.values_list("pk", "external_id"))

    # An answer also settles the pairs that follow from it, so its offers are left out altogether.
    seen = {name for pair in answered for name in pair}
    others = [key for key in before.keys() & after if not seen & {names[pk] for pk in key}]
    truth = [same for _, same in right_answers([(names[a], names[b]) for a, b in others])]
    losses = [log_loss(truth, [scores[key] for key in others]) for scores in (before, after)]

    assert sum(truth) >= 20
    assert losses[1] < 0.9 * losses[0]


def test_few_answers_train_nothing_and_a_grid_is_one_of_them(trained, answer, curator, monkeypatch):
    monkeypatch.setattr(training, "fit_verdict", None)
    answer(FEWEST_ANSWERS - 2)
    grid = [trained.item(pair).pk for pair in trained.queue()[-5:]]
    record_batch(item_ids=grid, curator=curator, verdict="different")

    trained.run()

    assert versions(DECISION_MODEL).count() == 1
    assert not is_behind(Material.survey())
    answer(1)
    assert is_behind(Material.survey())


def test_the_notice_counts_each_answer_down(trained, answer):
    before = evidence_wanted(load_policies()).missing

    answer(3)

    assert evidence_wanted(load_policies()).missing == before - 3


def test_a_model_does_not_outlast_the_answers_that_it_learned(trained, curator, right_answers):
    first, decisions = active_version(DECISION_MODEL), []
    for _ in range(FEWEST_ANSWERS):
        [(pair, same)] = right_answers(trained.queue()[:1])
        decisions.append(trained.decide(pair, "same" if same else "different", curator))
    trained.run()
    assert active_version(DECISION_MODEL) != first

    for decision in reversed(decisions):
        undo_decision(decision_id=decision.pk, curator=curator)
    trained.run()

    assert active_version(DECISION_MODEL) == first


def test_the_same_answers_are_never_trained_on_twice(
    trained, curator, monkeypatch, every_answer_trains
):
    first = active_version(DECISION_MODEL)
    decision = trained.decide(trained.queue()[0], "same", curator)
    trained.run()
    assert active_version(DECISION_MODEL) != first
    monkeypatch.setattr(training, "fit_verdict", None)

    undo_decision(decision_id=decision.pk, curator=curator)
    trained.run()

    assert active_version(DECISION_MODEL) == first
    assert versions(DECISION_MODEL).count() == 2


def test_a_clearly_worse_model_is_refused_once(trained, answer, monkeypatch):
    first, fit = active_version(DECISION_MODEL), training.fit_verdict

    def fit_badly(*material, **options):
        good = fit(*material, **options)
        return replace(good, on_trial=8 - 16 * good.labels)

    monkeypatch.setattr(training, "fit_verdict", fit_badly)
    answer(60)
    trained.run()
    monkeypatch.setattr(training, "fit_verdict", None)
    trained.run()

    assert active_version(DECISION_MODEL) == first
    assert versions(DECISION_MODEL).get(status="refused").refusal


def test_a_rollback_holds_through_new_answers_until_it_is_lifted(
    trained, answer, work_off, every_answer_trains
):
    first = active_version(DECISION_MODEL)
    answer(5)
    work_off()

    roll_back(kind=DECISION_MODEL)
    answer(5)
    work_off()
    assert active_version(DECISION_MODEL) == first

    unpin(kind=DECISION_MODEL)
    work_off()
    assert active_version(DECISION_MODEL).statistics["answers"] == 10


def test_a_policy_change_regroups_by_itself_without_training(trained, work_off):
    products = len(set(trained.product_ids().values()))

    # It changes most of this small catalog, and would otherwise wait for an admin.
    trained.set(merge_at=0.3, hold_above=1)
    work_off()

    assert len(set(trained.product_ids().values())) < products
    assert versions(DECISION_MODEL).count() == 1


def test_large_catalog_is_counted_again_for_a_large_change_or_after_some_minutes(
    market, monkeypatch
):
    monkeypatch.setattr("catalog.extent.LARGE_FROM", 1)
    market.add("ab")
    assert Material.survey(few_changes=True).sizes["offers"] == 2
    market.add("c")
    assert Material.survey(few_changes=True).sizes["offers"] == 2
    assert Material.survey().sizes["offers"] == 3

    market.add("d")
    monkeypatch.setattr("matcher.pipeline.material.SECONDS_BETWEEN_SCANS", 0)
    assert Material.survey(few_changes=True).sizes["offers"] == 4
