"""A suspended seller's offers stay with their product, and their scores link nothing."""

import pytest

from catalog.sellers import find_seller, reinstate, suspend
from jobs import outbox
from jobs.progress import SILENT
from matcher.models import OfferState
from matcher.pair_table import PairTable
from matcher.pipeline.material import Material
from matcher.pipeline.training import _training_offers
from reviews.services import undo_decision
from tests.support.matching import Market


@pytest.fixture
def market(db):
    market = Market()
    market.add("sabc")
    market.set(merge_at=0.9, review_at=0.3, audit_share=0)
    return market


def suspended(*names):
    for name in names:
        suspend(seller=find_seller(f"shop-{name}"), reason="Fakes")


@pytest.mark.parametrize("names", ["s", "a", "sa", "sab"])
def test_a_suspension_changes_no_id(market, names):
    market.scores(sa=0.99, sb=0.99, ab=0.99)
    market.regroup()
    before = market.product_ids()

    suspended(*names)
    market.regroup()

    assert market.product_ids() == before
    assert market.groups() == ["abs", "c"]


def test_an_imported_product_keeps_its_passenger_and_its_newcomer(market):
    market.adopt(s="SKU-1", a="SKU-1")
    market.scores(sb=0.99, ab=0.99)
    market.regroup()

    suspended("s")
    market.regroup()

    assert [market.product_ids()[name] for name in "sab"] == ["SKU-1"] * 3


def test_a_passenger_joins_nothing_until_it_is_reinstated(market):
    market.scores(sa=0.99)
    suspended("s")
    market.regroup()
    assert not market.together("s", "a")
    assert market.asked() == []

    reinstate(seller=find_seller("shop-s"))
    market.regroup()

    assert market.together("s", "a")


def test_offers_that_only_a_passenger_held_together_part_and_come_back(market):
    market.scores(sa=0.99, sb=0.98, ab=0.85)
    market.regroup()
    before = market.product_ids()

    suspended("s")
    market.regroup()
    assert market.groups() == ["as", "b", "c"]
    assert market.product_ids()["a"] == before["a"]

    reinstate(seller=find_seller("shop-s"))
    market.regroup()
    assert market.product_ids() == before


def test_a_passenger_follows_its_product_into_a_merge(market):
    market.scores(sa=0.99)
    market.regroup()
    suspended("s")

    market.scores(ab=0.99)
    market.regroup()

    assert market.groups() == ["abs", "c"]


def test_a_passenger_never_merges_two_imported_products(market):
    market.adopt(s="SKU-1", b="SKU-2")
    market.scores(sa=0.99)
    market.regroup()
    suspended("s")

    market.scores(ab=0.99)
    market.regroup()

    assert [market.product_ids()[name] for name in "sb"] == ["SKU-1", "SKU-2"]


def test_decisions_hold_for_a_passenger(market):
    market.scores(sa=0.99)
    market.regroup()
    suspended("s")

    market.label(("sa", 0), ("sb", 1))
    market.regroup()

    assert market.groups() == ["a", "bs", "c"]


@pytest.mark.parametrize(("score", "verdict"), [(0.5, "same"), (0.99, "different")])
def test_an_undo_puts_a_passenger_back(market, curator, score, verdict):
    market.set(audit_share=0.5)
    market.scores(sa=score)
    market.regroup()
    before = market.product_ids()
    decision = market.decide("sa", verdict, curator)
    suspended("s")

    undo_decision(decision_id=decision.pk, curator=curator)
    market.regroup()

    assert market.product_ids() == before


def test_questions_and_audits_leave_the_queue_at_once_and_come_back(market):
    market.set(audit_share=0.5)
    market.scores(sa=0.99, sb=0.5, bc=0.5)
    market.regroup()
    offer = market.offer("s")
    OfferState.objects.create(offer=offer, revision=1, text_digest="", goods=[], grouped=True)
    before = sorted(market.asked())
    assert before == ["bc", "sa", "sb"]

    suspended("s")
    outbox.drain()
    assert market.asked() == ["bc"]
    assert not OfferState.objects.get().grouped
    market.regroup()
    assert market.asked() == ["bc"]

    reinstate(seller=offer.seller)
    outbox.drain()
    market.regroup()
    assert sorted(market.asked()) == before


def test_the_model_is_trained_again_without_them(market, monkeypatch):
    market.scores(sa=0.99, bc=0.5)
    before = Material.survey(SILENT).fingerprint()

    suspended("c")

    assert Material.survey(SILENT).fingerprint() != before
    assert _training_offers(PairTable.everything()).tolist() == market.keys("sab")
    monkeypatch.setattr("matcher.pipeline.training.MOST_TRAINING_OFFERS", 2)
    assert {*_training_offers(PairTable.everything())} < {*market.keys("sab")}
    reinstate(seller=find_seller("shop-c"))
    assert Material.survey(SILENT).fingerprint() == before
