"""A suspended seller's offers stay with their product, and their scores link nothing."""

from types import SimpleNamespace

import numpy as np
import pytest

from catalog.sellers import find_seller, reinstate, suspend
from common.progress import SILENT
from jobs import outbox
from matcher.core.clustering.seller_priors import SellerPriors
from matcher.core.model.context import CONTEXT
from matcher.core.model.decision import DecisionModel
from matcher.models import OfferState
from matcher.pipeline.material import Material
from matcher.pipeline.sample import training_sample
from matcher.pipeline.scoring import score_pairs
from matcher.store.pair_table import PairTable
from reviews.services import undo_decision
from tests.support.matching import every_offer


@pytest.fixture
def shop(market):
    market.add("sabc")
    market.set(merge_at=0.9, review_at=0.3, audit_share=0)
    return market


def suspended(*names):
    for name in names:
        suspend(seller=find_seller(f"shop-{name}"), reason="Fakes")


@pytest.mark.parametrize("names", ["s", "a", "sa", "sab"])
def test_a_suspension_changes_no_id(shop, names):
    shop.scores(sa=0.99, sb=0.99, ab=0.99)
    shop.regroup()
    before = shop.product_ids()

    suspended(*names)
    shop.regroup()

    assert shop.product_ids() == before
    assert shop.groups() == ["abs", "c"]


def test_an_imported_product_keeps_its_inactive_offer_and_its_newcomer(shop):
    shop.adopt(s="SKU-1", a="SKU-1")
    shop.scores(sb=0.99, ab=0.99)
    shop.regroup()

    suspended("s")
    shop.regroup()

    assert [shop.product_ids()[name] for name in "sab"] == ["SKU-1"] * 3


def test_an_inactive_offer_joins_nothing_until_it_is_reinstated(shop):
    shop.scores(sa=0.99)
    suspended("s")
    shop.regroup()
    assert not shop.together("s", "a")
    assert shop.asked() == []

    reinstate(seller=find_seller("shop-s"))
    shop.regroup()

    assert shop.together("s", "a")


def test_offers_that_only_an_inactive_offer_held_together_part_and_come_back(shop):
    shop.scores(sa=0.99, sb=0.98, ab=0.85)
    shop.regroup()
    before = shop.product_ids()

    suspended("s")
    shop.regroup()
    assert shop.groups() == ["as", "b", "c"]
    assert shop.product_ids()["a"] == before["a"]

    reinstate(seller=find_seller("shop-s"))
    shop.regroup()
    assert shop.product_ids() == before


def test_an_inactive_offer_follows_its_product_into_a_merge(shop):
    shop.scores(sa=0.99)
    shop.regroup()
    suspended("s")

    shop.scores(ab=0.99)
    shop.regroup()

    assert shop.groups() == ["abs", "c"]


def test_an_inactive_offer_never_merges_two_imported_products(shop):
    shop.adopt(s="SKU-1", b="SKU-2")
    shop.scores(sa=0.99)
    shop.regroup()
    suspended("s")

    shop.scores(ab=0.99)
    shop.regroup()

    assert [shop.product_ids()[name] for name in "sb"] == ["SKU-1", "SKU-2"]


def test_decisions_hold_for_an_inactive_offer(shop):
    shop.scores(sa=0.99)
    shop.regroup()
    suspended("s")

    shop.label(("sa", 0), ("sb", 1))
    shop.regroup()

    assert shop.groups() == ["a", "bs", "c"]


@pytest.mark.parametrize(("score", "verdict"), [(0.5, "same"), (0.99, "different")])
def test_an_undo_puts_an_inactive_offer_back(shop, curator, score, verdict):
    shop.set(audit_share=0.5)
    shop.scores(sa=score)
    shop.regroup()
    before = shop.product_ids()
    decision = shop.decide("sa", verdict, curator)
    suspended("s")

    undo_decision(decision_id=decision.pk, curator=curator)
    shop.regroup()

    assert shop.product_ids() == before


def test_questions_and_audits_leave_the_queue_at_once_and_come_back(shop):
    shop.set(audit_share=0.5)
    shop.scores(sa=0.99, sb=0.5, bc=0.5)
    shop.regroup()
    offer = shop.offer("s")
    OfferState.objects.create(offer=offer, revision=1, text_digest="", identity=[], grouped=True)
    before = sorted(shop.asked())
    assert before == ["bc", "sa", "sb"]

    suspended("s")
    outbox.drain()
    assert shop.asked() == ["bc"]
    assert not OfferState.objects.get().grouped
    shop.regroup()
    assert shop.asked() == ["bc"]

    reinstate(seller=offer.seller)
    outbox.drain()
    shop.regroup()
    assert sorted(shop.asked()) == before


def test_the_model_is_trained_again_without_them(shop, monkeypatch):
    shop.scores(sa=0.99, bc=0.5)
    before = Material.survey().fingerprint()

    suspended("c")

    assert Material.survey().fingerprint() != before
    assert training_sample()[0].tolist() == shop.keys("sab")
    monkeypatch.setattr("matcher.pipeline.sample.MOST_TRAINING_OFFERS", 2)
    assert {*training_sample()[0]} < {*shop.keys("sab")}
    reinstate(seller=find_seller("shop-c"))
    assert Material.survey().fingerprint() == before


def test_an_inactive_offer_is_no_witness_for_another_pair(shop):
    weights = np.r_[1, [float(name == "support") for name in CONTEXT]]
    models = SimpleNamespace(decision=DecisionModel((), None, np.empty(0), weights, SellerPriors()))

    def score_of_ab():
        table = PairTable.touching(every_offer())
        table.rows["evidence"] = np.where(table.touches(shop.keys("s")), 6, 0)
        score_pairs(table, models, SILENT)
        return table.rows["probability"][-1]

    shop.scores(ab=0.5)
    unaided = score_of_ab()
    shop.scores(sa=0.99, sb=0.99)
    assert score_of_ab() > unaided

    suspended("s")

    assert score_of_ab() == unaided
