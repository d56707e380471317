"""Looking before listing, and naming a product, on the sample after its first run."""

import csv

import pytest
from click.testing import CliRunner
from django.db import connection
from django.test.utils import CaptureQueriesContext

from catalog.models import Offer
from feeds.importing.withdrawals import withdraw_offers
from matcher.lookup.requests import look_up_one
from publishing.publisher import publish_waiting
from sortiment.cli.lookup import lookup
from tests.support.mirroring import Mirror
from tests.support.selling import Partner, Portal

TERMS = ("title", "brand", "description", "price", "currency", "product_type")


@pytest.fixture
def shop(trained):
    publish_waiting()
    return trained


@pytest.fixture
def wanted(shop, product, sample):
    """A product's id, and an offer of it as a newcomer would send it."""
    row = sample[product[0]][0]
    return shop.product_ids()[product[0]], {name: row[name] for name in TERMS if row[name]}


def test_title_and_whole_offer_find_the_product_with_reasons_and_store_nothing(wanted):
    (product, offer), partner = wanted, Partner("newcomer")
    partner.read("offers")  # notes the key's use

    with CaptureQueriesContext(connection) as queries:
        whole = partner.call("POST lookup", offer).json()
        titled = partner.get(
            "/api/v1/lookup", {"title": offer["title"], "language": "pt-br"}
        ).json()

    assert all(query["sql"].startswith(("SELECT", "COPY (SELECT")) for query in queries)
    best, *others = whole["products"]
    assert best["id"] == product
    assert best["probability"] > 0.5 > others[-1]["probability"]
    assert "The titles are the same." in best["reasons"]
    assert whole["category"] == best["category"] is not None
    assert "Os títulos são iguais." in titled["products"][0]["reasons"]
    assert "offers" not in best


def test_barcode_alone_finds_its_product_even_before_any_run(market):
    market.add("a", gtin="4006381333931")
    publish_waiting()
    partner = Partner("newcomer")

    [found] = partner.read("lookup?gtin=4006381333931")["products"]

    assert (found["id"], found["reasons"]) == (
        market.product_ids()["a"],
        ["They have the same barcode."],
    )
    assert partner.read("lookup?gtin=7891000100103") == {"products": [], "category": None}
    for query, cause in (
        ("", "title or a barcode"),
        ("?gtin=12", "gtin"),
        ("?title=A", "not been matched"),
    ):
        refused = partner.call(f"GET lookup{query}")
        assert (refused.status_code, cause in refused.json()["detail"]) == (422, True)


def test_only_what_is_published_is_found(shop, wanted, product):
    shop.set(shadow=True)
    shop.add(["secret"], title="Zyxwv Quux 9000")
    shop.run()
    shop.set("Books", shadow=False)
    shop.set("Electronics", shadow=False)
    for offer in Offer.objects.filter(product__public_id=wanted[0]):
        withdraw_offers(seller_id=offer.seller_id, ids=[offer.external_id])
    publish_waiting()

    found = [look_up_one(each) for each in (wanted[1], {"title": "Zyxwv Quux 9000"})]

    ids = {match.record["id"] for each in found for match in each.matches}
    assert ids
    assert ids.isdisjoint({wanted[0], shop.product_ids()["secret"]})


def test_reasons_tell_nothing_of_a_rivals_own_words_or_columns(shop):
    shop.add(["rival"], title="Zyxwv Quux 9000 blemished", supplier="Acme", price="10")
    shop.run()
    publish_waiting()

    offer = {"title": "Zyxwv Quux 9000 pristine", "supplier": "Acme", "price": "90"}
    [best, *_] = Partner("newcomer").call("POST lookup", offer).json()["products"]

    assert best["id"] == shop.product_ids()["rival"]
    assert not any(word in " ".join(best["reasons"]) for word in ("blemished", "supplier", "times"))


