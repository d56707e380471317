"""The lists of a person's decisions, and of what happened to an offer or a product."""

from itertools import combinations
from uuid import uuid4

import pytest
from django.urls import reverse

from catalog.models import Move
from catalog.products.choices import choose
from matcher.review.answers.arranging import Arrangement, merge_products, split_offers
from partners.appeals.filing import file_appeal
from reviews.escalation import referrals
from reviews.models import Decision, ReviewItem
from reviews.registry import queue_for
from reviews.services import record_batch, record_decision, settle, undo_and_ask, undo_decision
from tests.support.flagging import LAMPS, sound_catalog, stray
from tests.support.gridding import queries_for, signed_in
from tests.support.matching import Market

MINE = reverse("my-decisions")


@pytest.fixture
def market(db):
    market = Market()
    market.add("abcdef")
    market.scores(ab=0.6, cd=0.6, ef=0.6)
    market.regroup()
    return market


def undo(user, decision):
    return signed_in(user).post(reverse("undo-answer", args=[decision.pk]), follow=True).text


def batch(market, curator):
    ids = [market.item(pair).pk for pair in ("ab", "cd")]
    return record_batch(item_ids=ids, curator=curator, verdict="same")


def product_history(market, name):
    return reverse("product-history", query={"id": market.offer(name).product.public_id})


def offer_history(name):
    return reverse("offer-history", query={"seller": f"shop-{name}", "id": name})


def in_order(page, *texts):
    places = [page.index(text) for text in texts]
    return places == sorted(places)


def test_batch_is_one_row_and_is_undone_as_one_after_later_answers(market, curator, as_curator):
    first, _ = batch(market, curator)
    market.decide("ef", "same", curator)
    assert [act.size for act in as_curator.get(MINE).context["acts"]] == [1, 2]
    assert as_curator.get(MINE, {"queue": "tags"}).context["acts"] == []

    page = undo(curator, first)

    assert "Undone: Same, for 2 items." in page
    assert "Undone by curator" in page
    assert market.groups() == ["a", "b", "c", "d", "ef"]


def test_later_answer_that_stands_in_the_way_is_named(market, curator, admin):
    decision = market.decide("ab", "different", curator)
    undo_and_ask(decision=decision, curator=admin)
    market.decide("ab", "same", admin)

    assert "admin has since answered “Same”" in undo(curator, decision)
    assert market.together("a", "b")


def test_undo_says_when_other_decisions_keep_the_offers_together(market, curator):
    market.scores(ac=0.6, bc=0.6)
    market.regroup()
    ids = [market.item(pair).pk for pair in ("ab", "ac", "bc")]
    decisions = [record_batch(item_ids=[pk], curator=curator, verdict="same") for pk in ids]

    assert "in one product all the same" in undo(curator, decisions[0][0])


def test_only_an_admin_sees_and_undoes_another_persons(market, curator, admin):
    first, _ = batch(market, curator)
    theirs = market.decide("ef", "same", admin)

    assert signed_in(curator).get(MINE, {"curator": "admin"}).status_code == 403
    assert "only your own" in undo(curator, theirs)
    assert "Decisions by curator" in signed_in(admin).get(MINE, {"curator": "curator"}).text
    undo(admin, first)
    assert market.groups() == ["a", "b", "c", "d", "ef"]


def test_merge_by_hand_is_listed_and_undone(market, curator, as_curator):
    one, other = (market.offer(name).product_id for name in "ac")
    seal = Arrangement.merge(one, other).seal
    [decision] = merge_products(one=one, other=other, curator=curator, seal=seal)

    assert "Merge by hand" in as_curator.get(MINE).text
    assert "curator merged two products." in as_curator.get(offer_history("c")).text
    undo(curator, decision)
    assert market.groups() == list("abcdef")


def together(market, names):
    market.set(merge_at=0.9)
    market.scores(**{"".join(pair): 0.99 for pair in combinations(names, 2)})
    market.regroup()
    assert market.together(*names)


def split(market, leaving, curator):
    product, keys = market.offer(leaving[0]).product_id, market.keys(leaving)
    seal = Arrangement.split(product, keys, singly=False).seal
    return split_offers(product=product, leaving=keys, singly=False, curator=curator, seal=seal)


def acts(client, url):
    return [each.facts["act"] for each in client.get(url).context["events"] if "act" in each.facts]


def test_split_is_one_row_that_names_what_left_and_so_is_its_undoing(market, curator, as_curator):
    together(market, "abcdef")
    urls = product_history(market, "a"), offer_history("b"), offer_history("f")

    first, *others = split(market, "ef", curator)

    assert others
    assert [len(acts(as_curator, url)) for url in urls] == [1, 1, 1]
    assert as_curator.get(urls[0]).text.count("Changed product") == 1  # the run's merge
    for url in (*urls, MINE):
        page = as_curator.get(url).text
        assert in_order(page.partition("2 offers left the product of")[2], "Offer e", "Offer f")
    assert "Undone: Split by hand<" in undo(curator, first)
    assert [len(acts(as_curator, url)) for url in urls] == [2, 2, 2]
    assert "curator undid a split." in as_curator.get(urls[0]).text


