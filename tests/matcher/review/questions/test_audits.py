from dataclasses import asdict, replace

import numpy as np
import pytest

from catalog.products.membership import Cause
from matcher.automation.earned_automation import earned_automation
from matcher.core.automation.backoff import Audit
from matcher.core.automation.cells import Kind
from matcher.core.automation.findings import Finding
from matcher.core.automation.thresholds import Automation
from matcher.core.clustering.linkage import NEVER
from matcher.core.features.conflicts import Conflict
from matcher.grouping.regrouping import regroup
from matcher.grouping.rules import Rules
from matcher.models import CatalogState, Pair, Question
from matcher.review.questions import audits
from matcher.review.questions.audit_results import answered_samples, audit_results
from matcher.review.questions.audits import OPEN_AT_ONCE, SAMPLES_AT_ONCE, draw_audits
from matcher.store.departments import Departments
from reviews.services import undo_decision

CERTAIN = 0.999


def estimate_automation():
    automation = Automation.estimate(np.full(100, CERTAIN), answers=0)
    CatalogState(
        pk=1, automation=asdict(replace(automation, audits=audit_results(Departments())))
    ).save()


def add_pairs(market, prefix, probabilities, **columns):
    pairs = [(f"{prefix}{n}a", f"{prefix}{n}b") for n in range(len(probabilities))]
    market.add([name for pair in pairs for name in pair], **columns)
    for pair, probability in zip(pairs, probabilities, strict=True):
        market.compare(pair, probability)
    return pairs


@pytest.fixture
def merges(market):
    """More automatic merges than are audited at once."""
    estimate_automation()
    pairs = add_pairs(market, "sure", [CERTAIN] * 30)
    market.regroup()
    assert len(set(market.product_ids().values())) == len(pairs)
    return pairs


def test_audits_are_spread_among_the_questions_and_hide_their_score(market, merges):
    add_pairs(market, "doubt", np.linspace(0.5, 0.9, 12))
    market.set(audit_share=0.25)
    market.regroup()

    first = market.queue()[:16]
    assert [at for at, pair in enumerate(first) if pair in merges] == [3, 7, 11, 15]
    assert market.item(first[3]).payload["blind"]


def test_open_audits_stay_open_until_audits_are_turned_off(market, merges):
    audits = market.queue()
    market.regroup()
    assert market.queue() == audits != []

    market.set(audit_share=0)
    market.regroup()
    assert market.queue() == []


def test_a_label_from_a_file_counts_as_an_audit_only_where_one_was_open(market, merges):
    audited = market.queue()[0]
    unaudited = next(pair for pair in merges if pair not in market.queue())

    market.label((audited, 1), (unaudited, 0))

    assert audit_results(Departments()) == [Audit(CERTAIN, right=True)]


def test_a_failed_audit_splits_the_product_and_undo_takes_both_back(market, merges, curator):
    pair, before = market.queue()[0], market.product_ids()

    decision = market.decide(pair, "different", curator)
    assert not market.together(*pair)
    assert audit_results(Departments()) == [Audit(CERTAIN, right=False)]

    undo_decision(decision_id=decision.pk, curator=curator)
    assert (market.product_ids(), audit_results(Departments())) == (before, [])
    assert pair in market.queue()


def test_failed_audits_send_new_pairs_to_review_and_part_no_other_merge(market, merges):
    failed = market.queue()[:3]
    market.label(*((pair, 0) for pair in failed))

    estimate_automation()
    [new] = add_pairs(market, "new", [CERTAIN])
    market.regroup()

    assert Rules().thresholds(None)[Kind.WORDING] == NEVER
    assert {pair for pair in merges if not market.together(*pair)} == set(failed)
    assert not market.together(*new)
    assert new in market.queue()