def test_file_gives_each_row_what_it_would_get_alone(shop, sample, tmp_path):
    offers = [{"id": name, "title": row["title"]} for name, (row, _) in list(sample.items())[:20]]
    with (path := tmp_path / "new.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, ["id", "title"])
        writer.writeheader()
        writer.writerows([*offers, {"id": "empty"}])

    ended = CliRunner().invoke(
        lookup, [str(path), "--seller", "new", "-o", str(tmp_path / "out.csv")]
    )

    assert ended.exit_code == 3
    assert "row 22 (empty)" in ended.stderr
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    for offer in offers:
        alone = look_up_one(offer).matches
        own = [row for row in rows if (row["seller"], row["id"]) == ("new", offer["id"])]
        assert [row["product"] for row in own] == [match.record["id"] for match in alone] != []
        assert [float(row["probability"]) for row in own] == pytest.approx(
            [m.probability for m in alone], abs=0.01
        )


def test_seller_finds_what_they_already_sell(wanted):
    own = Offer.objects.filter(product__public_id=wanted[0]).first()

    found = Partner(own.seller.name).get("/api/v1/lookup", {"title": own.title}).json()

    assert found["products"][0]["id"] == wanted[0]
    assert found["products"][0]["probability"] > 0.5


@pytest.mark.parametrize("title", ["Wooden chess set", "Garden hose", "Stainless dog bowl"])
def test_what_the_catalog_lacks_has_no_likely_product(shop, title):
    assert look_up_one({"title": title}).likely is None


def test_column_under_another_name_tells_variants_apart(wanted):
    found = look_up_one(wanted[1] | {"attributes": {"armazenamento": "8 GB"}})

    [match] = (each for each in found.matches if each.record["id"] == wanted[0])
    assert match.probability < 0.5
    assert match.reasons[0].values == {"names": ["capacity"]}


@pytest.mark.parametrize(
    "text", ["Código;Descrição;Preço\n1;{};sob consulta\n", "title\n{}\nCola 0,35 l\n"]
)
def test_file_is_read_as_an_import_reads_it(wanted, tmp_path, text):
    (file := tmp_path / "new.csv").write_text(text.format(wanted[1]["title"]), encoding="cp1252")

    CliRunner().invoke(lookup, [str(file), "-o", str(found := tmp_path / "found.csv")])

    assert wanted[0] in found.read_text().splitlines()[1]


def test_named_product_is_joined_only_by_an_offer_that_fits_it(shop, wanted):
    (product, offer), partner = wanted, Partner("newcomer")
    fitting = {"id": "fits", "title": " ".join(offer["title"].split()[3:-3])}
    offers = [fitting, {"id": "other", "title": "Garden hose 20 m"}]
    offers = [
        *(each | {"for_product": product} for each in offers),
        fitting | {"id": "lost", "title": "Sock", "for_product": "P-0"},
    ]
    [warning] = partner.call("PUT offers", {"offers": offers}).json()["warnings"]
    shop.run()

    fits, other, lost = (partner.read(f"offers/{name}") for name in ("fits", "other", "lost"))
    assert fits["product"] == product != other["product"]
    assert "It is in the product that you named." in fits["match"]["reasons"]
    assert "has not joined the product that you named" in " ".join(other["match"]["reasons"])
    assert (warning["id"], lost["match"]["reasons"][-1]) == (
        "lost",
        "The product that you named does not exist.",
    )


def test_seller_finds_a_product_sells_it_and_sees_it_named(shop, wanted):
    (product, offer), portal = wanted, Portal("newcomer")
    found = portal.get("/portal/products", {"q": offer["title"]}).context["results"][0]
    assert found["id"] == product

    address = f"/portal/products/sell?id={product}"
    form = {"id": "N1", "price": offer.get("price", "10"), "currency": "USD", "condition": "new"}
    assert portal.post(address, form | {"price": "ask"}).status_code == 400
    assert [portal.post(address, form).status_code for _ in range(2)] == [302, 302]
    portal.stock("N2")
    assert "another offer with this id" in portal.post(address, form | {"id": "N2"}).text
    shop.run()

    assert shop.product_ids()["N1"] == product
    assert portal.get("/portal/offers").context["rows"][0][1].product_title == found["title"]


def test_preview_says_which_rows_join_products(wanted):
    (product, offer), portal = wanted, Portal("newcomer")
    title = offer["title"].replace('"', '""')

    page = portal.drop(f'id,title\nN1,"{title}"\nN2,Garden hose 20 m\n')

    assert [(row["id"], row["product"]) for row in page.context["joining"]] == [("N1", product)]
    assert not portal.offers().exists()


def test_a_run_finds_variants_across_sellers_and_no_other_models(shop):
    titles = {
        "gold": "Zyxwv Quux 90 Phone 64GB Gold",
        "grey": "Zyxwv Phone Quux 90 Grey 64 GB",
        "large": "ZYXWV QUUX 90 PHONE 128GB GREY",
        "plus": "Zyxwv Quux 90 Plus Phone 64GB Blue",
        "next": "Zyxwv Quux 91 Phone 64GB Red",
        "case": "Case Zyxwv Quux 90 Phone Black",
    }
    shop.upload(*({"seller": name, "id": name, "title": title} for name, title in titles.items()))
    shop.run()
    mirror = Mirror()
    mirror.catch_up()

    families = {name: (mirror.product_of(name)["family"] or {}).get("id") for name in titles}
    assert families == dict.fromkeys(titles) | dict.fromkeys(
        ("gold", "grey", "large"), families["gold"]
    )
    assert families["gold"]
