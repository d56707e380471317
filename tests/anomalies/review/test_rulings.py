import pytest
from django.db import connection

from anomalies.models import Ruling
from anomalies.review.rulings import set_reference
from anomalies.selectors import reference_offer_ids, standing_rulings
from catalog.exports import offer_table
from catalog.models import Offer, PhotoSource
from catalog.photos.linking import pass_to_offers
from catalog.policies.services import load_policies
from catalog.products.best_offers import best_offer
from common.errors import Refused
from common.progress import SILENT
from engines.encoders.covers import PICTURED
from engines.encoders.prints import take_prints
from matcher.review.presentation import present_pair
from matcher.store.offers import id_array, load_offers
from publishing.working import records_of
from reviews.models import ReviewItem
from reviews.services import record_decision
from tests.support.shop import BOOKS, PHONES, TOYS, Shop
from tests.support.threads import must_wait, stalled


@pytest.fixture
def shop(curator, tmp_path):
    """With the offer "a" flagged: a phone among the books."""
    shop = Shop(tmp_path, curator)
    shop.send("a")
    shop.assess("a")
    return shop


def plain(offer):
    return load_offers(id_array([offer.pk]))[0]


def test_move_lies_beside_what_was_sent_and_survives_uploads(shop):
    shop.answer("move", "a", to=PHONES)

    assert shop.send("a").unchanged == 1
    assert shop.offer("a").revision == 2
    shop.send("a", price="80", title="Orbit X3 Smartphone, 256GB, black", product_type=TOYS)

    assert (shop.filed("a"), shop.offer("a").product_type) == (PHONES, TOYS)
    assert {row[1]: row[6] for row in offer_table()[1]}["a"] == PHONES


def test_moved_offer_stays_settled_through_our_own_revisions_and_a_new_price(shop):
    shop.answer("move", "a", to=PHONES)
    shop.send("a", price="80")
    shop.assess("a", suggest=[BOOKS])

    assert shop.queue() == []
    [ruling] = standing_rulings()
    assert (ruling.category.path, ruling.evidence) == (PHONES, {"fit": 0.9})


def test_seller_who_agrees_with_a_move_once_does_not_undo_it_later(shop):
    shop.answer("move", "a", to=PHONES)

    shop.send("a", product_type=PHONES)
    shop.send("a", product_type=TOYS)

    assert shop.filed("a") == PHONES
    assert standing_rulings()


def test_id_reused_for_other_goods_loses_every_correction(shop):
    shop.answer("move", "a", to=PHONES)
    for reason in ("photo", "price"):
        shop.assess("a", reason=reason)
        shop.answer(f"wrong_{reason}", "a")

    shop.send("a", title="The Silent Harbour, a novel")

    offer = shop.offer("a")
    assert (shop.filed("a"), offer.photo_is_wrong, offer.price_is_wrong) == (BOOKS, False, False)
    assert not standing_rulings()


def test_wrong_price_is_left_out_until_the_seller_sends_another(shop):
    shop.send("rival", price="500")
    shop.answer("wrong_price", "a")
    shop.send("a", price="100.00", image_link="1.png")

    offers = [shop.offer("a"), shop.offer("rival")]
    assert best_offer(offers, load_policies()) == offers[1]
    assert plain(offers[0]).price is None
    pair = present_pair(ReviewItem(payload={"left": offers[0].pk, "right": offers[1].pk}))
    assert [pair["prices_differ"], pair["sides"][1].dearer_by] == [False, None]

    shop.send("a", price="450")

    assert best_offer([shop.offer("a"), offers[1]], load_policies()) == offers[0]
    assert plain(offers[0]).price == 450


def test_wrong_photo_is_left_out_until_the_seller_sends_another(shop):
    shop.answer("wrong_photo", "a")
    (shop.folder / "renamed.png").write_bytes((shop.folder / "0.png").read_bytes())
    shop.send("a", price="90", image_link="renamed.png")
    take_prints(SILENT)

    offer = shop.offer("a")
    assert (records_of([offer.product_id])[offer.product_id].photo, plain(offer).photo) == (None, 0)
    assert offer not in Offer.objects.filter(PICTURED)

    shop.send("a", image_link="1.png")
    take_prints(SILENT)

    offer = shop.offer("a")
    assert (
        records_of([offer.product_id])[offer.product_id].photo.pk
        == plain(offer).photo
        == offer.photo_id
    )


