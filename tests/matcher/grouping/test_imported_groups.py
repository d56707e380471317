import pytest
from django.utils import timezone

from catalog.models import Offer
from catalog.selectors import resolve_product
from matcher import names
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import split_keys
from matcher.grouping.imported_groups import keys_inside
from matcher.review.presentation import present_pair
from matcher.store.offers import id_array
from reviews.selectors import open_items
from reviews.services import record_decision, undo_decision
from tests.support.matching import every_offer


@pytest.fixture
def mixed(market):
    """P1 holds the goods "abc" and the goods "de"."""
    market.add("abcdef")
    market.adopt(**dict.fromkeys("abcde", "P1"))
    market.scores(ab=0.9, ac=0.9, bc=0.6, de=0.9, ad=0.01, bd=0.02, ae=0.05, ce=0.03)
    market.regroup()
    return market


@pytest.fixture
def double(market):
    market.add("abcd")
    market.adopt(a="P1", b="P1", c="P2", d="P2")
    market.scores(ab=0.9, cd=0.9, ac=0.999, bd=0.99)
    market.regroup()
    return market


def the_check():
    return open_items(names.QUEUE).exclude(reason="").get()


def answer(verdict, curator):
    return record_decision(item_id=the_check().pk, curator=curator, verdict=verdict)


def test_a_mixed_product_is_asked_about_once_with_its_two_sides_and_stays_whole(mixed):
    shown = present_pair(the_check())

    sides = [[side.offer, *side.companions] for side in shown["sides"]]
    assert [{offer.external_id for offer in side} for side in sides] == [set("abc"), set("de")]
    assert (shown["check"], shown["blind"]) == (names.MIXED, False)
    assert mixed.groups() == ["abcde", "f"]


def test_different_parts_the_sides_and_the_larger_keeps_the_id(mixed, curator):
    answer(names.DIFFERENT, curator)

    assert mixed.groups() == ["abc", "de", "f"]
    assert mixed.product_ids()["a"] == "P1"
    assert mixed.asked() == []


def test_parted_sides_stay_as_the_curator_saw_them_when_scores_change(mixed, curator):
    answer(names.DIFFERENT, curator)

    mixed.scores(**{a + b: 0.999 for a in "abc" for b in "de"})
    mixed.regroup()

    assert mixed.groups() == ["abc", "de", "f"]
    assert not open_items(names.QUEUE).exclude(reason="").exists()


def test_a_confirmed_product_is_not_asked_about_again_until_it_gains_a_stranger(mixed, curator):
    answer(names.SAME, curator)
    mixed.scores(ab=0.01, ac=0.01, bc=0.01, de=0.01)
    mixed.regroup()
    assert (mixed.groups(), mixed.asked()) == (["abcde", "f"], [])

    mixed.adopt(**dict.fromkeys("abcdef", "P1"))
    mixed.scores(af=0.01)
    mixed.regroup()
    assert mixed.asked() == ["af"]


def test_three_kinds_of_goods_come_apart_in_two_answers(market, curator):
    market.add("abcd")
    market.adopt(**dict.fromkeys("abcd", "P1"))
    market.scores(ab=0.9, ac=0.02, bc=0.02, ad=0.01, bd=0.01, cd=0.01)
    market.regroup()

    answer(names.DIFFERENT, curator)
    assert market.groups() == ["abc", "d"]
    answer(names.DIFFERENT, curator)
    assert (market.groups(), market.asked()) == (["ab", "c", "d"], [])


def test_two_products_that_seem_one_merge_only_by_an_answer(double, curator):
    assert (double.groups(), the_check().reason) == (["ab", "cd"], names.DOUBLE)

    answer(names.SAME, curator)

    assert (double.groups(), double.asked()) == (["abcd"], [])
    assert resolve_product("P2").public_id == "P1"


def test_two_products_judged_different_are_not_asked_about_again(double, curator):
    answer(names.DIFFERENT, curator)
    double.regroup()

    assert (double.groups(), double.asked()) == (["ab", "cd"], [])


@pytest.mark.parametrize("verdict", [names.SAME, names.DIFFERENT])
@pytest.mark.parametrize("case", ["mixed", "double"])
def test_undo_brings_back_the_ids_and_the_check(request, curator, case, verdict):
    market = request.getfixturevalue(case)
    before = market.product_ids(), market.asked()
    decision = answer(verdict, curator)
    after = market.product_ids()

    undo_decision(decision_id=decision.pk, curator=curator)
    market.regroup()
    assert (market.product_ids(), market.asked()) == before

    answer(verdict, curator)
    assert market.product_ids() == after


def test_mere_doubt_does_not_dispute_an_import(market):
    market.add("abcdefg")
    market.adopt(a="P1", b="P1", c="P2", d="P3", e="P3", f="P3", g="P3")
    market.scores(ab=0.3, ac=0.6, bc=0.3)
    market.scores(de=0.01, df=0.9, dg=0.9, ef=0.9, eg=0.9, fg=0.9)
    market.regroup()

    assert market.asked() == []


def test_variants_in_one_product_are_asked_about(market):
    market.add("ab")
    market.adopt(a="P1", b="P1")
    market.compare("ab", 0.4, conflict=Conflict.VETO)
    market.regroup()

    assert market.asked() == ["ab"]


def test_sure_mistakes_come_before_ordinary_questions_and_unsure_ones_among_them(market):
    market.add("abcdefgh")
    market.adopt(a="P1", b="P1", c="P2", d="P3")
    market.scores(ab=0.001, cd=0.85, ef=0.5, gh=0.06)
    market.regroup()

    assert market.asked() == ["ab", "ef", "cd", "gh"]


def test_a_misfiled_offer_is_split_off_before_it_is_merged_where_it_belongs(market, curator):
    market.add("abc")
    market.adopt(a="P1", b="P1", c="P2")
    market.scores(ab=0.1, bc=0.9999)
    market.regroup()
    assert market.asked() == ["ab", "bc"]

    market.decide("ab", names.DIFFERENT, curator)
    assert market.groups() == ["a", "b", "c"]
    market.decide("bc", names.SAME, curator)
    assert market.product_ids() == {"a": "P1", "b": "P2", "c": "P2"}


def test_a_check_lapses_when_the_strangers_are_withdrawn(mixed):
    Offer.objects.filter(external_id__in=["d", "e"]).update(withdrawn_at=timezone.now())
    mixed.regroup()

    assert mixed.asked() == []


def test_offers_of_an_imported_product_are_compared_however_unlike(mixed):
    def named(keys):
        ids = dict(Offer.objects.values_list("pk", "external_id"))
        return {ids[a] + ids[b] for a, b in zip(*split_keys(keys), strict=True)}

    assert named(keys_inside(every_offer())) == {
        "ab",
        "ac",
        "ad",
        "ae",
        "bc",
        "bd",
        "be",
        "cd",
        "ce",
        "de",
    }
    assert named(keys_inside(id_array(mixed.keys("ef")))) == {"ae", "be", "ce", "de"}


def test_the_desk_says_what_the_answers_do(mixed, client, curator):
    client.force_login(curator)

    page = client.get("/review/match", {"reason": names.MIXED}, follow=True)

    assert "splits the product into these two sides" in page.text
