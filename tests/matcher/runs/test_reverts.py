"""Taking back a run or a model version."""

import random
from functools import partial
from itertools import combinations

import pytest

from catalog.models import Product
from catalog.sellers import suspend
from common.errors import Refused
from engines.versions.selectors import active_version, is_pinned
from jobs.runner import run_next
from matcher.models import Run
from matcher.review.answers.arranging import Arrangement, merge_products
from matcher.runs import reverts
from matcher.runs.reverts import preview_revert, revert_run, revert_version, unfreeze
from reviews.services import undo_decision
from tests.support.bad_days import group, settle
from tests.support.threads import at_once
from tests.support.versions import version

BEFORE = ["ab", "cd", "e", "f", "g", "h"]


@pytest.fixture
def reckless(market):
    settle(market)
    market.ids = market.product_ids()
    market.set(merge_at=0.3)
    run = group()
    assert market.groups() == ["abcd", "ef", "g", "h"]
    return run


def merge(market, pair, curator):
    one, other = (market.offer(name).product_id for name in pair)
    seal = Arrangement.merge(one, other).seal
    return merge_products(one=one, other=other, curator=curator, seal=seal)


def test_a_run_records_its_policies_and_what_it_changed(reckless):
    assert (reckless.offers_moved, reckless.products_changed) == (3, 4)
    assert ["merge_at", "", "0.3"] in reckless.policies
    assert group() == reckless, "a run that moves nothing leaves no record"


def test_reverting_a_reckless_run_restores_all_but_what_was_decided_since(
    market, reckless, curator, admin
):
    market.decide("gh", "same", curator)
    market.label(("ef", 1), ("cd", 0))

    revert_run(run_id=reckless.pk, admin=admin)

    after = market.product_ids()
    assert market.groups() == ["ab", "c", "d", "ef", "gh"]
    assert after == market.ids | {"d": after["d"], "f": market.ids["e"], "h": market.ids["g"]}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize(("good", "reckless_at"), [(0.8, 0.05), (0.3, 0.99)])
def test_any_reverted_run_gives_back_every_id_and_redirect_for_good(
    market, admin, monkeypatch, seed, good, reckless_at
):
    monkeypatch.setattr(reverts, "MOVES_AT_ONCE", 4)
    chance, names = random.Random(seed), "abcdefghijklmnop"
    market.add(names)
    market.adopt(a="OLD-1", b="OLD-1", c="OLD-2")
    for pair in chance.sample(list(combinations(names, 2)), 28):
        market.compare(pair, chance.random())
    market.set(merge_at=good)
    group()

    def state():
        return market.product_ids(), dict(Product.objects.values_list("pk", "redirect_to"))

    before = state()
    market.set(merge_at=reckless_at)
    run = group()
    assert state() != before

    revert_run(run_id=run.pk, admin=admin)
    assert state() == before
    market.set(review_at=0.02)
    group()
    assert state() == before


def test_the_preview_tells_what_the_revert_does_and_changes_nothing(market, reckless):
    preview = preview_revert([reckless])

    assert (preview.products, preview.splits, preview.merges) == (2, 2, 0)
    assert sorted([size for _, size in each["shown"]] for each in preview.examples) == [
        [1, 1],
        [2, 2],
    ]
    assert market.groups() == ["abcd", "ef", "g", "h"]


def test_a_curator_or_an_admin_can_have_it_done_again(market, reckless, curator, admin):
    revert_run(run_id=reckless.pk, admin=admin)

    market.decide("ef", "same", curator)
    assert market.groups() == ["ab", "cd", "ef", "g", "h"]
    unfreeze(run_id=reckless.pk)
    group()
    assert market.groups() == ["abcd", "ef", "g", "h"]


def test_offers_that_arrive_later_go_with_the_part_that_they_are_like(market, reckless, admin):
    market.add("x")
    market.scores(cx=0.99, dx=0.99, ax=0.4, bx=0.4)
    group()
    revert_run(run_id=reckless.pk, admin=admin)
    market.add("y")
    market.scores(ey=0.99, fy=0.8)
    group()

    assert market.groups() == ["ab", "cdx", "ey", "f", "g", "h"]