def test_a_failing_department_stops_there_and_for_that_evidence_alone(market):
    estimate_automation()
    food = add_pairs(market, "food", [CERTAIN] * 10, product_type="Food > Rice")
    books = add_pairs(market, "book", [CERTAIN] * 10, product_type="Books")
    market.regroup()
    before, failed = market.product_ids(), food[:4]

    market.label(*((pair, 0) for pair in failed), *((pair, 1) for pair in books[:4]))
    assert [each.name for each in earned_automation().backed_off] == ["Food"]
    estimate_automation()
    worded, barcoded = add_pairs(market, "pasta", [CERTAIN] * 2, product_type="Food > Pasta")
    Pair.objects.filter(left=market.offer(barcoded[0])).update(findings=Finding.SAME_IDENTIFIER)
    [book] = add_pairs(market, "novel", [CERTAIN], product_type="Books")
    market.regroup()

    after = market.product_ids()
    assert {name for name in before if after[name] != before[name]} == {b for _, b in failed}
    assert [market.together(*pair) for pair in (worded, barcoded, book)] == [False, True, True]
    assert worded in market.queue()


def test_pairs_that_nobody_is_asked_about_are_sampled_blind_and_are_no_audits(market):
    market.set(review_at=0.6)
    unasked = add_pairs(market, "low", [0.4] * 30)
    market.regroup()

    sampled = market.queue()
    assert len(sampled) == SAMPLES_AT_ONCE
    assert set(sampled) < set(unasked)
    assert all(market.item(pair).payload["blind"] for pair in sampled)
    market.label((sampled[0], 1), (sampled[1], 0))
    assert (answered_samples().count(), audit_results(Departments())) == (2, [])


def test_a_doubted_merge_is_no_audit_and_leads_the_queue(market, merges):
    audited = market.queue()[-1]
    market.compare(audited, 0.1)
    market.regroup()

    assert market.queue()[0] == audited
    assert not market.item(audited).payload["blind"]
    market.label((audited, 0))
    assert audit_results(Departments()) == []


def test_merges_that_a_higher_threshold_undoes_are_all_asked_about(market):
    market.set(merge_at=0.9)
    merges = add_pairs(market, "sure", [CERTAIN] * 30)
    market.regroup()

    market.set(merge_at=1)
    market.regroup()

    assert set(market.queue()) == set(merges)


def test_auto_leaves_a_doubted_pair_to_a_curator_however_likely(market):
    estimate_automation()
    market.add("ab")
    market.compare("ab", CERTAIN, conflict=Conflict.DOUBT)
    market.regroup()

    assert (market.groups(), market.asked()) == (["a", "b"], ["ab"])


def test_drawing_among_new_merges_alone_opens_what_drawing_among_all_would(market):
    def audited():
        return set(Question.objects.exclude(audited_probability=None).values_list("left", "right"))

    estimate_automation()
    add_pairs(market, "old", [CERTAIN] * (OPEN_AT_ONCE + 5))
    market.regroup()
    before = audited()
    new = [key for pair in add_pairs(market, "new", [CERTAIN] * 20) for key in market.keys(pair)]
    regroup(offer_ids=new, cause=Cause("run", "test"))

    draw_audits(Rules(), regrouped=np.array(new))
    after = audited()
    draw_audits(Rules())

    assert before != after == audited()
    assert len(after) == OPEN_AT_ONCE


def test_a_small_run_replaces_answered_audits_without_reading_every_merge(
    market, merges, curator, monkeypatch
):
    monkeypatch.setattr(audits, "OPEN_AT_ONCE", 3)
    monkeypatch.setattr(audits, "NOTED_AUDITS", 5)
    draw_audits(Rules())
    read, sizes = audits._read, []
    monkeypatch.setattr(audits, "_read", lambda p: (sizes.append(len(rows := read(p))), rows)[1])

    for _ in range(3):
        market.decide(market.queue()[0], "same", curator)
        draw_audits(Rules(), regrouped=np.empty(0, int))
        assert len(market.queue()) == 3

    assert sizes == [5, 4, 3, len(merges)]
