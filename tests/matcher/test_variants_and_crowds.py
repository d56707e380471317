"""What is and is not one product, through whole runs."""

import random
from collections import Counter

from matcher.models import OfferState

DIFFERENT = [
    ("Smartphone Tervo Nix 12 64 GB", "Smartphone Tervo Nix 12 128GB"),
    ("Liquidificador Brava LQ-550 110 V", "Liquidificador Brava LQ550 220V"),
    ("As Marés de Orvalho Volume 1", "As Marés de Orvalho - Vol. 2"),
    ("Suco Frutal Manga 350 ml", "Suco Frutal Manga 350ml pack of six"),
    ("Purificador Aqualis PA-31", "Refil Purificador Aqualis PA-31"),
    ("Furadeira Torq FD-771", "Kit Furadeira Torq FD-771"),
    ("Tablet Lumex Vega TX-900", "Capa para Tablet Lumex Vega TX-900"),
]
DOUBTFUL = [
    ("Phone Quasar Orbit S21 5G", "Phone Quasar Orbit S21+ 5G"),
    ("Gentle Recipes for Programming in C++", "Gentle Recipes for Programming in C#"),
    ("Pilha Voltaica Alcalina AA pack 4", "Pilha Voltaica Alcalina AAA pack 4"),
    ("Adaptador Conekta HDMI para VGA", "Adaptador Conekta VGA para HDMI"),
]


def offers(pairs, prefix):
    for number, titles in enumerate(pairs):
        for seller, title in zip(("left", "right"), titles, strict=True):
            yield {"seller": seller, "id": f"{prefix}{number}{seller}", "title": title}


def merged(market, pairs, prefix):
    ids = [(f"{prefix}{number}left", f"{prefix}{number}right") for number in range(len(pairs))]
    return [titles for titles, pair in zip(pairs, ids, strict=True) if market.together(*pair)]


def test_variants_stay_apart_and_a_used_copy_does_not(trained):
    guitar = {"title": "Guitarra Solaris SG-4410 Sunburst"}
    shirt = {"seller": "left", "title": "Camiseta Maré Alta MA-2207", "item_group_id": "shirt"}
    trained.upload(
        *offers(DIFFERENT, "d"),
        *offers(DOUBTFUL, "q"),
        {**guitar, "seller": "left", "id": "new", "condition": "new", "price": "900"},
        {**guitar, "seller": "right", "id": "used", "condition": "used", "price": "500"},
        {**shirt, "id": "small"},
        {**shirt, "id": "large"},
    )
    trained.run()

    assert merged(trained, DOUBTFUL, "q") == []
    assert trained.together("new", "used")

    trained.set(merge_at=0.5)
    trained.run()

    assert merged(trained, DIFFERENT, "d") == []
    assert not trained.together("small", "large")


def test_product_with_hundreds_of_offers_from_relisting_sellers_is_one_product(trained):
    rng = random.Random(0)
    wordings = [
        "Zephra Aero ZA-{} Cordless Vacuum Cleaner",
        "Aspirador sem fio Zephra Aero ZA{}",
        "ZEPHRA ZA {} AERO vacuum",
    ]
    extras = ["", "new", "free shipping", "original", "sealed box", "fast delivery", "promo"]
    trained.upload(
        *(
            {
                "seller": f"crowd-{number % 40}",
                "id": f"{model}-{number}",
                "title": f"{rng.choice(wordings).format(model)} {rng.choice(extras)}",
            }
            for model, count in ((7410, 200), (7620, 30))
            for number in range(count)
        )
    )
    trained.set(merge_at=0.5)
    trained.run()

    crowd = {name: product for name, product in trained.product_ids().items() if "-" in name}
    assert sorted(Counter(crowd.values()).values()) == [30, 200]
    assert len({(name[:4], product) for name, product in crowd.items()}) == 2


def test_appended_attributes_are_read_as_part_of_the_title(trained):
    trained.upload(
        {"seller": "left", "id": "a", "title": "Poems", "author": "Ondina Valquerel"},
        {"seller": "right", "id": "b", "title": "Poems, Ondina Valquerel"},
    )
    trained.run()
    assert not trained.together("a", "b")

    trained.set(append_to_title="author", merge_at=0.9)
    trained.run()

    assert trained.together("a", "b")
    assert trained.offer("a").title == "Poems"
    assert not OfferState.objects.filter(revision=0).exists()