def test_a_product_merged_by_a_curator_goes_with_the_offer_that_was_judged(
    market, reckless, curator, admin
):
    market.label(("cg", 1))
    revert_run(run_id=reckless.pk, admin=admin)

    assert market.groups() == ["ab", "cdg", "e", "f", "h"]


def test_a_merge_that_was_undone_after_the_run_does_not_come_back(market, curator, admin):
    settle(market)
    (decision,) = merge(market, "eh", curator)
    market.set(merge_at=0.3)
    run = group()
    undo_decision(decision_id=decision.pk, curator=curator)

    revert_run(run_id=run.pk, admin=admin)

    assert market.groups() == BEFORE


def test_a_merge_of_pinned_products_can_be_undone(market, reckless, curator, admin):
    revert_run(run_id=reckless.pk, admin=admin)
    (decision,) = merge(market, "ce", curator)
    assert market.together("c", "d", "e")

    undo_decision(decision_id=decision.pk, curator=curator)

    assert market.product_ids() == market.ids


def test_a_later_groups_file_stays(market, reckless, admin):
    market.adopt(c="OLD-1", g="OLD-1")
    revert_run(run_id=reckless.pk, admin=admin)

    assert market.groups() == ["ab", "cg", "d", "e", "f", "h"]


def test_a_suspended_sellers_offers_go_back_too(market, reckless, admin):
    suspend(seller=market.offer("c").seller, reason="Fakes")
    revert_run(run_id=reckless.pk, admin=admin)

    assert market.product_ids() == market.ids


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_two_runs_can_be_reverted_in_either_order(market, reckless, admin, order):
    market.scores(bg=0.2, cg=0.2, dg=0.2)
    market.set(merge_at=0.15)
    runs = reckless, group()
    assert market.together("a", "g")

    for at in order:
        revert_run(run_id=runs[at].pk, admin=admin)

    assert market.product_ids() == market.ids


@pytest.mark.concurrency
@pytest.mark.django_db(transaction=True)
def test_a_decision_and_a_run_racing_with_a_revert_spoil_nothing(market, reckless, curator, admin):
    market.set(review_at=0.06)

    at_once(
        partial(revert_run, run_id=reckless.pk, admin=admin),
        partial(market.decide, "gh", "same", curator),
        group,
    )

    assert market.product_ids() == market.ids | {"h": market.ids["g"]}


def test_a_run_is_reverted_once(reckless, admin):
    revert_run(run_id=reckless.pk, admin=admin)
    with pytest.raises(Refused, match="reverted already"):
        revert_run(run_id=reckless.pk, admin=admin)
    with pytest.raises(Refused, match="no run"):
        revert_run(run_id=10**30, admin=admin)


def test_a_large_revert_is_left_to_a_worker(market, reckless, admin, monkeypatch):
    monkeypatch.setattr(reverts, "MOVES_AT_ONCE", 1)

    assert not revert_run(run_id=reckless.pk, admin=admin, wait=False)
    assert run_next(kind="revert-runs")

    assert market.product_ids() == market.ids
    assert Run.objects.get(pk=reckless.pk).status == Run.Status.REVERTED


def test_reverting_a_version_takes_back_all_its_runs_and_rolls_it_back(market, admin):
    good = version()
    settle(market)
    before, bad = market.product_ids(), version()
    market.scores(ef=0.99)
    group(bad, offer_ids=market.keys("ef"))
    market.scores(ab=0.1, gh=0.99)
    group(bad, offer_ids=market.keys("ag"))
    assert market.groups() == ["ab", "cd", "ef", "gh"]
    preview = preview_revert(reverts.runs_of(bad))
    assert (preview.runs, preview.splits, preview.merges) == (2, 2, 0)

    revert_version(version=bad, admin=admin)

    assert market.product_ids() == before
    assert active_version(good.kind) == good
    assert is_pinned(good.kind)
