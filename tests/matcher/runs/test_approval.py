"""The switch, and runs that wait for an admin."""

import pytest
from django.utils.module_loading import import_string

from catalog.policies.pause import set_paused
from common.errors import Refused
from common.progress import SILENT
from engines.versions.models import ModelVersion
from jobs import outbox
from jobs.models import Job
from jobs.registry import KINDS
from matcher.models import OfferState, Run
from matcher.pipeline import grouping
from matcher.review.answers.arranging import Arrangement, merge_products, split_offers
from matcher.runs.approval import approve_run, discard_run, going_ahead
from reviews.services import undo_decision
from tests.support.bad_days import group, settle

BEFORE = ["ab", "cd", "e", "f", "g", "h"]
RECKLESS = ["abcd", "ef", "g", "h"]
ENGINES = ("match", "anomalies", "recall")


@pytest.fixture
def strict(market):
    market.set(hold_from=0)
    settle(market)
    assert market.groups() == BEFORE, "the first run goes ahead"
    return market


@pytest.fixture
def held(strict):
    strict.set(merge_at=0.3)
    return group()


@pytest.fixture(params=["paused", "held", "not yet run"])
def withheld(request, strict):
    strict.set(merge_at=0.3)
    if request.param != "not yet run":
        set_paused(paused=request.param == "paused")
        group()
    return strict


def test_a_run_that_would_change_too_much_waits_with_examples(market, held):
    assert market.groups() == BEFORE
    assert (held.status, held.at_stake, held.published) == (Run.Status.AWAITS_APPROVAL, 4, 6)
    assert [each["merges"] for each in held.examples] == [True, True]
    assert not KINDS["match"].pending()
    assert group() == held


def test_an_approved_run_goes_ahead(market, held, admin):
    approve_run(run_id=held.pk, admin=admin, at_stake=4)
    assert KINDS["match"].pending()

    run = group()

    assert market.groups() == RECKLESS
    assert (run, run.status, run.ruled_by) == (held, Run.Status.APPLIED, admin.username)


def test_an_approval_covers_only_what_was_shown(market, held, admin):
    with pytest.raises(Refused, match="Look again"):
        approve_run(run_id=held.pk, admin=admin, at_stake=3)
    approve_run(run_id=held.pk, admin=admin)
    market.scores(gh=0.9)

    assert group().status == Run.Status.AWAITS_APPROVAL
    assert market.groups() == BEFORE


def test_a_discarded_run_is_not_tried_again(market, held, admin):
    discard_run(run_id=held.pk, admin=admin)

    assert group().status == Run.Status.DISCARDED
    assert market.groups() == BEFORE
    assert "ef" in market.asked()
    with pytest.raises(Refused, match="does not await approval"):
        approve_run(run_id=held.pk, admin=admin)


def test_mending_the_policy_ends_the_hold(market, held):
    market.set(merge_at=0.9)

    assert group().status == Run.Status.OVERTAKEN
    assert market.groups() == BEFORE


def test_the_run_command_goes_ahead(market, held):
    with going_ahead():
        group()

    assert market.groups() == RECKLESS


@pytest.mark.parametrize("policy", [{"hold_from": 5}, {"hold_above": 0.7}, {"shadow": True}])
def test_few_products_a_small_share_and_shadow_hold_nothing(strict, policy):
    strict.set(merge_at=0.3, **policy)
    group()

    assert strict.groups() == RECKLESS


def test_a_run_for_some_offers_regroups_only_those(market):
    settle(market)
    market.set(merge_at=0.3)

    group(offer_ids=[market.offer("e").pk])
    assert market.groups() == ["ab", "cd", "ef", "g", "h"]
    group()
    assert market.groups() == RECKLESS


def test_a_run_for_some_offers_waits_with_a_held_one(market, held):
    market.set(hold_from=3)

    assert group(offer_ids=market.keys("ef")).status == Run.Status.AWAITS_APPROVAL
    assert market.groups() == BEFORE


def test_a_decision_and_its_undoing_apply_none_of_what_is_withheld(withheld, curator):
    before = withheld.product_ids()

    decision = withheld.decide("ag", "same", curator)
    assert withheld.groups() == ["abg", "cd", "e", "f", "h"]
    undo_decision(decision_id=decision.pk, curator=curator)
    assert withheld.product_ids() == before


def test_merges_and_splits_by_hand_are_undone_while_automation_is_withheld(strict, curator):
    before = strict.product_ids()
    one, other = (strict.offer(name).product_id for name in "ce")
    seal = Arrangement.merge(one, other).seal
    merged = merge_products(one=one, other=other, curator=curator, seal=seal)
    strict.set(merge_at=0.3, paused=True)
    what = {"product": strict.offer("a").product_id, "leaving": strict.keys("b"), "singly": True}
    parted = split_offers(**what, curator=curator, seal=Arrangement.split(**what).seal)
    assert strict.groups() == ["a", "b", "cde", "f", "g", "h"]

    for decisions in (merged, parted):
        undo_decision(decision_id=decisions[0].pk, curator=curator)

    assert strict.product_ids() == before


def test_no_engine_works_during_a_pause_and_all_start_after_it(market):
    market.add("ab")
    set_paused(paused=True)
    outbox.drain()
    for kind in ENGINES:
        import_string(KINDS[kind].handler)(progress=SILENT)
        assert not KINDS[kind].pending()
    assert not OfferState.objects.exists()
    assert not ModelVersion.objects.exists()
    Job.objects.all().delete()

    set_paused(paused=False)
    outbox.drain()

    assert set(ENGINES) <= set(Job.objects.values_list("kind", flat=True))


def test_a_pause_stops_a_run_between_two_batches(market, monkeypatch):
    settle(market)
    market.set(merge_at=0.3)
    regroup = grouping.regroup

    def pausing(**options):
        plan = regroup(**options)
        set_paused(paused=True)
        return plan

    with monkeypatch.context() as patch:
        patch.setattr(grouping, "REGROUPED_AT_ONCE", 1)
        patch.setattr(grouping, "LONG_RUN_TURN", 1)
        patch.setattr(grouping, "regroup", pausing)
        assert group().finished_at is None
    assert market.groups() == ["abcd", "e", "f", "g", "h"]
    set_paused(paused=False)
    group()
    assert market.groups() == RECKLESS
