import pytest

from anomalies.selectors import unmapped_names
from catalog.categories.paths import find_category
from catalog.models import Category, Seller
from catalog.sellers import mark_own
from catalog.taxonomy.category_names import accept_name, map_name, own_category_ids, unmap_name
from common.errors import Refused
from tests.support.shop import BOOKS, PHONES, TOYS, Shop

NAME = "Loja > Celulares"


@pytest.fixture
def shop(curator, tmp_path):
    """A shop with a tree of its own, and a partner who sends two offers under its own name."""
    shop = Shop(tmp_path, curator)
    mark_own(name="shop")
    shop.send("a", "b", product_type=NAME)
    return shop


@pytest.fixture
def name(shop):
    return {"seller": Seller.objects.get(name="partner"), "name": NAME}


def own_paths():
    return [category.path for category in Category.objects.filter(pk__in=own_category_ids())]


def test_own_names_are_what_one_partner_alone_sends_outside_the_shops_tree(shop):
    shop.send("above", product_type="Tech")
    shop.send("shared", product_type="Garden")
    shop.send("shared too", seller="other", product_type="garden")

    assert own_paths() == ["Loja", NAME]


def test_catalog_without_a_shop_of_its_own_keeps_every_category(shop, name):
    shop.send("c", product_type="Garden")
    mark_own(name="shop", is_own=False)
    assert (own_paths(), unmapped_names()) == ([], [])

    map_name(**name, category=find_category(PHONES))
    assert own_paths() == ["Loja", NAME]


def test_own_name_gets_one_proposal_and_its_offers_are_neither_queued_nor_moved(shop):
    shop.assess("a", reason="unfiled", suspicion=0, suggest=[TOYS], likelihood=0.3)
    shop.assess("b", suggest=[PHONES])

    [found] = unmapped_names()

    assert (found.seller.name, found.name, found.count) == ("partner", NAME, 2)
    assert [category.path for category in found.proposed] == [PHONES, TOYS]
    assert (shop.queue(), shop.filed("a")) == ([], NAME)


def test_mapping_holds_for_that_sellers_stored_and_later_offers(shop, name):
    assert map_name(**name, category=find_category(PHONES)) == 2
    assert unmapped_names() == []

    assert shop.send("a", "b").unchanged == 2
    shop.send("b", "later", product_type="loja>CELULARES")
    shop.send("theirs", seller="other", product_type=NAME)

    assert [shop.filed(each) for each in ("a", "b", "later", "theirs")] == [*[PHONES] * 3, NAME]
    assert shop.offer("a").revision == 2


def test_mapping_can_be_changed_and_removed_around_a_single_correction(shop, name):
    map_name(**name, category=find_category(PHONES))
    shop.assess("b")
    move = shop.answer("move", "b", to=BOOKS)

    map_name(**name, category=find_category(TOYS))
    assert [shop.filed("a"), shop.filed("b")] == [TOYS, BOOKS]
    shop.undo(move)
    assert shop.filed("b") == TOYS

    unmap_name(**name)
    assert [shop.filed("a"), shop.filed("b")] == [NAME, NAME]
    assert [each.name for each in unmapped_names()] == [NAME]


def test_name_takes_other_offers_only_once_it_is_accepted(shop, name):
    shop.send("c")
    shop.assess("c")
    with pytest.raises(Refused, match="own name"):
        shop.answer("move", "c", to=NAME)

    accept_name(**name)
    shop.answer("move", "c", to=NAME)

    assert (own_paths(), shop.filed("c")) == ([], NAME)


def test_name_that_the_seller_never_sent_is_refused(shop, name):
    with pytest.raises(Refused, match="no offers under"):
        map_name(seller=name["seller"], name=TOYS, category=find_category(PHONES))
