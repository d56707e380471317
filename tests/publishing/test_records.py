"""One record for each product, as a storefront gets it."""

import pytest

from catalog.models import Import, Offer, OfferPhoto, PhotoSource
from catalog.products import choices
from catalog.records.texts import without_sales_talk
from common.progress import SILENT
from engines.encoders.prints import mark_placeholders, take_prints
from feeds.reverts.services import revert_import
from publishing.models import OfferVersion, Version
from publishing.records import photo_hash
from tests.support.mirroring import Mirror
from tests.support.pictures import stored_photo

BARCODE, OTHER_BARCODE = "04006381333931", "07891000100103"


@pytest.fixture
def sell(market, mirror):
    """Adds offers to the product P, each from a new seller and at first published alone."""
    names = (f"s{number}" for number in range(100))

    def sell(*rows):
        for row in rows:
            market.add([name := next(names)], **{"title": "Kettle"} | row)
            mirror.catch_up()
            market.adopt(**{name: "P"})
            mirror.catch_up()
        return mirror.products["P"]

    return sell


@pytest.mark.parametrize(
    ("best", "others"),
    [
        ("MINI BOLO PULLMAN CENOURA COB CHOC 35G", ["BOLO PULLMAN DE"]),
        ("SUCO TROPI MARACUJA", ["SUCO TROPI MARACU"]),
        ("Suco Tropi Limão", ["Suco Tropi Lim?o"]),
        ("Tidewater (Harbor Tales)", ["Tidewater(Harbor Tales)"]),
        ("Cafeteira Brava C-30 Preta", ["CAFETEIRA BRAVA C-30 PRETA"]),
        ("Brava C-30 Coffee Maker", ["Brava C-30 ★ Free Shipping ★ Coffee Maker WOW!!!"]),
        (
            "Orbit X2 128 GB Black",
            ["Orbit X2", "Orbit 128GB Black", "X2 cheap gift idea for dad mom"],
        ),
    ],
)
def test_best_title_wins_whichever_came_first(sell, best, others):
    assert sell(*({"title": title} for title in (*others, best, *others)))["title"] == best


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("PROMOÇÃO! Cafeteira Brava - Frete Grátis", "Cafeteira Brava"),
        ("Brava Kettle (Steel) *Free Shipping*", "Brava Kettle (Steel)"),
        ("Brava Kettle (free shipping)", "Brava Kettle"),
        ("Brava Kettle, Genuine", "Brava Kettle"),
        ("Free Shipping", "Free Shipping"),
        ("The Garage Sale", "The Garage Sale"),
    ],
)
def test_sales_talk_is_cut_from_a_titles_ends(sent, shown):
    assert without_sales_talk(sent, ("genuine",)) == shown


def test_sellers_who_each_know_a_part_make_one_record(sell):
    record = sell(
        {"brand": "BRAVA", "Voltagem": "220v", "description": "Call us! Whatsapp (11) 99999-0000"},
        {"brand": "Brava", "tensão": "220", "gtin": BARCODE, "supplier": "Secret Ltd"},
        {"brand": "brava", "voltage": "110 V", "description": "A steel kettle. Capacity: 1,7 L"},
    )

    assert record["attributes"] == {"voltage": "220 V", "capacity": "1.7 L"}
    assert (record["brand"], record["gtins"]) == ("Brava", [BARCODE])
    assert record["description"] == "A steel kettle. Capacity: 1,7 L"


def test_brand_is_spelled_as_the_catalog_usually_does(market, mirror):
    market.add("f", brand="DELONGHI")
    mirror.catch_up()
    market.add("de", brand="De'Longhi")
    market.add("g", brand="Sem marca")
    mirror.catch_up()

    assert [mirror.product_of(name)["brand"] for name in "fg"] == ["De'Longhi", None]


def test_field_changes_only_for_a_clearly_better_value(sell):
    first = {"title": "Brava Kettle Steel 2L", "cor": "Preta", "product_type": "Home"}
    rival = {"title": "Brava Steel Kettle 2L New", "colour": "White", "product_type": "Toys"}

    def shown(record):
        return record["title"], record["attributes"]["colour"], record["category"]["path"]

    assert shown(sell(first, rival)) == tuple(first.values())
    assert shown(sell(rival | {"title": first["title"]})) == (first["title"], "White", "Toys")


def test_variant_that_sellers_dispute_from_the_start_is_left_out(market, mirror):
    market.add("d", voltage="110")
    market.add("e", voltage="220")
    market.adopt(d="P", e="P")
    mirror.catch_up()

    assert mirror.products["P"]["attributes"] == {}


def test_other_titles_give_no_colour_against_the_best_one(market, mirror):
    titles = "Orbit X2 Phone 128 GB Grey", "Orbit X2 Gold", "Phone 128 GB Gold"
    for name, title in zip("def", titles, strict=True):
        market.add(name, title=title)
    market.adopt(d="P", e="P", f="P")
    mirror.catch_up()

    record = mirror.products["P"]
    assert (record["title"], record["attributes"]) == (titles[0], {"capacity": "128 GB"})


@pytest.mark.parametrize("text", ["Call 555-123-4567", "(11) 91234-5678", "See www.shop.example"])
def test_description_that_leads_to_one_seller_is_not_published(sell, text):
    assert sell({"description": f"A fine kettle. {text}"})["description"] is None


