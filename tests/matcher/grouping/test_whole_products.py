import pytest
from django.template.loader import render_to_string

from catalog.products.choices import choose, chosen_for
from catalog.products.membership import Cause
from common.errors import Refused
from matcher.models import Judgement
from matcher.review.answers.arranging import Arrangement, merge_products, split_offers
from matcher.review.answers.judgements import reconsider_reused_ids
from matcher.review.presentation import COMPANIONS_SHOWN, present_pair
from reviews.models import ReviewItem
from reviews.registry import queue_for
from reviews.selectors import standing_decisions
from reviews.services import overrule, record_decision, undo_decision


@pytest.fixture
def market(market):
    market.add("abcd")
    market.set(merge_at=0.9, review_at=0.2, audit_share=0)
    return market


@pytest.fixture
def two_products(market):
    market.scores(ab=0.99, cd=0.99, ac=0.5, ad=0.6, bc=0.5, bd=0.5)
    market.regroup()
    return market


def merge(market, pair, curator):
    one, other = (market.offer(name).product_id for name in pair)
    seal = Arrangement.merge(one, other).seal
    return merge_products(one=one, other=other, curator=curator, seal=seal)


def split(market, ids, curator, *, singly=False):
    what = {"product": market.offer(ids[0]).product_id, "leaving": market.keys(ids)}
    seal = Arrangement.split(**what, singly=singly).seal
    return split_offers(**what, singly=singly, curator=curator, seal=seal)


def undo(decision):
    undo_decision(decision_id=decision.pk, curator=decision.curator)


def standing():
    values = standing_decisions("match").values_list("item", "verdict", "curator", "created_at")
    return set(values)


def shown(market, pair, **payload):
    left, right = market.keys(pair)
    return present_pair(ReviewItem(payload={"left": left, "right": right, **payload}))


def companions(context):
    return ["".join(each.external_id for each in side.companions) for side in context["sides"]]


def test_different_keeps_whole_products_apart_whatever_is_scored_later(two_products, curator):
    decision = two_products.decide("ad", "different", curator)
    two_products.scores(ab=0.95, cd=0.95, bc=0.999, ac=0.99, bd=0.99)
    two_products.regroup()
    assert (two_products.groups(), two_products.asked()) == (["ab", "cd"], [])

    undo(decision)
    assert (two_products.groups(), two_products.asked()) == (["ab", "cd"], ["ad"])


@pytest.mark.parametrize(("verdict", "groups"), [("same", ["abcd"]), ("different", ["ab", "cd"])])
def test_one_answer_settles_every_question_between_two_products(market, curator, verdict, groups):
    market.scores(ac=0.5, bd=0.5)
    market.regroup()
    for decision in [market.decide(pair, "different", curator) for pair in ("ac", "bd")]:
        undo(decision)
    market.scores(ab=0.99, cd=0.99)
    market.regroup()

    decision = market.decide("ac", verdict, curator)
    assert (market.groups(), market.asked()) == (groups, [])

    undo(decision)
    assert (market.groups(), sorted(market.asked())) == (["ab", "cd"], ["ac", "bd"])


def test_pair_in_one_product_looks_as_it_did_in_two(two_products, curator):
    apart = shown(two_products, "ad", blind=True)
    two_products.decide("ad", "same", curator)
    together = shown(two_products, "ad", blind=True)

    assert companions(apart) == ["b", "c"]
    page = render_to_string("matcher/pair.html", together)
    assert page == render_to_string("matcher/pair.html", apart)
    assert "likely the same" not in page


def test_huge_product_shows_a_few_offers_and_counts_the_rest(market, django_assert_max_num_queries):
    many = [f"x{number}" for number in range(40)]
    market.add(many)
    market.adopt(**dict.fromkeys(["a", *many], "P1"))

    with django_assert_max_num_queries(12):
        context = shown(market, "ab")
        page = render_to_string("matcher/pair.html", context)

    assert f"and {40 - COMPANIONS_SHOWN} more offers" in page


def test_replacing_on_the_desk_supersedes_and_undo_restores(market, curator, admin):
    market.scores(ac=0.5)
    market.regroup()
    undo(market.decide("ac", "different", curator))
    market.scores(ab=0.99)
    market.regroup()
    market.label(("bc", 0))
    before = standing()
    found = shown(market, "ac")["contradiction"]
    answer = {"item_id": market.item("ac").pk, "curator": admin, "verdict": found.verdict}

    with pytest.raises(Refused, match="changed meanwhile"):
        record_decision(**answer, detail={"replace": found.seal + 1})
    decision = record_decision(**answer, detail={"replace": found.seal})
    assert market.groups() == ["abc", "d"]
    assert found.decisions[0].superseded_by.curator == admin

    undo(decision)
    assert (market.groups(), standing()) == (["ab", "c", "d"], before)


