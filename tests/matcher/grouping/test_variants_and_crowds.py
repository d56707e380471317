"""What is and is not one product, through whole runs."""

import random
from collections import Counter

from matcher.core.offer import PlainOffer
from matcher.models import OfferState
from matcher.words.appending import with_title_extended

DIFFERENT = [
    ("Smartphone Tervo Nix 12 64 GB", "Smartphone Tervo Nix 12 128GB"),
    ("Liquidificador Brava LQ-550 110 V", "Liquidificador Brava LQ550 220V"),
    ("As Marés de Orvalho Volume 1", "As Marés de Orvalho - Vol. 2"),
    ("Suco Frutal Manga 350 ml", "Suco Frutal Manga 350ml pack of six"),
    ("Purificador Aqualis PA-31", "Refil Purificador Aqualis PA-31"),
    ("Furadeira Torq FD-771", "Kit Furadeira Torq FD-771"),
    ("Tablet Lumex Vega TX-900", "Capa para Tablet Lumex Vega TX-900"),
    ("Celular Nuvia Rex 11 Dual NV-4471", "Capinha Celular Nuvia Rex 11 Dual NV-4471"),
    ("Fonix Luma G42 Purple FX-2290", "Fonix Luma G42 Purple FX-2290 Case"),
    ("Dorval Pixa 7 DP-7310", "Carregador para Dorval Pixa 7 DP-7310"),
    ("Refrigerante Borbulha Lata 350ml", "6x Refrigerante Borbulha Lata 350ml"),
    ("Cerveja Montesa Lager 330ml", "Cerveja Montesa Lager 330ml x6"),
    ("Brightcell Maxo AAA Battery", "Brightcell Maxo AAA Battery twin pack"),
    ("Denimor 501 Jeans W32 L32", "Denimor 501 Jeans W34 L32"),
    ("Fralda Sonhinho Confort M 70 unidades", "Fralda Sonhinho Confort G 70 unidades"),
    ("Kaimaru Gold 1", "Kaimaru Gold 2"),
]
DOUBTFUL = [
    ("Secador Ventura VT1640 110v", "Secador Ventura VT1640 220"),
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
        {"seller": "left", "id": "dear", "title": "Relogio Tempus TP-8812", "price": "1800"},
        {
            "seller": "right",
            "id": "cheap",
            "title": "Pulseira Relogio Tempus TP-8812",
            "price": "25",
        },
        {"seller": "left", "id": "spaced", "title": "Doceria Kit Crok Chocolate 41g"},
        {"seller": "right", "id": "joined", "title": "Doceria KitCrok Chocolate 41g"},
        {**shirt, "id": "small"},
        {**shirt, "id": "large"},
    )
    trained.run()

    assert merged(trained, DOUBTFUL, "q") == []
    assert trained.together("new", "used")
    assert not trained.together("dear", "cheap")

    trained.set(merge_at=0.5)
    trained.run()

    assert merged(trained, DIFFERENT, "d") == []
    assert not trained.together("small", "large")
    assert trained.together("spaced", "joined")

    trained.set(decide_by="siamese")
    trained.run()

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


def test_attribute_that_only_the_description_states_can_be_appended():
    kettle = PlainOffer(0, "Chaleira Ferva", description="Tensão: 220 V. Cor preta.")

    assert with_title_extended(kettle, ["voltage", "author"]).title == "Chaleira Ferva 220 V"
