"""What the feed says, and that the publisher hears of all that alters a published field."""

from catalog import sellers
from catalog.corrections import save_marks
from catalog.models import Offer
from catalog.products import choices
from engines.encoders.models import PhotoPrint
from feeds.importing.withdrawals import withdraw_offers
from tests.support.mirroring import Mirror
from tests.support.pictures import store_photo
from tests.support.web import picture


def merged(market, mirror, pair="ab"):
    market.compare(pair, 0.99)
    market.regroup()
    return mirror.catch_up()


def types(changes):
    return [change["type"] for change in changes]


def withdraw(market, name):
    withdraw_offers(seller_id=market.offer(name).seller_id, ids=[name])


def test_new_offer_arrives_as_a_whole_product(market, mirror):
    market.add("n", price="5.5", currency="BRL", product_type="Toys", delivery_days="3")

    (change,) = mirror.catch_up()

    offer = {"seller": "shop-n", "id": "n", "price": "5.50", "currency": "BRL", "available": True}
    offer |= {"condition": "new", "shipping_price": None, "delivery_days": 3}
    assert change["type"] == "product.created"
    assert change["record"] == {
        "id": market.product_ids()["n"],
        "redirect_to": None,
        "title": "Offer n",
        "category": {"id": None, "path": "Toys"},
        "photo": None,
        "best_offer": offer,
        "offers": [offer],
        "description": None,
        "brand": None,
        "gtins": [],
        "attributes": {},
        "photos": [],
        "family": None,
    }


def test_merge_redirects_one_id_and_split_brings_it_back(market, mirror):
    before, ids = dict(mirror.products), market.product_ids()

    redirect, merge = merged(market, mirror)

    assert types([redirect, merge]) == ["product.redirected", "product.merged"]
    assert (redirect["product"], redirect["record"]["redirect_to"]) == (ids["b"], ids["a"])
    assert (merge["products"], merge["offers"]) == ([ids["b"]], [{"seller": "shop-b", "id": "b"}])

    market.label(("ab", 0))
    left, split = mirror.catch_up()

    assert types([left, split]) == ["offers.moved", "product.split"]
    assert (split["product"], split["products"]) == (ids["b"], [ids["a"]])
    assert mirror.products == before


def test_id_that_was_never_published_gets_no_redirect(market, mirror):
    market.add("n", price="11", product_type="Books > Fiction")

    assert types(merged(market, mirror, "an")) == ["offers.added"]


def test_imported_id_redirects_even_if_it_was_never_published(market, mirror):
    market.adopt(a="OLD-1")
    market.adopt(a="NEW-1")

    mirror.catch_up()

    assert mirror.products["OLD-1"]["redirect_to"] == "NEW-1"


def test_new_price_changes_the_best_offer_and_a_repeat_says_nothing(market, mirror):
    merged(market, mirror)

    market.add("b", price="7", product_type="Books > Fiction")
    assert types(mirror.catch_up()) == ["offers.changed", "best_offer.changed"]
    assert mirror.product_of("a")["best_offer"]["id"] == "b"

    market.add("b", price="7", product_type="Books > Fiction", tags="new")
    assert mirror.catch_up() == []


def test_last_withdrawal_removes_the_product_and_its_redirects_until_an_offer_returns(
    market, mirror
):
    merged(market, mirror)
    before = dict(mirror.products)

    withdraw(market, "b")
    assert types(mirror.catch_up()) == ["offers.withdrawn"]
    withdraw(market, "a")
    assert types(mirror.catch_up()) == ["offers.withdrawn", "product.removed", "product.removed"]
    assert Mirror().take_snapshot().products == mirror.products
    assert len(mirror.products) == 2

    market.add("ab", price="10", product_type="Books > Fiction")
    mirror.catch_up()
    assert mirror.products == before


def test_suspension_hides_a_sellers_offers_until_it_ends(market, mirror):
    merged(market, mirror)
    before, seller = dict(mirror.products), market.offer("a").seller

    sellers.suspend(seller=seller, reason="Fakes")
    assert types(mirror.catch_up()) == ["offers.withdrawn", "title.changed", "best_offer.changed"]

    sellers.reinstate(seller=seller)
    assert types(mirror.catch_up()) == ["offers.added", "best_offer.changed"]
    record = mirror.product_of("a")
    assert record == before[record["id"]] | {"title": "Offer b"}  # which is no worse


def test_title_follows_curators_choices_and_the_shops_own_offer(market, mirror, curator):
    merged(market, mirror)
    product = market.offer("a").product

    choices.choose(product=product, field="title", value="Dom Casmurro", curator=curator)
    assert [change["record"]["title"] for change in mirror.catch_up()] == ["Dom Casmurro"]
    choices.reset_choices(product=product, field="title", curator=curator)
    assert [change["record"]["title"] for change in mirror.catch_up()] == ["Offer a"]
    sellers.mark_own(name="shop-b")
    assert [change["record"]["title"] for change in mirror.catch_up()] == ["Offer b"]


def test_photo_is_no_placeholder_unless_chosen_and_the_key_can_fetch_it(market, mirror, curator):
    photo = store_photo(picture())
    PhotoPrint.objects.create(photo=photo, look="", keypoints=b"", placeholder=True)
    Offer.objects.filter(external_id="b").update(photo=photo)
    merged(market, mirror)
    assert mirror.product_of("a")["photo"] is None

    choices.choose_photo(product=market.offer("a").product, photo_id=photo.pk, curator=curator)

    assert types(mirror.catch_up()) == ["photo.changed"]
    response = mirror.client.get(mirror.product_of("a")["photo"], headers={"Accept": "image/*"})
    assert response["Content-Type"] == "image/jpeg"
    assert response.getvalue().startswith(b"\xff\xd8")


def test_curators_corrections_reach_the_storefront(market, mirror):
    offer = market.offer("a")
    offer.corrected_category_id, offer.price_is_wrong = market.offer("x").category_id, True

    save_marks([offer])

    assert types(mirror.catch_up()) == ["offers.changed", "category.changed", "best_offer.changed"]
    assert mirror.product_of("a")["offers"][0]["price"] is None


def test_weights_set_above_a_category_choose_another_best_offer(market, mirror):
    market.add("a", price="10", shipping_price="0", product_type="Books > Fiction")
    market.add("b", price="9", shipping_price="5", product_type="Books > Fiction")
    merged(market, mirror)

    market.set("Books", shipping_weight=0)

    assert [change["record"]["best_offer"]["id"] for change in mirror.catch_up()] == ["b"]
