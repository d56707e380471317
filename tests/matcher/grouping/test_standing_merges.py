"""An automatic merge stands until there is evidence against it, or a person reverses it."""

from dataclasses import asdict
from datetime import timedelta
from itertools import combinations

import numpy as np
import pytest
from django.utils import timezone

from catalog.models import Import, Offer
from catalog.policies.services import clear_policies
from catalog.sellers import find_seller, suspend
from feeds.reverts.services import revert_import
from jobs.runner import run_next
from matcher import names
from matcher.core.automation.thresholds import Automation
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import split_keys
from matcher.grouping.imported_groups import keys_inside
from matcher.models import CatalogState, Merge, Pair
from matcher.review.answers.arranging import Arrangement, merge_products
from matcher.review.presentation import present_pair
from reviews.apps import BULK_UNDO_JOB
from reviews.history.undoing import preview, request_bulk_undo
from reviews.services import undo_decision
from tests.support import previewing
from tests.support.matching import every_offer
from tests.support.versions import version

SURE = 0.999


@pytest.fixture
def market(market):
    """Under `merge_at=auto`, which merges from 0.995."""
    automation = Automation.estimate(np.full(100, SURE), answers=0)
    CatalogState(pk=1, automation=asdict(automation)).save()
    market.add("abcde")
    market.set(audit_share=0)
    return market


def run(market, **scores):
    market.scores(**scores)
    market.regroup()
    return market.groups()


def among(ids, score):
    return {a + b: score for a, b in combinations(ids, 2)}


def undo(decision):
    undo_decision(decision_id=decision.pk, curator=decision.curator)


def merge(market, pair, curator):
    one, other = (market.offer(name).product_id for name in pair)
    seal = Arrangement.merge(one, other).seal
    return merge_products(one=one, other=other, curator=curator, seal=seal)[0]


@pytest.mark.parametrize("merge_at", ["auto", 0.9])
@pytest.mark.parametrize("conflict", [Conflict.NONE, Conflict.DOUBT, Conflict.VETO, None])
def test_a_new_model_parts_nothing(market, merge_at, conflict):
    market.set(merge_at=merge_at)
    assert run(market, **among("abc", SURE)) == ["abc", "d", "e"]
    before = market.product_ids()

    if conflict is None:
        Pair.objects.all().delete()
    else:
        Pair.objects.update(probability=0.01, conflict=conflict)
    market.regroup()

    assert market.product_ids() == before


@pytest.mark.parametrize("policy", [{"target_precision": 0.9999}, {"merge_at": 1}])
def test_a_stricter_policy_keeps_what_auto_merged_and_stops_new_merges(market, policy):
    run(market, ab=SURE)
    market.set(**policy)

    assert run(market, cd=SURE) == ["ab", "c", "d", "e"]
    assert market.asked() == ["cd"]


def test_a_merge_does_not_chain_two_products_as_scores_come_and_go(market):
    market.set(merge_at=0.9)
    run(market, ab=SURE, cd=SURE, ae=SURE, be=SURE)

    assert run(market, ae=0.1, be=0.1, ce=SURE, de=SURE) == ["abe", "cd"]


def test_raising_or_clearing_merge_at_parts_only_what_rested_on_it(market):
    run(market, ab=SURE)
    before = market.product_ids()
    market.set(merge_at=0.9)
    run(market, cd=0.95)
    market.set(merge_at=0.5)
    assert run(market, ce=0.6, de=0.6) == ["ab", "cde"]

    market.set(merge_at=0.9)
    assert run(market, ab=0.1, cd=0.1) == ["ab", "cd", "e"]
    clear_policies(names=["merge_at"])
    market.regroup()
    assert market.product_ids() == before


def test_raising_one_categorys_merge_at_parts_its_offer_from_the_others(market):
    market.add("a", product_type="Books")
    market.set(merge_at=0.5)
    run(market, **among("abc", 0.6))

    market.set(category="Books", merge_at=0.9)

    assert run(market, bc=0.1) == ["a", "bc", "d", "e"]


def test_a_lower_merge_at_gives_all_that_it_would_have_given_from_the_start(market):
    run(market, ab=SURE)
    market.set(merge_at=0.5)

    assert run(market, ab=0.2, ac=0.9, bc=0.05) == ["abc", "d", "e"]
    assert run(market) == ["abc", "d", "e"]
    market.set(merge_at="auto")
    assert run(market) == ["ab", "c", "d", "e"]


