from collections import defaultdict

from django.db.models import Count

from catalog.importing import import_offers
from catalog.models import Category, Offer, Photo, Seller
from sortiment.sample import OWN_SELLER, marketplace, write_offers


def test_seed_decides_the_marketplace():
    assert marketplace(seed=3, size=80) == marketplace(seed=3, size=80)
    assert marketplace(seed=3, size=80) != marketplace(seed=4, size=80)


def test_whole_sample_imports_without_complaint(db, tmp_path):
    write_offers(tmp_path / "offers.csv")

    report = import_offers(tmp_path / "offers.csv")

    assert (report.created, report.rejected, report.warnings) == (1500, [], [])
    assert Seller.objects.count() == 12
    assert Seller.objects.filter(name=OWN_SELLER).exists()
    assert [top.name for top in Category.objects.filter(parent=None)] == ["Books", "Electronics"]


def test_small_sample_has_products_that_sellers_word_differently():
    market = marketplace(size=60)
    titles = defaultdict(set)
    for row in market.offers:
        titles[market.truth[row["seller"], row["id"]]].add(row["title"])

    assert len(market.offers) == 60
    assert sum(len(wordings) > 1 for wordings in titles.values()) >= 10


def test_barcode_never_names_two_true_products():
    market = marketplace()
    products = defaultdict(set)
    for row in market.offers:
        products[row["gtin"]].add(market.truth[row["seller"], row["id"]])

    assert len(products.pop("")) > 100
    assert {len(named) for named in products.values()} == {1}


def test_sellers_photos_differ_but_for_one_sellers_placeholder(db, tmp_path):
    write_offers(tmp_path / "offers.csv", size=150, photos=True)

    report = import_offers(tmp_path / "offers.csv")

    shared = Photo.objects.annotate(uses=Count("offers")).filter(uses__gt=1).get()
    assert (report.created, report.warnings) == (150, [])
    assert {offer.seller.name for offer in shared.offers.all()} == {"Placeholder Outlet"}
    assert 0 < Offer.objects.filter(photo=None).count() < 50


def test_seed_decides_the_photos_and_they_change_no_other_cell(tmp_path):
    def draw(folder):
        folder.mkdir()
        market = write_offers(folder / "offers.csv", size=20, photos=True)
        return market, {file.name: file.read_bytes() for file in folder.glob("photos/*")}

    (market, first), (_, second) = draw(tmp_path / "first"), draw(tmp_path / "second")

    assert first == second
    for row, plain in zip(market.offers, marketplace(size=20).offers, strict=True):
        assert plain.items() < row.items()
