"""Whatever happens, in whatever order, the products stay sound.

The runs are the real ones, and refit the decision model. Only the text network, which needs
TensorFlow, is replaced: by the share of words that two titles have in common.
"""

from contextlib import suppress

import pytest
from django.db import transaction
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from catalog.models import Offer, Product
from catalog.selectors import resolve_product
from common.errors import Refused
from engines.versions.models import ModelVersion
from feeds.importing.withdrawals import withdraw_offers
from matcher import names
from matcher.core.text.identity import is_other_product
from matcher.models import Judgement
from matcher.review.answers.arranging import Arrangement, merge_products, split_offers
from matcher.review.answers.contradictions import contradiction_of
from reviews.models import Source
from reviews.selectors import open_items, standing_decisions
from reviews.services import record_decision, undo_decision

GOODS = (
    "Ferva Kettle KT-200 steel 1.7 L",
    "Ferva Kettle KT-300 steel 1.7 L",
    "Orbis Phone X12 128 GB black",
    "Orbis Phone X12 256 GB black",
)
ENDINGS = ("", " new", " original")
any_of = st.integers(0, 99)


def pick(rows, number):
    rows = list(rows.order_by("pk"))
    return rows[number % len(rows)] if rows else None


def row(number, title):
    return {"seller": f"shop-{number % 5}", "id": f"o{number}", "title": title, "price": 50}


class Shop(RuleBasedStateMachine):
    def __init__(self, market, curator, happened):
        super().__init__()
        self.market, self.curator, self.happened = market, curator, happened
        self.start = transaction.savepoint()
        self.issued = set()
        # For each merge by hand, the offers that it showed and that nobody has parted since.
        self.merged = []

    def teardown(self):
        transaction.savepoint_rollback(self.start)

    @rule(
        number=st.integers(0, 15), identity=st.sampled_from(GOODS), ending=st.sampled_from(ENDINGS)
    )
    def upload_and_run(self, number, identity, ending):
        """A new offer, a reworded one, or an id that now names another product."""
        offer = Offer.objects.filter(external_id=f"o{number}").first()
        if offer and is_other_product([offer.title, ""], [identity + ending, ""]):
            self.merged = [offers - {offer.pk} for offers in self.merged]
        self.market.upload(row(number, identity + ending))
        self.retrain()

    @rule()
    def retrain(self):
        versions = ModelVersion.objects.filter(kind=names.DECISION_MODEL)
        before = versions.count()
        self.market.run()
        if versions.count() > before:
            self.happened.add("refit")
        product_of = dict(Offer.objects.values_list("pk", "product"))
        for offers in self.merged:
            assert len({product_of[offer] for offer in offers}) <= 1, "a merge by hand came apart"
            if len(offers) > 2:
                self.happened.add("run after a merge")

    @rule(number=any_of)
    def withdraw(self, number):
        offer = pick(Offer.objects, number)
        withdraw_offers(seller_id=offer.seller_id, ids=[offer.external_id])

    @rule(merge_at=st.sampled_from([0.3, 0.6, 0.99]), audit_share=st.sampled_from([0, 0.3]))
    def change_policy(self, merge_at, audit_share):
        self.market.set(merge_at=merge_at, audit_share=audit_share)
        self.retrain()

    @rule(number=any_of, verdict=st.sampled_from([names.SAME, names.DIFFERENT]))
    def decide(self, number, verdict):
        if item := pick(open_items(names.QUEUE), number):
            found = contradiction_of(item.payload["left"], item.payload["right"])
            detail = {names.REPLACE: found.seal} if found else {}
            record_decision(item_id=item.pk, curator=self.curator, verdict=verdict, detail=detail)
            self.happened.add("decision")
            if verdict == names.DIFFERENT:
                self.forget_merges_with({item.payload["left"]})

    @rule(first=any_of, second=any_of)
    def merge(self, first, second):
        one, other = (pick(Offer.objects, number).product_id for number in (first, second))
        if one != other:
            plan = Arrangement.merge(one, other)
            merge_products(one=one, other=other, curator=self.curator, seal=plan.seal)
            self.merged.append(set(plan.offer_ids))
            self.check_carried_out(plan)

    @rule(number=any_of, ticks=st.sets(any_of, min_size=1, max_size=2), singly=st.booleans())
    def split(self, number, ticks, singly):
        product, plan = pick(Offer.objects, number).product, None
        what = {"product": product.pk, "leaving": {pick(product.offers, n).pk for n in ticks}}
        with suppress(Refused):
            plan = Arrangement.split(**what, singly=singly)
        if plan:
            split_offers(**what, singly=singly, curator=self.curator, seal=plan.seal)
            self.merged = [offers - what["leaving"] for offers in self.merged]
            if not product.imported:
                kept = Offer.objects.get(pk=plan.groups[0][0])
                assert resolve_product(product.public_id) == kept.product
            self.check_carried_out(plan)

    @rule(number=any_of)
    def undo(self, number):
        if decision := pick(standing_decisions(names.QUEUE).filter(source=Source.CURATOR), number):
            self.forget_merges_with(decision.item.offers)
            undo_decision(decision_id=decision.pk, curator=self.curator)
            self.happened.add("undo")

    def forget_merges_with(self, offer_ids):
        """A curator may be parting these offers' products."""
        theirs = Offer.objects.filter(product__offers__in=offer_ids).values_list("pk", flat=True)
        self.merged = [offers for offers in self.merged if offers.isdisjoint(theirs)]

    def check_carried_out(self, plan):
        product_of = dict(Offer.objects.values_list("pk", "product"))
        products = [{product_of[offer] for offer in group} for group in plan.groups]
        assert sum(map(len, products)) == len(set().union(*products)) == len(products)
        self.happened |= {plan.act, *(["replacement"] if plan.contradicted else [])}

    @invariant()
    def products_follow_the_decisions_in_force(self):
        product_of = dict(Offer.objects.values_list("pk", "product"))
        decided = {
            (pair["left"], pair["right"], verdict == names.SAME)
            for pair, verdict in standing_decisions(names.QUEUE).values_list(
                "item__payload", "verdict"
            )
        }
        assert decided == set(Judgement.objects.values_list("left", "right", "same"))
        for left, right, same in decided:
            assert (product_of[left] == product_of[right]) == same

    @invariant()
    def every_offer_has_exactly_one_product(self):
        live = Product.objects.filter(redirect_to=None, offers__isnull=False)
        held = sorted(live.values_list("offers", flat=True))
        assert held == sorted(Offer.objects.values_list("pk", flat=True))

    @invariant()
    def every_id_ever_issued_names_a_product_with_offers(self):
        self.issued |= set(Product.objects.values_list("public_id", flat=True))
        with_offers = set(Offer.objects.values_list("product", flat=True))
        assert {resolve_product(public_id).pk for public_id in self.issued} <= with_offers


@pytest.fixture
def shop(market):
    market.upload(*(row(number, GOODS[number % 4] + ENDINGS[number % 3]) for number in range(12)))
    market.adopt(o0="OLD-1", o4="OLD-1", o1="OLD-2")
    market.set(merge_at=0.6, review_at=0.01)
    market.run()
    return market


def test_products_stay_sound_through_any_history(shop, curator):
    happened = set()
    run_state_machine_as_test(
        seed(7)(lambda: Shop(shop, curator, happened)),
        settings=settings(
            max_examples=6,
            stateful_step_count=20,
            deadline=None,
            phases=[Phase.generate],  # shrinking a failure takes minutes
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert happened == {
        "decision",
        "merge",
        "split",
        "replacement",
        "undo",
        "refit",
        "run after a merge",
    }