def test_barcode_is_not_trusted_against_other_sellers_or_another_product(sell, market, mirror):
    assert sell({"gtin": BARCODE}, {"gtin": OTHER_BARCODE})["gtins"] == [BARCODE, OTHER_BARCODE]
    assert sell({"gtin": BARCODE})["gtins"] == [BARCODE]

    market.add("def", gtin=BARCODE)
    market.adopt(d="Q", e="Q", f="Q")
    mirror.catch_up()

    assert [mirror.products[name]["gtins"] for name in "PQ"] == [[], [BARCODE]]


def test_admins_rank_sources_and_manage_attributes_by_category(sell, market, mirror):
    usual = {"material": "Steel", "product_type": "Home > Kitchen", "peso": "1,2 kg"}
    sell(usual, usual, usual | {"title": "Pot", "material": "Glass", "acabamento": "Matt"})

    market.set("Home", source_order="Shop S2,*", attribute_aliases="acabamento=finish")
    market.set("Home > Kitchen", attributes="weight:g")
    market.set("Toys", hidden_attributes="material")
    mirror.catch_up()
    record = mirror.products["P"]
    assert record["title"] == "Pot"
    assert record["attributes"] == {"material": "Glass", "finish": "Matt", "weight": "1200 g"}

    market.set(hidden_attributes="*")
    mirror.catch_up()
    assert mirror.products["P"]["attributes"] == {"weight": "1200 g"}


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("title", "Brava Steel Kettle"),
        ("brand", "Orla"),
        ("attribute:colour", "White"),
        ("attribute:colour", ""),
        ("gtins", ""),
    ],
)
def test_curators_choice_outranks_all_and_can_be_undone(
    sell, market, mirror, curator, field, value
):
    before = sell(
        {"title": "Brava Kettle Steel", "brand": "Brava", "cor": "Preta", "gtin": BARCODE},
        {"title": "Brava Steel Kettle", "brand": "Orla", "cor": "White"},
    )
    market.set(source_order="shop-s0,shop-s1" if value == "" else "none")
    chosen = {"product": market.offer("s0").product, "field": field, "curator": curator}

    def shown(record):
        text = record.get(field, record["attributes"].get("colour", ""))
        return " ".join(text) if field == "gtins" else text

    choices.choose(**chosen, value=value, replaced=shown(before))
    mirror.catch_up()
    assert shown(mirror.products["P"]) == value

    choices.reset_choices(**chosen)
    mirror.catch_up()
    assert mirror.products["P"] == before


def test_reverted_import_takes_its_values_back(sell, market, mirror, admin):
    before = sell({"title": "Brava Kettle", "cor": "Preta"})
    market.add(["s0"], title="Brava Kettle 2L", cor="Azul", brand="Brava", description="It boils.")
    assert {change["type"] for change in mirror.catch_up()} == {"title.changed", "details.changed"}

    revert_import(import_id=Import.objects.latest("pk").pk, admin=admin)
    mirror.catch_up()

    assert mirror.products["P"] == before


def show(offer, *photos):
    Offer.objects.filter(pk=offer.pk).update(photo=photos[0])
    for position, photo in enumerate(photos):
        source, _ = PhotoSource.objects.get_or_create(key=photo.sha256[:32], photo=photo)
        OfferPhoto.objects.create(offer=offer, position=position, source=source)


def test_gallery_has_no_copies_and_no_banner(sell, market, mirror):
    sell({}, {})
    front, small_front, back, banner = (
        *map(stored_photo, (1, 1), ((200, 260), (160, 208))),
        *map(stored_photo, (2, 3)),
    )
    show(market.offer("s0"), front, banner)
    show(market.offer("s1"), small_front, back)
    for name, title in enumerate(("Tent", "Wool sock", "Piano", "Garden hose")):
        market.add([str(name)], title=title)
        show(market.offer(str(name)), stored_photo(10 + name), banner)

    take_prints(SILENT)
    mark_placeholders(Offer.objects.all())
    mirror.catch_up()

    record = mirror.products["P"]
    assert [*map(photo_hash, record["photos"])] == [front.sha256, back.sha256]
    assert record["photo"] == record["photos"][0]


def test_new_price_does_not_store_a_long_description_again(sell, market, mirror):
    row = {"title": "Kettle", "description": "It boils water. " * 200}
    sell(row | {"price": "10"})
    stored = OfferVersion.objects.count()

    market.add(["s0"], **row, price="11")
    mirror.catch_up()

    assert OfferVersion.objects.count() == stored
    assert len(str(Version.objects.latest("pk").record)) < 500
    assert Mirror().take_snapshot().products["P"]["description"] == row["description"].strip()


def test_storefront_fetches_one_product_as_the_feed_gave_it(sell, market, mirror):
    former = market.product_ids()["a"]
    sell({})
    market.adopt(a="P")
    market.set("Toys", shadow=True)
    market.add("n", product_type="Toys")
    mirror.catch_up()

    assert mirror.get("catalog/P").json() == mirror.products["P"]
    assert mirror.get(f"catalog/{former}").json()["redirect_to"] == "P"
    assert mirror.get(f"catalog/{market.product_ids()['n']}").status_code == 404