def test_what_a_split_replaces_says_so_in_its_own_row(market, curator, admin, as_curator):
    market.decide("ab", "same", admin)
    split(market, "b", curator)

    assert len(acts(as_curator, offer_history("b"))) == 2
    assert "Replaced by a later decision of curator" in as_curator.get(offer_history("b")).text


def test_one_runs_moves_are_one_row(market, as_curator):
    together(market, "abcdef")

    assert as_curator.get(product_history(market, "a")).text.count("Matching did this") == 1


def test_batch_with_mixed_verdicts_is_one_row_that_counts_them(market, curator, as_curator):
    market.scores(ac=0.6, ae=0.6)
    market.regroup()
    verdicts, key = {"ab": "same", "ac": "different", "ae": "different"}, uuid4()
    given = [
        Decision(item=market.item(pair), curator=curator, verdict=verdict, batch=key)
        for pair, verdict in verdicts.items()
    ]
    settle(queue_for("match"), given)

    for url in (MINE, offer_history("a")):
        assert as_curator.get(url).text.count("Different (2), Same (1)") == 1
    assert [(act.answer, act.size) for act in acts(as_curator, offer_history("e"))] == [
        ("Different (2), Same (1)", 3)
    ]


def test_appeal_is_one_row_with_what_it_moved_also_for_the_other_offers(
    market, curator, as_curator
):
    together(market, "abcd")
    file_appeal(offer=market.offer("d"), kind="match", note="Not mine")
    item = ReviewItem.objects.get(kind="appeals")
    decision = record_decision(item_id=item.pk, curator=curator, verdict="uphold")

    urls = product_history(market, "a"), offer_history("b"), offer_history("d")
    for [act] in (as_curator.get(MINE).context["acts"], *(acts(as_curator, url) for url in urls)):
        assert (act.answer, act.moved_offers) == ("Uphold", {market.offer("d").pk})
    undo(curator, decision)
    assert [len(acts(as_curator, url)) for url in urls] == [2, 2, 2]


def test_appeal_for_a_category_names_it(db, curator, as_curator):
    sound_catalog()
    file_appeal(offer=stray("Desk light"), kind="category", note="A lamp.", category=LAMPS)
    item = ReviewItem.objects.get(kind="appeals")
    record_decision(item_id=item.pk, curator=curator, verdict="uphold")

    url = reverse("offer-history", query={"seller": "Acme", "id": "Desk light"})
    assert len(acts(as_curator, url)) == 1
    for page in (url, MINE):
        assert "Filed under Home &gt; Lamps" in as_curator.get(page).text


def test_history_tells_who_did_what_newest_first(market, curator, admin, as_curator):
    referrals.pass_on(item=market.item("ab"), curator=curator, note="Which edition?")
    decision = market.decide("ab", "same", admin)
    undo_decision(decision_id=decision.pk, curator=admin)
    choose(
        product=market.offer("b").product, field="title", value="A better title", curator=curator
    )
    file_appeal(
        offer=market.offer("b"),
        kind="match",
        note="It is mine",
        product=market.offer("f").product.public_id,
    )

    page = as_curator.get(offer_history("b")).text

    assert in_order(
        page,
        "It is mine",
        "A better title",
        "admin undid the answer “Same”",
        "admin answered “Same”",
        "Which edition?",
        "It was put to the curators.",
    )
    assert page.count("admin answered “Same”") == 1
    assert "Offer c" not in page


def test_move_by_a_run_names_the_model_and_the_pairs_probability(market, as_curator):
    market.set(merge_at=0.9)
    market.scores(ab=0.98)
    market.regroup()
    Move.objects.update(reference="2020-01-01T00:00:00+00:00, match-decision version 7")

    page = as_curator.get(product_history(market, "a")).text

    assert "version 7 of the model" in page
    assert "98% likely to be the same as “Offer a”" in page


def test_move_by_an_import_says_so(market, as_curator):
    market.adopt(a="X1", c="X1")

    assert "It was imported from" in as_curator.get(product_history(market, "a")).text


@pytest.mark.parametrize("name", ["product-history", "offer-history"])
@pytest.mark.parametrize("text", ["", "unknown", "a\0"], ids=len)
def test_history_of_nothing_is_not_found(market, as_curator, name, text):
    assert as_curator.get(reverse(name), {"id": text, "seller": text}).status_code == 404


def test_longer_lists_take_no_more_queries(market, curator, as_curator):
    urls = (MINE, offer_history("b"))
    decision = market.decide("ab", "same", curator)
    few = [queries_for(as_curator, url) for url in urls]
    for _ in range(3):
        undo_decision(decision_id=decision.pk, curator=curator)
        decision = market.decide("ab", "same", curator)

    assert [queries_for(as_curator, url) for url in urls] == few
    assert max(few) <= 20
