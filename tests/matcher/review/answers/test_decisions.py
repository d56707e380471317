import io

import pytest

from catalog.products.membership import Cause
from catalog.selectors import resolve_product
from common.errors import Refused
from common.progress import SILENT
from jobs import outbox
from matcher.exports import queue_table
from matcher.models import Judgement
from matcher.review.answers.judgements import reconsider_reused_ids
from matcher.review.answers.labels import import_labels
from reviews.models import Decision
from reviews.services import undo_decision

HEADER = "left_seller,left_id,right_seller,right_id,match\n"


@pytest.fixture
def market(market):
    market.add("abcd")
    market.set(merge_at=0.9, review_at=0.2, audit_share=0)
    return market


def undo(decision):
    undo_decision(decision_id=decision.pk, curator=decision.curator)


def test_the_most_doubtful_pair_is_asked_first_and_unlikely_ones_never(market):
    market.scores(ab=0.8, cd=0.5, ac=0.05)
    market.regroup()

    assert market.asked() == ["cd", "ab"]
    assert list(queue_table(1)[1]) == [("shop-c", "c", "shop-d", "d")]


def test_two_products_are_asked_about_once(market):
    market.scores(ab=0.99, cd=0.99, ac=0.5, ad=0.6, bc=0.5, bd=0.5)
    market.regroup()

    assert (market.groups(), market.asked()) == (["ab", "cd"], ["ad"])


def test_same_merges_under_the_older_id_and_the_other_redirects(market, curator):
    market.scores(ab=0.5)
    market.regroup()
    before = market.product_ids()

    market.decide("ab", "same", curator)

    assert market.product_ids() == before | {"b": before["a"]}
    assert resolve_product(before["b"]).public_id == before["a"]
    assert market.asked() == []


@pytest.mark.parametrize("verdict", ["same", "different"])
def test_undo_restores_ids_forgets_the_label_and_reopens_the_item(market, curator, verdict):
    market.scores(ab=0.99, cd=0.99, bc=0.5)
    market.regroup()
    before = market.product_ids()

    undo(market.decide("bc", verdict, curator))

    assert market.product_ids() == before
    assert not Judgement.objects.exists()
    assert market.asked() == ["bc"]


def test_an_undone_merge_waits_for_an_answer_whatever_the_model_learned(market, curator):
    market.scores(ab=0.5)
    market.regroup()
    decision = market.decide("ab", "same", curator)
    market.scores(ab=0.999)

    undo(decision)
    market.regroup()
    assert (market.together("a", "b"), market.asked()) == (False, ["ab"])

    market.decide("ab", "same", curator)
    assert (market.together("a", "b"), market.asked()) == (True, [])


def test_different_holds_against_a_third_offer_that_matches_both(market):
    market.scores(ab=0.99, ac=0.99, bc=0.98)
    market.label(("ab", 0))
    market.regroup()

    assert (market.groups(), market.asked()) == (["ac", "b", "d"], [])


def test_a_curators_contradiction_is_refused_with_the_titles(market, curator):
    market.scores(ac=0.5)
    market.regroup()
    market.label(("ab", 1), ("bc", 0))
    assert market.asked() == []

    with pytest.raises(Refused, match=r"Offer [bc].*Offer [bc].*different products"):
        market.decide("ac", "same", curator)

    assert Decision.objects.count() == 2
    assert market.groups() == ["ab", "c", "d"]


def test_a_file_settles_an_open_item_and_a_second_import_changes_nothing(market):
    market.scores(ab=0.5)
    market.regroup()
    answers = ("ba", 1), ("cd", 0)

    assert market.label(*answers)["created"] == 2
    again = market.label(*answers)

    assert (again["created"], again["unchanged"], Decision.objects.count()) == (0, 2, 2)
    assert (market.groups(), market.asked()) == (["ab", "c", "d"], [])


def test_offers_that_were_never_compared_can_be_labelled_the_same(market):
    market.label(("ab", 1))

    assert market.groups() == ["ab", "c", "d"]


def test_a_contradicting_row_is_refused_by_name_and_the_rest_stored(market):
    report = market.label(("ab", 1), ("bc", 0), ("ac", 1), ("cd", 1))

    [refusal] = report["rejected"]
    assert refusal["row"] == 4
    assert "shop-b" in refusal["reason"]
    assert "shop-c" in refusal["reason"]
    assert market.groups() == ["ab", "cd"]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("shop-a,a,shop-b,ghost,1", "no offer"),
        ("shop-a,a,shop-b,b,maybe", "1 or 0"),
        ("shop-a,a,shop-b,b", "1 or 0"),
        ("shop-a,a,shop-a,a,0", "itself"),
    ],
)
def test_a_bad_row_is_refused_with_its_reason(market, row, reason):
    text = f"{HEADER}{row}\nshop-c,c,shop-d,d,TRUE\n"

    [refusal] = import_labels(io.BytesIO(text.encode()), progress=SILENT).as_dict()["rejected"]

    assert refusal["row"] == 2
    assert reason in refusal["reason"]
    assert market.groups() == ["a", "b", "cd"]


def test_scores_neither_split_nor_merge_imported_products(market):
    market.adopt(a="P1", b="P1", c="P2")
    market.scores(ab=0.01, ac=0.999, bc=0.999, cd=0.99)
    market.regroup()

    assert market.product_ids() == {"a": "P1", "b": "P1", "c": "P2", "d": "P2"}
    assert market.asked() == ["ab", "ac"]


def test_a_curator_splits_an_imported_product_and_the_larger_part_keeps_its_id(market):
    market.adopt(a="P1", b="P1", c="P1")
    market.scores(ac=0.2, bc=0.8)

    market.label(("ab", 0))

    assert market.groups() == ["a", "bc", "d"]
    assert market.product_ids()["b"] == "P1"


def test_a_curator_merges_imported_products(market):
    market.adopt(a="P1", b="P1", c="P2", d="P2")

    market.label(("bc", 1))

    assert set(market.product_ids().values()) == {"P1"}
    assert resolve_product("P2").public_id == "P1"


def test_decisions_outrank_groups_that_are_imported_later(market):
    market.label(("ab", 0))

    market.adopt(a="P1", b="P1")
    outbox.drain()

    assert not market.together("a", "b")


def reconsider(market, name, title, *, replaced):
    offer = market.offer(name).pk
    reconsider_reused_ids(
        identity={offer: [title, ""]}, replaced=[offer] * replaced, cause=Cause("run", "test")
    )


def test_rewording_keeps_a_decision(market):
    market.label(("ab", 1))

    reconsider(market, "a", "OFFER A, new!", replaced=False)

    assert (market.together("a", "b"), market.asked()) == (True, [])


def test_other_goods_do_not_return_to_the_product_by_their_old_scores(market):
    market.scores(ab=0.99, ac=0.99, bc=0.99, ad=0.5)
    market.label(("ad", 0))
    old_id = market.product_ids()["a"]

    reconsider(market, "a", "Garden hose", replaced=True)

    assert market.groups() == ["a", "bc", "d"]
    assert market.product_ids()["b"] == old_id
    assert market.asked() == ["ad"]