def test_merge_holds_teaches_and_is_undone_without_a_question(market, curator):
    before = market.product_ids()
    [decision] = merge(market, "ab", curator)
    market.regroup()
    assert (market.groups(), Judgement.objects.get().same) == (["ab", "c", "d"], True)

    undo(decision)
    assert (market.product_ids(), market.asked(), standing()) == (before, [], set())


def test_merge_leaves_no_offer_behind_when_it_replaces_a_decision(market, curator, admin):
    market.scores(ab=0.95, bc=0.99, ac=0.1)
    market.label(("bc", 0))
    market.regroup()
    before = standing()

    given = merge(market, "ac", admin)
    assert market.groups() == ["abc", "d"]

    undo(given[-1])
    assert (market.groups(), standing()) == (["ab", "c", "d"], before)


@pytest.mark.parametrize(("singly", "groups"), [(False, ["ad", "bc"]), (True, ["ad", "b", "c"])])
@pytest.mark.parametrize("held_by", ["scores", "decisions", "import"])
def test_split_parts_the_ticked_offers_and_is_undone_as_one(
    market, curator, held_by, singly, groups
):
    if held_by == "scores":
        market.scores(**dict.fromkeys(("ab", "ac", "ad", "bc", "bd", "cd"), 0.99))
    elif held_by == "decisions":
        market.label(("ab", 1), ("bc", 1), ("cd", 1))
    else:
        market.adopt(**dict.fromkeys("abcd", "P1"))
    market.regroup()
    before = market.product_ids(), standing()

    given = split(market, "bc", curator, singly=singly)
    market.regroup()
    assert market.groups() == groups

    undo(given[0])
    assert ((market.product_ids(), standing()), market.asked()) == (before, [])


def test_split_that_an_admin_takes_back_restores_what_it_replaced(market, curator, admin):
    market.label(("ab", 1), ("bc", 1), ("cd", 1))
    before = standing()

    for decision in split(market, "b", curator):
        overrule(queue_for("match"), decision, admin=admin)

    assert (market.groups(), standing()) == (["abcd"], before)


def test_decisions_of_a_merge_get_no_second_review(market, curator):
    market.set(second_review_share=1)
    merge(market, "ab", curator)

    assert not ReviewItem.objects.exclude(first_answer=None).exists()


def test_imported_products_merge_and_come_apart_again(market, curator):
    market.adopt(a="P1", b="P1", c="P2", d="P2")
    given = merge(market, "ac", curator)
    market.regroup()
    assert market.groups() == ["abcd"]

    undo(given[0])
    assert market.product_ids() == {"a": "P1", "b": "P1", "c": "P2", "d": "P2"}


def test_merge_is_refused_if_a_decision_came_after_it_was_shown(two_products, curator):
    one, other = (two_products.offer(name).product_id for name in "ac")
    seal = Arrangement.merge(one, other).seal
    two_products.decide("ad", "different", curator)

    with pytest.raises(Refused, match="changed meanwhile"):
        merge_products(one=one, other=other, curator=curator, seal=seal)


def title_of(market, name):
    product = market.offer(name).product_id
    return getattr(chosen_for([product])[product].in_force.get("title"), "value", "")


def test_newer_title_counts_in_a_merge_and_each_returns_with_an_undo(two_products, curator):
    for name, title in (("a", "Kettle"), ("c", "Offer d")):
        choose(
            product=two_products.offer(name).product, field="title", value=title, curator=curator
        )
    given = merge(two_products, "ac", curator)
    assert title_of(two_products, "a") == "Offer d"

    undo(given[0])
    assert [title_of(two_products, name) for name in "ac"] == ["Kettle", "Offer d"]


@pytest.mark.parametrize("how", ["split off", "reused"])
def test_typed_title_stays_with_the_offers_that_remain(two_products, curator, how):
    choose(product=two_products.offer("a").product, field="title", value="Kettle", curator=curator)
    if how == "reused":
        reconsider_reused_ids(identity={}, replaced=two_products.keys("a"), cause=Cause("run", ""))
    else:
        split(two_products, "a", curator)

    assert [title_of(two_products, name) for name in "ab"] == ["", "Kettle"]