@pytest.mark.parametrize("most_planned", [5000, 1])
def test_the_preview_leaves_out_what_stands(market, client, admin, monkeypatch, most_planned):
    monkeypatch.setattr("matcher.automation.preview.MOST_OFFERS_PLANNED", most_planned)
    client.force_login(admin)
    run(market, ab=SURE)
    market.set(merge_at=0.5)
    market.scores(ab=0.85, cd=0.85)
    previewing.apply_policies(market)
    before = previewing.matching_state()

    foreseen = previewing.metrics(previewing.preview(client, merge_at="0.9"))
    market.set(merge_at=0.9)
    previewing.apply_policies(market)

    assert foreseen == previewing.matching_changes(before)
    assert foreseen["apart"] == 1


@pytest.mark.parametrize(
    ("edit", "vetoed_before", "groups"),
    [
        ({"voltage": "220"}, False, ["ab", "c", "d", "e"]),
        ({"voltage": "220"}, True, ["abc", "d", "e"]),
        ({"price": "12"}, False, ["abc", "d", "e"]),
    ],
)
def test_an_offer_leaves_when_an_edit_makes_it_a_variant(market, edit, vetoed_before, groups):
    def veto():
        for pair in ("ac", "bc"):
            market.compare(pair, 0.4, conflict=Conflict.VETO)
        market.regroup()

    run(market, **among("abc", SURE))
    if vetoed_before:
        veto()
    market.add("c", **edit)
    market.scores(ab=0.1)
    veto()

    assert market.groups() == groups


def test_a_rewording_that_only_lowers_the_score_parts_nothing(market):
    run(market, ab=SURE)
    market.add("b", title="Offer b, on sale")

    assert run(market, ab=0.3) == ["ab", "c", "d", "e"]


@pytest.mark.parametrize("policy", [{"must_agree": "author"}, {"price_veto": "true"}])
@pytest.mark.parametrize("first", ["policy", "offer"])
def test_the_checks_part_a_merge_that_fails_them(market, policy, first):
    market.add("abc", author="One", price="100")
    steps = [lambda: market.set(**policy), lambda: market.add("c", author="Two", price="900")]
    steps.pop(first == "offer")()
    assert run(market, **among("abc", SURE)) == ["abc", "d", "e"]

    steps.pop()()
    Pair.objects.all().delete()

    assert run(market) == ["ab", "c", "d", "e"]


def test_after_different_the_parts_stand_and_an_undo_restores_the_merge(market, curator):
    run(market, **among("abc", SURE))
    before = market.product_ids()
    run(market, ab=0.6, ac=0.01, bc=0.02)

    decision = market.decide(market.queue()[0], names.DIFFERENT, curator)
    assert run(market, ab=0.01, ac=0.9, bc=0.9) == ["ab", "c", "d", "e"]

    undo(decision)
    assert market.product_ids() == before
    market.regroup()
    assert market.product_ids() == before


def test_undoing_different_does_not_merge_the_product_that_an_offer_has_joined_since(
    market, curator
):
    run(market, ab=SURE, cd=SURE)
    run(market, ab=0.01)
    decision = market.decide("ab", names.DIFFERENT, curator)
    run(market, bc=SURE, bd=SURE)

    undo(decision)

    assert run(market) == ["a", "bcd", "e"]


def test_undoing_same_parts_what_rested_on_it_and_nothing_else(market, curator):
    decision = merge(market, "ab", curator)
    assert run(market, ab=SURE, ac=0.998, bc=SURE) == ["abc", "d", "e"]
    run(market, ab=0.5, ac=0.3, bc=0.6)

    undo(decision)

    assert run(market) == ["a", "bc", "d", "e"]


def test_a_merge_by_hand_of_offers_that_once_stood_together_can_be_undone(market, curator):
    run(market, ab=SURE)
    market.add("b", voltage="220")
    market.compare("ab", 0.4, conflict=Conflict.VETO)
    market.regroup()
    decision = merge(market, "ab", curator)
    market.regroup()

    undo(decision)

    assert run(market) == list("abcde")


def test_undoing_all_of_a_curators_answers_parts_what_a_model_learned_from_them(
    market, curator, admin
):
    market.add("fgh")
    run(market, ab=SURE)
    merge(market, "gh", curator)
    version()
    run(market, cd=SURE, ef=SURE)
    since = timezone.now() - timedelta(days=1)

    request_bulk_undo(
        person=curator, since=since, up_to=preview(person=curator, since=since)[1], admin=admin
    )
    assert run_next(kind=BULK_UNDO_JOB)

    assert run(market, ab=0.5, cd=0.5) == ["ab", "c", "d", "ef", "g", "h"]


