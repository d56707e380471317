"""What is learned of a catalog's words, what admins say of them, and crowds of like offers."""

import random
from dataclasses import replace
from itertools import product

import pytest

from matcher.core.offer import PlainOffer
from matcher.core.text.reading import normalise, tokenise
from matcher.core.word_rules import WordKind, WordRules
from tests.support.catalogs import BRANDS, PHRASES, gtin, match, ordinary

ASKED_FROM = 0.1


@pytest.mark.parametrize(
    ("title", "tokens"),
    [
        ("ذاكرة ١٢٨ جيجا", ["ذاكرة", "128", "جيجا"]),
        ("चावल ५ किलो", ["चावल", "5", "किलो"]),
        ("家用电饭锅４升ＳＣ20", ["家用", "电饭锅", "4", "升", "sc", "20"]),
        ("Linse -1,75 / +2", ["linse", "minus", "1.75", "plus", "2"]),
        ("Tadım TADIM SİYAH Łódź", ["tadim", "tadim", "siyah", "lodz"]),
        ("KX-200 - 220V", ["kx", "200", "220", "v"]),
    ],
)
def test_titles_are_read_in_any_script(title, tokens):
    assert tokenise(normalise(title)) == tokens


def test_a_sellers_boilerplate_is_sales_talk_and_no_obstacle():
    offers = [
        replace(offer, title=f"{offer.title} 正品包邮") if offer.seller == 3 else offer
        for offer in ordinary(100)
    ]

    matched = match(offers)

    assert "正品" in matched.vocabulary.sales_talk
    assert len(set(matched.products)) == 100


def test_abbreviations_are_learned_and_listed():
    offers = [
        replace(offer, title=offer.title.replace("Staubsauger", "Staubs"))
        if offer.seller % 2
        else offer
        for offer in ordinary(200)
    ]

    words = match(offers).vocabulary.learned_words()

    assert ("staubs", WordKind.SAME, "staubsauger") in {
        (w.word, w.kind, w.stands_for) for w in words
    }


def test_a_code_that_many_brands_use_names_no_model():
    offers = [replace(offer, title=f"{offer.title} IPX7") for offer in ordinary(60)]

    vocabulary = match(offers).vocabulary

    assert "ipx7" in vocabulary.standards
    assert "ipx7" not in vocabulary.model_codes
    assert offers[0].title.split()[2].lower() in vocabulary.model_codes


def test_where_sellers_relist_a_model_in_free_words_its_code_is_the_product():
    rng = random.Random(0)
    offers = [
        PlainOffer(number % 2, " ".join([BRANDS[model % 8], f"Z{model}0", *rng.sample(PHRASES, 5)]))
        for model in range(1, 17)
        for number in range(20)
    ]

    likely = match(offers).likely.reshape(16, 20)

    assert len(set(likely.flat)) == sum(len(set(model)) for model in likely) <= 20


def test_a_column_of_own_numbers_is_no_obstacle_but_any_other_is():
    offers = [replace(each, attributes={"lager": f"L{at}"}) for at, each in enumerate(ordinary(60))]
    offers[0] = replace(offers[0], attributes={"lager": "L0", "stecker": "britisch"})

    matched = match(offers)

    assert not matched.together(0, 1)
    assert len(set(matched.products[3:])) == 59


@pytest.mark.parametrize(
    ("one", "other", "rules"),
    [
        (
            "Korvell Säge KV-2077",
            "Korvell Säge KV-2077 gratis Versand",
            {"sales_talk": ("Gratis-Versand",)},
        ),
        (
            "Korvell Säge KV-2077 anthrazit",
            "Korvell Säge KV-2077 ANT",
            {"same_words": (("ant", "anthrazit"),)},
        ),
        ("Korvell Handsäge Fuchs", "Handsäge Fuchs Korvell", {"model_codes": ("fuchs",)}),
    ],
)
def test_admins_words_explain_a_difference(one, other, rules):
    def together(rules):
        pair = [PlainOffer(1, one, word_rules=rules), PlainOffer(2, other, word_rules=rules)]
        return match([*pair, *ordinary(30)]).together(0, 1)

    assert together(WordRules(**rules))
    assert not together(WordRules())


def test_an_admins_variant_word_outranks_what_was_learned():
    offers = [
        replace(offer, title=f"{offer.title} Profi") if at % 3 == 0 else offer
        for at, offer in enumerate(ordinary(60, barcoded=1))
    ]
    rules = WordRules(variant_words=("profi",))

    assert match(offers).together(0, 1)
    assert not match([replace(offer, word_rules=rules) for offer in offers]).together(0, 1)


def test_equal_titles_wait_while_they_fit_another_product_too():
    bare = [PlainOffer(seller, "Knusper Fritteuse KF-4540 4 l") for seller in (1, 2)]
    fuller = PlainOffer(3, "Knusper Fritteuse KF-4540 4 l mit Sichtfenster")

    assert match([*bare, *ordinary(30)]).together(0, 1)
    assert not match([*bare, fuller, *ordinary(30)]).together(0, 1)


def test_one_odd_label_does_not_move_every_score():
    odd = [PlainOffer(seller, "Frottino Badetuch FB-7014", gtin=gtin(seller)) for seller in (1, 2)]

    assert len(set(match([*odd, *ordinary(60)]).products)) == 2 + 60


def test_a_product_of_a_thousand_relisted_offers_is_one_product():
    crowd = [PlainOffer(number % 100, "Orbix Halo H54 128 GB schwarz") for number in range(1000)]

    assert len(set(match([*crowd, *ordinary(60)]).products[:1000])) == 1


@pytest.mark.parametrize(
    "crowd",
    [
        [PlainOffer(number % 30, "Herren Unterhemd") for number in range(120)],
        [
            PlainOffer(1, f"Hülle für {brand} Modell {model} {material} {colour}")
            for brand, model, material, colour in product(
                BRANDS, range(11, 16), ("Leder", "Kork", "Filz"), ("rot", "grün", "blau", "lila")
            )
        ],
    ],
    ids=["a generic title", "one seller's variants"],
)
def test_a_crowd_of_different_things_is_neither_merged_nor_asked_about(crowd):
    matched = match([*crowd, *ordinary(60)])

    assert len(set(matched.products[: len(crowd)])) == len(crowd)
    assert (matched.probabilities[matched.graph.left < len(crowd)] > ASKED_FROM).sum() < 0.05 * len(
        crowd
    )


def test_a_sellers_two_equal_offers_may_be_variants_so_neither_merges():
    offers = [PlainOffer(seller, "Laufgut Sandale LG-5509") for seller in (1, 1, 2)]

    assert len(set(match([*offers, *ordinary(30)]).products[:3])) == 3


def test_a_word_of_a_sales_phrase_is_no_sales_talk_by_itself():
    offers = [
        replace(offer, title=f"{offer.title} Express Lieferung") if at % 3 == 0 else offer
        for at, offer in enumerate(ordinary(60, barcoded=1))
    ]
    endings = (
        "Ladegerät AK-2633",
        "Express Ladegerät AK-2633",
        "Mühle AK-7710",
        "Mühle AK-7710 Express Lieferung",
    )

    matched = match([*(PlainOffer(n, f"Ankro {end}") for n, end in enumerate(endings)), *offers])

    assert not matched.together(0, 1)
    assert matched.together(2, 3)
