"""While a second review is open, no page tells the first answer to anyone but its author."""

import pytest
from django.urls import reverse

from catalog.policies.services import set_policies
from recall import names
from recall.review import asking
from reviews.selectors import next_item
from reviews.services import AlreadyDecided, record_batch, record_decision
from tests.support.gridding import signed_in
from tests.support.matching import Market
from tests.support.recalling import Storefront

HIDDEN = "Hidden until its second review"


@pytest.fixture(autouse=True)
def _everything_twice(db):
    set_policies(values={"second_review_share": "1"})


@pytest.fixture
def market():
    market = Market()
    market.add("abcd")
    market.scores(ab=0.6, cd=0.6)
    market.regroup()
    return market


def page(user, name, **query):
    return signed_in(user).get(reverse(name), query).text


def test_first_answer_is_told_only_once_the_second_is_given(market, curator, admin):
    first = market.decide("ab", "same", curator)
    product = market.offer("a").product.public_id
    telling = [
        ("product-history", {"id": product}, "“Same”"),
        ("product-history", {"id": product}, "changed product"),
        ("offer-history", {"seller": "shop-b", "id": "b"}, "“Same”"),
        ("my-decisions", {"curator": "curator"}, ">Same<"),
        ("product", {"id": product}, "same as #"),
        ("product-split", {"id": product, "offer": market.offer("b").pk}, ">Same<"),
    ]

    def told(user):
        return {text in page(user, name, **query) for name, query, text in telling}

    assert (told(curator), told(admin)) == ({True}, {False})
    assert HIDDEN in page(admin, "product-history", id=product)
    record_decision(item_id=first.twin.pk, curator=admin, verdict="same")
    assert told(admin) == {True}


def test_whoever_answers_too_late_is_not_told_the_first_answer(market, curator, admin):
    first = market.decide("ab", "same", curator)

    with pytest.raises(AlreadyDecided, match="awaits a second review"):
        record_decision(item_id=first.item_id, curator=admin, verdict="different")


def test_rest_of_a_grid_does_not_give_it_away(market, curator, admin):
    ids = [market.item(pair).pk for pair in ("ab", "cd")]
    first, _ = record_batch(item_ids=ids, curator=curator, verdict="same")
    record_decision(item_id=first.twin.pk, curator=admin, verdict="same")

    assert ">Same<" not in page(admin, "my-decisions", curator="curator")


def test_tags_and_similar_products_are_shown_as_if_unanswered(curator, admin, tmp_path):
    shop = Storefront(tmp_path).stock().build()
    tent, mug = (shop.offer(name).product.public_id for name in ("tent0", "mug3"))
    asking.ask_about_tag(key="kettle", curator=curator)
    asking.ask_about_pair(public_id=tent, other_id=mug, curator=curator)
    for kind, verdict in ((names.TAG_QUEUE, names.BAN), (names.PAIR_QUEUE, names.CONFIRM)):
        record_decision(item_id=next_item(kind, curator).pk, curator=curator, verdict=verdict)
    telling = [
        ("tag", {"key": "kettle"}, "banned"),
        ("tags", {"q": "kettle"}, ">banned</span>"),
        ("product", {"id": tent}, "confirmed"),
    ]

    for user, is_told in ((curator, True), (admin, False)):
        told = {text in page(user, name, **query).lower() for name, query, text in telling}
        assert told == {is_told}
    asked = signed_in(admin).post(reverse("ask-tag"), {"key": "kettle"}, follow=True).text
    assert "awaits a second review" in asked
    assert "“Ban”" not in asked