def test_a_merge_that_a_groups_file_parted_stands_again_when_the_file_is_reverted(market):
    run(market, ab=SURE)
    market.adopt(a="X", b="Y")
    assert run(market, ab=0.5) == list("abcde")

    revert_import(import_id=Import.objects.latest("pk").pk, admin=None)

    assert run(market) == ["ab", "c", "d", "e"]


def test_the_model_that_follows_a_suspension_parts_nothing(market):
    run(market, **among("abc", SURE))
    suspend(seller=find_seller("shop-a"), reason="Fakes")

    assert run(market, **among("abc", 0.9)) == ["abc", "d", "e"]


def test_a_large_product_costs_one_row_an_offer_and_few_queries(
    market, django_assert_max_num_queries
):
    market.add([f"x{number}" for number in range(600)])
    ids = list(Offer.objects.filter(external_id__startswith="x").values_list("pk", flat=True))
    scores = {"text": 0, "evidence": 0, "correction": 0, "rivalry": 0, "conflict": 0}
    Pair.objects.bulk_create(
        Pair(left_id=one, right_id=other, probability=SURE, **scores)
        for one, other in combinations(sorted(ids), 2)
        if other - one <= 40
    )
    market.set(merge_at=0.5)
    market.regroup()
    before = market.product_ids()
    Pair.objects.all().delete()

    with django_assert_max_num_queries(52):
        market.regroup()

    assert market.product_ids() == before
    assert Merge.objects.count() == len(ids)
    assert len(ids) <= len(keys_inside(every_offer())) <= 5 * len(ids)


def test_offers_that_stand_together_are_compared_however_unlike(market):
    run(market, ab=SURE)

    assert np.c_[split_keys(keys_inside(every_offer()))].tolist() == [market.keys("ab")]


def test_doubted_merges_are_asked_about_the_likeliest_mistake_first(market):
    market.add("fghijkl")
    run(market, ab=SURE, cd=SURE, ef=SURE, gh=SURE, ij=SURE)

    market.compare("gh", SURE, conflict=Conflict.DOUBT)
    run(market, ab=0.3, cd=0.01, ef=0.9, ij=0.6, kl=0.5)

    assert market.asked()[:2] == ["cd", "ab"]
    assert [pair for pair in market.asked()[2:] if pair != "kl"] == ["ij", "gh"]
    assert "kl" in market.asked()
    assert market.item("cd").reason == names.DOUBTED


@pytest.fixture
def doubted(market):
    run(market, **among("abcde", SURE))
    run(market, **{a + b: 0.1 for a in "abc" for b in "de"})
    [pair] = market.queue()
    return market.item(pair)


def test_the_desk_shows_a_doubted_merge_as_its_two_sides(doubted, client, curator):
    sides = [[side.offer, *side.companions] for side in present_pair(doubted)["sides"]]
    client.force_login(curator)

    page = client.get("/review/match", {"reason": names.DOUBTED}, follow=True)

    assert [{offer.external_id for offer in side} for side in sides] == [set("abc"), set("de")]
    assert "Merged automatically, but seem to differ." in page.text


@pytest.mark.parametrize(("verdict", "groups"), [("same", ["abcde"]), ("different", ["abc", "de"])])
def test_one_answer_settles_a_doubted_merge_until_it_is_undone(
    market, doubted, curator, verdict, groups
):
    before = market.product_ids(), market.asked()

    decision = market.decide(market.queue()[0], verdict, curator)
    assert (run(market), market.asked()) == (groups, [])

    undo(decision)
    market.regroup()
    assert (market.product_ids(), market.asked()) == before


def test_a_doubt_lapses_with_the_model_that_had_it(market, doubted):
    run(market, **among("abcde", 0.9))

    assert market.asked() == []


def test_an_offer_that_joined_an_imported_product_is_doubted_on_its_own(market):
    market.adopt(a="P1", b="P1")
    run(market, ab=0.5, ac=SURE, bc=SURE)

    assert run(market, ac=0.1, bc=0.1) == ["abc", "d", "e"]
    [pair] = market.queue()
    assert market.item(pair).payload[names.SIDES] == [market.keys("ab"), market.keys("c")]
