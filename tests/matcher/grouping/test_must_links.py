"""An answer that joins two products holds for every offer that the curator saw in them."""

import random
from dataclasses import asdict
from itertools import combinations

import numpy as np
import pytest

from catalog.policies.history import policy_changes, revert_change
from catalog.policies.services import clear_policies
from catalog.products.membership import Cause
from matcher.core.automation.thresholds import Automation
from matcher.models import CatalogState, Judgement, Pair
from matcher.review.answers.judgements import reconsider_reused_ids
from matcher.runs.reverts import revert_run
from tests.support import previewing
from tests.support.arranging import appeal, merge, split, undo
from tests.support.bad_days import group

JOINS = {
    "by hand": lambda market, curator: merge(market, "ad", curator),
    "on the desk": lambda market, curator: market.decide("cd", "same", curator),
}


@pytest.fixture
def market(market):
    """The products abc and de, which rest on a low `merge_at`."""
    market.add("abcdef")
    market.set(merge_at=0.5, review_at=0.2, audit_share=0)
    market.scores(ab=0.6, ac=0.6, bc=0.6, de=0.6, cd=0.4)
    market.first_run = group()
    assert market.groups() == ["abc", "de", "f"]
    return market


@pytest.fixture(params=JOINS)
def joined(request, market, curator):
    return JOINS[request.param](market, curator)


def under(market, **policies):
    market.set(**policies)
    market.regroup()
    return market.groups()


@pytest.mark.parametrize("policy", [{"merge_at": 0.9}, {"must_agree": "author"}])
def test_no_policy_parts_what_a_curator_merged_and_it_is_one_label(market, joined, policy):
    market.add("ad", author="One")
    market.add("be", author="Two")

    assert under(market, **policy) == ["abcde", "f"]
    Pair.objects.all().delete()
    assert under(market, merge_at=1) == ["abcde", "f"]
    assert Judgement.objects.count() == 1


def test_reverting_an_earlier_run_leaves_what_a_curator_merged(market, joined, admin):
    revert_run(run_id=market.first_run.pk, admin=admin)

    assert market.groups() == ["abcde", "f"]


def test_after_an_undo_the_products_rest_on_their_scores_again(market, joined):
    undo(joined)

    assert market.groups() == ["abc", "de", "f"]
    assert under(market, merge_at=0.9) == list("abcdef")


def test_an_offer_that_came_later_is_not_held_by_the_answer(market, joined):
    market.scores(df=0.7, ef=0.7)
    assert under(market, merge_at=0.5) == ["abcdef"]

    assert under(market, merge_at=0.9) == ["abcde", "f"]


@pytest.mark.parametrize("leaving", "bcd")
def test_the_others_stay_together_when_one_is_split_off(market, joined, curator, leaving):
    under(market, merge_at=0.9)

    decision = split(market, leaving, curator)
    assert set(under(market, merge_at=1)) == {"abcde".replace(leaving, ""), leaving, "f"}

    undo(decision)
    assert under(market, merge_at=1) == ["abcde", "f"]


def test_the_others_stay_together_when_one_becomes_other_goods(market, joined):
    [key] = market.keys("c")
    identity = {key: ["Garden hose, 20 m", ""]}

    reconsider_reused_ids(identity=identity, replaced=[key], cause=Cause("run", ""))

    assert under(market, merge_at=0.9) == ["abde", "c", "f"]


def test_a_later_merge_does_not_keep_an_earlier_one_from_being_undone(market, joined, curator):
    merge(market, "af", curator)

    undo(joined)

    assert under(market, merge_at=0.5) == ["abcf", "de"]


@pytest.mark.parametrize(
    ("name", "verdict", "groups"),
    [("f", "uphold", ["a", "b", "c", "def"]), ("a", "join", ["abcde", "f"])],
)
def test_an_appeal_holds_for_the_products_that_it_showed(market, curator, name, verdict, groups):
    decision = appeal(market, name, curator, wants="d", verdict=verdict)
    assert under(market, merge_at=0.9) == groups

    undo(decision)
    assert under(market, merge_at=0.9) == list("abcdef")


def test_a_label_from_a_file_holds_for_its_two_offers_only(market):
    market.label(("cd", 1))

    assert under(market, merge_at=0.9) == ["a", "b", "cd", "e", "f"]


@pytest.mark.parametrize("how", ["raise", "clear", "revert"])
def test_a_higher_merge_at_parts_just_what_the_preview_shows(market, curator, client, admin, how):
    merge(market, "ad", curator)
    chance, others = random.Random(0), "ghijklmn"
    CatalogState.note(automation=asdict(Automation.estimate(np.full(100, 0.999), answers=0)))
    market.add(others)
    for pair in chance.sample(list(combinations(f"ad{others}", 2)), 16):
        market.compare(pair, chance.choice([0.3, 0.6, 0.8, 0.95, 0.999]))
    market.set(merge_at=0.9)
    previewing.apply_policies(market)
    market.set(merge_at=0.5)
    previewing.apply_policies(market)
    client.force_login(admin)
    before, value = previewing.matching_state(), "auto" if how == "clear" else "0.9"

    foreseen = previewing.metrics(previewing.preview(client, merge_at=value))
    if how == "raise":
        market.set(merge_at=value)
    elif how == "clear":
        clear_policies(names=["merge_at"])
    else:
        revert_change(policy_changes().first(), by=admin.username)
    previewing.apply_policies(market)

    assert foreseen == previewing.matching_changes(before)
    assert foreseen["apart"]
    assert market.together(*"abcde")
