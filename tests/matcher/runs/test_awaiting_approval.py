"""While a run awaits approval, new offers are matched, and nothing that waits slips through."""

from collections import defaultdict
from heapq import nlargest
from importlib import import_module

import pytest
from django.apps import apps

from common.progress import SILENT
from matcher import triggers
from matcher.models import CatalogState, OfferState, Run
from matcher.pipeline.runs import run
from matcher.runs.approval import approve_run
from matcher.runs.reverts import revert_run
from matcher.runs.selectors import awaiting_approval
from matcher.work import is_matched
from tests.support.arranging import appeal
from tests.support.bad_days import group, settle
from tests.support.versions import version

BEFORE = ["ab", "cd", "e", "f", "g", "h"]


@pytest.fixture
def market(market):
    """Four changed products are too many."""
    market.set(hold_from=4)
    return market


@pytest.fixture
def waiting(market):
    settle(market)
    market.set(merge_at=0.3)
    assert group().status == Run.Status.AWAITS_APPROVAL
    return awaiting_approval()


def arrive(market, ids, *, seller=None, **scores):
    market.add(ids, **({"seller": seller} if seller else {}))
    market.scores(**scores)


@pytest.mark.parametrize("small_upload", [False, True])
def test_a_new_offer_joins_its_product_and_the_run_waits_on(market, waiting, small_upload):
    before = market.product_ids()
    arrive(market, "x", ax=0.99, bx=0.99)

    group(offer_ids=market.keys("x") if small_upload else None)

    assert market.product_ids() == before | {"x": before["a"]}
    assert is_matched(market.offer("x"))
    now = awaiting_approval()
    assert (now, now.at_stake, now.waiting_since) == (waiting, 4, waiting.waiting_since)
    assert not triggers.has_work()


def test_new_offers_that_come_with_the_change_are_matched_too(market):
    settle(market)
    market.set(merge_at=0.3)
    arrive(market, "xy", xy=0.99)

    group()

    assert (market.groups(), bool(awaiting_approval())) == ([*BEFORE, "xy"], True)


def test_the_waiting_policy_merges_no_new_offer_until_it_is_approved(market, waiting, admin):
    arrive(market, "x", hx=0.6)
    group()
    assert market.groups() == [*BEFORE, "x"]
    assert "hx" in market.asked()

    approve_run(run_id=waiting.pk, admin=admin)
    group()
    assert market.groups() == ["abcd", "ef", "g", "hx"]


def test_a_new_offer_does_not_bridge_two_products(market, waiting):
    arrive(market, "x", ex=0.99, fx=0.98)

    group()

    assert market.groups() == ["ab", "cd", "ex", "f", "g", "h"]


def test_a_stricter_policy_that_waits_already_holds_for_new_offers(market):
    settle(market)
    market.set(merge_at=0.98, hold_from=2)
    group()
    arrive(market, "x", hx=0.95)

    group()
    assert (market.groups(), "hx" in market.asked()) == ([*BEFORE, "x"], True)

    market.set(merge_at=0.9, hold_from=4)
    group()
    assert market.together(*"hx")


def test_a_model_that_waits_merges_only_what_is_practically_certain(market, waiting):
    arrive(market, "xy", gx=0.999, hy=0.95)

    group(version())

    assert market.groups() == ["ab", "cd", "e", "f", "gx", "h", "y"]


@pytest.mark.parametrize("seller", ["one", None])
def test_a_flood_waits_whole_and_later_offers_pass_it(market, seller):
    settle(market)
    arrive(market, "uvw", seller=seller, eu=0.99, fv=0.99, gw=0.99)
    group()
    arrive(market, "x", hx=0.99)

    group()
    group()

    assert market.groups() == ["ab", "cd", "e", "f", "g", "hx", "u", "v", "w"]
    assert awaiting_approval().at_stake == 6


def test_a_flood_in_small_uploads_is_stopped_and_other_sellers_are_not(market, waiting):
    for pair in ("gu", "hv"):
        arrive(market, pair[1], seller="one", **{pair: 0.99})
        group()
    arrive(market, "w", seller="one", ew=0.99)
    arrive(market, "x", fx=0.99)

    group()

    assert market.groups() == ["ab", "cd", "e", "fx", "gu", "h", "v", "w"]


def test_what_was_matched_meanwhile_stands_and_can_be_reverted(market, waiting, admin):
    arrive(market, "x", hx=0.99)
    meanwhile = group()
    assert ["merge_at", "", "0.9"] in meanwhile.policies
    market.set(merge_at=0.9)
    market.scores(hx=0.5)
    group()
    assert market.together(*"hx")

    revert_run(run_id=meanwhile.pk, admin=admin)

    assert market.groups() == [*BEFORE, "x"]


def test_the_sweep_finds_a_new_offer_that_was_scored_and_not_placed(market, waiting):
    arrive(market, "x")
    OfferState.objects.create(offer=market.offer("x"), revision=1, identity=[], grouped=False)

    assert triggers.has_work()


def test_an_upgrade_accepts_the_policies_of_the_last_run_that_went_ahead(market, waiting):
    CatalogState.note(accepted_policies=[])

    import_module("matcher.migrations.0007_must_links").accept_what_has_run(apps, None)

    arrive(market, "xy", gx=0.95, hy=0.6)
    group()
    assert market.groups() == ["ab", "cd", "e", "f", "gx", "h", "y"]


def twin_of(sample, name):
    return {**sample[name][0], "seller": "newcomer", "id": "new"}


def test_a_real_upload_is_matched_while_a_reckless_threshold_waits(trained, sample, product):
    before = trained.product_ids()
    trained.set(merge_at=0.01)
    run(progress=SILENT)
    waiting = awaiting_approval()
    trained.upload(twin_of(sample, product[0]))

    run(progress=SILENT)

    assert waiting
    assert awaiting_approval() == waiting
    assert trained.product_ids() == before | {"new": before[product[0]]}


def test_one_upheld_appeal_changes_no_other_product_and_stops_no_matching(trained, sample, curator):
    before, truth = trained.product_ids(), defaultdict(set)
    for name, (_, true_product) in sample.items():
        truth[true_product].add(name)
    whole = (sorted(names) for names in truth.values() if trained.together(*names))
    (appellant, *_), (other, *_) = nlargest(2, whole, key=len)

    appeal(trained, appellant, curator)
    run(progress=SILENT)

    after = trained.product_ids()
    assert after == before | {appellant: after[appellant]}
    assert after[appellant] not in before.values()
    assert not awaiting_approval()

    trained.upload(twin_of(sample, other))
    run(progress=SILENT)
    assert trained.product_ids() == after | {"new": before[other]}