def test_wrong_photo_fetched_from_a_new_address_is_still_wrong(shop):
    photo = shop.offer("a").photo
    shop.answer("wrong_photo", "a")
    shop.send("a", image_link="https://photos.example/new.png")
    source = PhotoSource.objects.filter(photo=None)
    source_ids = [source.get().pk]

    source.update(photo=photo)
    pass_to_offers(source_ids)

    assert shop.offer("a").photo_is_wrong


@pytest.mark.parametrize("verdict", ["belongs", "reference", "move", "wrong_photo", "wrong_price"])
def test_undo_restores_the_offers_and_their_questions(shop, verdict):
    def state():
        offers = [row | {"revision": 0} for row in Offer.objects.order_by("pk").values()]
        return offers, shop.queue(), shop.exported()

    shop.send("b", "c")
    shop.assess("b", "c")
    before = state()
    decision = shop.answer(verdict, "a", "b", to=PHONES if verdict == "move" else None)
    assert (shop.queue(), standing_rulings().count()) == (["c"], 2)
    if shop.offer("a").revision > 1:
        shop.assess("a", "b", suspicion=0.1, suggest=[TOYS])

    shop.undo(decision)

    assert state() == before
    assert not Ruling.objects.exists()


@pytest.mark.parametrize(("first", "left_in"), [(0, TOYS), (1, PHONES)])
def test_two_moves_can_be_undone_in_either_order(shop, first, left_in):
    moves = [shop.answer("move", "a", to=PHONES)]
    shop.send("a", title="Orbit X2 toy smartphone")
    shop.assess("a")
    moves.append(shop.answer("move", "a", to=TOYS))

    shop.undo(moves.pop(first))
    assert shop.filed("a") == left_in
    shop.undo(moves.pop())
    assert (shop.filed("a"), shop.queue()) == (BOOKS, ["a"])


def test_undo_keeps_what_the_seller_sent_since(shop):
    decision = shop.answer("move", "a", to=PHONES)
    shop.send("a", product_type=TOYS)

    shop.undo(decision)

    assert shop.filed("a") == TOYS


@pytest.mark.parametrize("category", [None, "1", True, 10**30, [1]])
def test_move_to_no_category_is_refused(shop, curator, category):
    item, detail = shop.item("a").pk, {"category": category}

    with pytest.raises(Refused, match="Choose the category"):
        record_decision(item_id=item, curator=curator, verdict="move", detail=detail)

    assert (shop.filed("a"), shop.queue()) == (BOOKS, ["a"])


@pytest.mark.parametrize("verdict", ["wrong_photo", "wrong_price", "reference"])
def test_answer_about_what_an_offer_lacks_is_refused_with_its_whole_batch(shop, verdict):
    shop.send("bare", price="", image_link="", product_type="")
    shop.assess("bare", reason="unfiled", suspicion=0)

    with pytest.raises(Refused):
        shop.answer(verdict, "a", "bare")

    assert (shop.queue(), Ruling.objects.count()) == (["a", "bare"], 0)


def test_any_offer_can_be_made_a_reference_and_unmade(shop, curator):
    ids = [shop.offer(name).pk for name in ("a", TOYS)]
    for offer_id in ids * 2:
        set_reference(offer_id=offer_id, curator=curator, on=True)
    assert (reference_offer_ids(), shop.queue(), Ruling.objects.count()) == (ids, [], 2)

    for offer_id in ids * 2:
        set_reference(offer_id=offer_id, curator=curator, on=False)
    assert (reference_offer_ids(), shop.queue()) == ([], ["a"])


@pytest.mark.parametrize("change", [{"image_link": "1.png"}, {"product_type": TOYS}])
def test_reference_outlasts_a_new_price_but_not_a_new_photo_or_category(shop, change):
    shop.answer("reference", "a")
    shop.send("a", price="5")
    assert reference_offer_ids() == [shop.offer("a").pk]

    shop.send("a", **change)

    assert reference_offer_ids() == []


@pytest.mark.skipif(connection.vendor == "sqlite", reason="It has one writer.")
@pytest.mark.django_db(transaction=True)
def test_an_answer_keeps_out_imports_and_answers_about_its_offer_but_no_other(shop):
    shop.send("b")
    shop.assess("b")

    with stalled(lambda: shop.answer("move", "a", to=PHONES)):
        assert not must_wait(lambda: shop.answer("move", "b", to=TOYS))
        assert must_wait(lambda: shop.answer("move", "a", to=TOYS))
        assert must_wait(lambda: shop.send("b", price="3"))

    assert (shop.filed("a"), shop.filed("b")) == (PHONES, TOYS)
