"""Barcodes and part numbers as labels, and those that cannot be trusted."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pytest

from matcher.core.automation.findings import Finding
from matcher.core.automation.thresholds import ANSWERS_FOR_ANY_TRUST
from matcher.core.features.conflicts import VETOED_PROBABILITY
from matcher.core.graph import Graph, pair_keys
from matcher.core.model.identifiers import Identified
from matcher.core.offer import PlainOffer
from tests.support.catalogs import gtin, match, ordinary

CODE = gtin(9000)


def around(*offers, **background):
    return match([*offers, *ordinary(120, **background)])


def test_a_barcode_links_titles_that_would_not_merge_without_it():
    full = PlainOffer(1, "Alpenhof Kondensmilch gezuckert Dose 395 g", gtin=CODE)
    short = PlainOffer(2, "KOND MILCH GEZ ALPENHOF DS 395G", gtin=CODE)

    assert around(full, short).together(0, 1)
    assert not around(full, replace(short, gtin="")).together(0, 1)


@pytest.mark.parametrize(
    ("brand", "number", "linked"),
    [("Korvell", "kv 20-771", True), ("Dornau", "KV-20771", False), ("", "KV-20771", False)],
)
def test_a_part_number_links_offers_only_within_its_brand(brand, number, linked):
    one = PlainOffer(
        1,
        "Korvell Akkuschrauber mit Koffer samt Ladegerät und Bits",
        brand="Korvell",
        mpn="KV-20771",
    )
    other = PlainOffer(2, "Akkuschrauber mit Koffer", brand=brand, mpn=number)

    assert around(one, other).together(0, 1) == linked


def test_a_part_number_without_a_digit_is_none():
    one = PlainOffer(
        1,
        "Korvell Akkuschrauber mit Koffer samt Ladegerät und Bits",
        brand="Korvell",
        mpn="entfällt",
    )
    other = replace(one, seller=2, title="Akkuschrauber mit Koffer")

    assert not around(one, other).together(0, 1)


def test_different_barcodes_keep_equal_titles_below_even_odds():
    one = PlainOffer(1, "Korvell Akkuschrauber KV-20771", gtin=CODE)

    assert (
        around(one, replace(one, seller=2, gtin=gtin(9001))).probability(0, 1) <= VETOED_PROBABILITY
    )


@pytest.mark.parametrize("free", [False, True])
def test_a_barcode_that_one_seller_reuses_links_none_of_those_offers(free):
    motifs = "Katze", "Blumen", "Katze glänzend"
    covers = [
        PlainOffer(seller, f"Handyhülle Silikon Motiv {motif}", gtin=CODE)
        for seller, motif in zip((1, 1, 2), motifs, strict=True)
    ]

    assert len(set(around(*covers, free=free, barcoded=0.9).products[:3])) == 3


def test_a_naming_neither_needs_nor_spoils_the_trust_in_a_barcode():
    fits = Finding.SAME_IDENTIFIER | Finding.RESEMBLES | Finding.CONSISTENT
    stray = Finding.SAME_IDENTIFIER | Finding.RIGHT_NAMES
    pairs = {
        (0, 1): Finding.SAME_IDENTIFIER | Finding.RESEMBLES | Finding.REUSED,
        (0, 2): fits | Finding.RIGHT_NAMES,
        (3, 4): fits,
        **{(3, other): stray for other in (5, 6, 7)},
    }
    graph = Graph(np.arange(8), pair_keys(*np.array(list(pairs)).T))

    linked = Identified.judge(graph, np.array(list(pairs.values()))).linked

    assert list(compress(pairs, linked)) == [(0, 2), (3, 4)]


def test_a_barcode_on_all_sorts_of_goods_links_nothing():
    titles = (
        "Gürtel Leder braun",
        "Kerzenhalter Messing",
        "Hundeleine geflochten",
        "Brotdose Bambus",
    )
    offers = [PlainOffer(seller, title, gtin=CODE) for seller, title in enumerate(titles)]
    offers.append(PlainOffer(5, "Gürtel Leder mit Schnalle, extra lang, für Herren", gtin=CODE))

    assert len(set(around(*offers, free=True, barcoded=0.9).products[:5])) == 5


def test_a_pack_with_the_barcode_of_its_single_stays_apart_however_usual_that_is():
    singles = [offer for offer in ordinary(120, free=True, barcoded=1) if offer.gtin][::3]
    packs = [replace(offer, seller=9, title=f"{offer.title} pack of 6") for offer in singles]

    products = match([*packs, *ordinary(120, free=True, barcoded=1)]).products

    assert not set(products[: len(packs)]) & set(products[len(packs) :])


def shades(models):
    """Each model in three colours, from sellers who each have their own words."""
    endings = "", "neu", "sofort lieferbar", "Aktion"
    offers, truth = [], []
    for number, model in enumerate(ordinary(2 * models)[::6]):
        for shade, colour in enumerate(("rot", "grün", "blau")):
            for seller in range(4):
                ending = endings[(seller + number + shade) % 4]
                code = gtin(3 * number + shade) if (seller + number) % 4 else ""
                offers.append(
                    PlainOffer(len(offers), f"{model.title} {colour} {ending}", gtin=code)
                )
                truth.append(3 * number + shade)
    return offers, truth


def test_barcodes_teach_what_merges_the_offers_that_have_none():
    offers, truth = shades(60)

    taught = match(offers)
    untaught = match([replace(offer, gtin="") for offer in offers])

    assert untaught.calibrated_on == 0 < ANSWERS_FOR_ANY_TRUST <= taught.calibrated_on
    assert len(set(untaught.products)) > 0.9 * len(offers)
    assert len(set(taught.products)) < 1.1 * len(set(truth))
    assert len(set(zip(taught.products, truth, strict=True))) == len(set(taught.products))
    assert {"neu", "aktion"} <= taught.vocabulary.sales_talk.keys()
    assert {"rot", "grun", "blau"} <= taught.vocabulary.variant_words.keys()


@pytest.mark.parametrize(
    ("one", "other", "prices"),
    [
        ("Молоко Лугово 930 мл", "Лугово молоко отборное пастеризованное 1400 мл", (None, None)),
        ("Чай Утро чёрный 100 г", "Чай Утро чёрный цейлонский 100 г упаковка 6 шт", (None, None)),
        ("Quellgrund Wasser 500 ml", "Quellgrund Wasser still im ganzen Kasten 500 ml", (1, 2.2)),
        ("Tilda Funke und der Stein des Nordens", "Tilda Funke und die geheime Kammer", (9, 9)),
    ],
)
def test_where_sellers_copy_titles_a_barcode_does_not_excuse_another_one(one, other, prices):
    pair = [
        PlainOffer(n, title, gtin=CODE, price=prices[n]) for n, title in enumerate((one, other))
    ]

    assert not around(*pair, barcoded=0.9).together(0, 1)


def test_a_calibrated_model_leaves_alone_the_differences_that_no_label_had():
    offers, _ = shades(60)
    machine = PlainOffer(9001, "Saugfix WD3500X Nass Trocken Sauger")
    bags = PlainOffer(9002, "WD3500X passende Beutel Saugfix Ersatz")
    plain = PlainOffer(9003, "Spielfeld Konsole SK-5000")
    bundle = replace(plain, seller=9004, attributes={"is_bundle": "yes"})

    matched = match([machine, bags, plain, bundle, *offers])

    assert matched.calibrated_on >= ANSWERS_FOR_ANY_TRUST
    assert len(set(matched.products[:4])) == 4
