from collections import defaultdict

from django.db.models import Count
from django.utils import timezone

from anomalies.selectors import unmapped_names
from catalog.models import Category, Offer, Photo, Seller
from catalog.sellers import mark_own
from common.progress import SILENT
from feeds.importing.offers import import_offers
from recall.events.intake import import_events
from recall.models import Shopper
from recall.pipeline import runs
from recall.relations import import_relations
from recall.serving import lookups
from sortiment.demo.sample.faults import OWN_NAMES_SELLER
from sortiment.demo.sample.market import marketplace, write_offers
from sortiment.demo.sample.shoppers import SHOPPERS, TASTES, write_events, write_relations
from sortiment.demo.sample.shops import OWN_SELLER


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


def test_faults_are_exactly_those_that_are_noted_down(tmp_path):
    def rows(name, **options):
        (tmp_path / name).mkdir()
        market = write_offers(tmp_path / name / "offers.csv", size=200, photos=True, **options)
        return market, {(row["seller"], row["id"]): row for row in market.offers}

    (_, clean), (market, faulty) = rows("clean"), rows("faulty", faults=True)

    def changed(column):
        return {name for name in clean if clean[name][column] != faulty[name][column]}

    faults = market.faults
    renamed = {name for name in clean if name[0] == OWN_NAMES_SELLER}
    assert all(vars(faults).values())
    assert changed("product_type") == faults.misfiled | faults.unfiled | renamed
    assert changed("price") == set(faults.mispriced)
    assert changed("image_link") == faults.swapped_photos


def test_faulty_sample_has_a_flood_and_one_partner_with_names_of_its_own(db, tmp_path):
    market = write_offers(tmp_path / "offers.csv", faults=True)
    mark_own(name=OWN_SELLER)

    report = import_offers(tmp_path / "offers.csv")

    assert (report.rejected, report.warnings) == ([], [])
    rows = {(row["seller"], row["id"]): row for row in market.offers}
    flood = [
        (market.articles[name].kind, rows[name]["product_type"]) for name in market.faults.flood
    ]
    assert (len(flood), len(set(flood))) == (12, 1)
    assert {(each.seller.name, each.name) for each in unmapped_names()} == {
        (OWN_NAMES_SELLER, name) for name in market.faults.own_names
    }
    for name, row in rows.items():
        if name[0] == OWN_NAMES_SELLER:
            assert market.faults.own_names[row["product_type"]] == market.articles[name].category


def test_shoppers_import_without_complaint_and_are_recommended_their_taste(db, tmp_path):
    market = write_offers(tmp_path / "offers.csv", size=300)
    now = timezone.now()
    for name in ("events.csv", "again.csv"):
        write_events(tmp_path / name, market, now=now)
    write_relations(tmp_path / "relations.csv")
    import_offers(tmp_path / "offers.csv")

    reports = import_events(tmp_path / "events.csv"), import_relations(tmp_path / "relations.csv")
    runs.run(progress=SILENT)

    assert (tmp_path / "events.csv").read_bytes() == (tmp_path / "again.csv").read_bytes()
    assert [(report.rejected, report.warnings) for report in reports] == [([], [])] * 2
    assert Shopper.objects.count() == SHOPPERS
    to_taste = [
        market.articles[result.card.seller, result.card.offer_id].category.endswith(shelves)
        for taste, shelves in TASTES.items()
        for number in range(1, 6)
        for result in lookups.recommend_for_shopper(f"{taste}-{number:02}", limit=5)
    ]
    assert sum(to_taste) > 0.7 * len(to_taste)
