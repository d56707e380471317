"""Offers that look like one product and are two, in languages of which nothing is listed."""

import pytest

from matcher.core.offer import PlainOffer
from tests.support.catalogs import gtin, match, ordinary


def titles(text, one, other):
    return {"title": text.format(one)}, {"title": text.format(other)}


def columns(title, one, other):
    return {"title": title, "attributes": one}, {"title": title, "attributes": other}


def barcoded(number, pair, prices=(None, None)):
    code = number if isinstance(number, str) else gtin(9000 + number)
    return tuple(
        {**offer, "gtin": code, "price": price} for offer, price in zip(pair, prices, strict=True)
    )


TRAPS = {
    "added word": titles("Brauwald Kräuterlimo {} 0,33 l Flasche", "", "zuckerfrei"),
    "added word after a code": titles("Tellmark Tablet TM-8841 64 GB {}", "", "Mobilfunk"),
    "added first word": titles("{} Feldhaus Mühle FH-2290", "", "Ersatzmahlwerk"),
    "accessory": titles("{} Kranich Kamera KX-7715", "", "Tasche für"),
    "colour": titles("Druckwerk Toner DW-5521 {}", "Gelb", "Blaugrün"),
    "flavour": titles("Almhof Joghurt {} 150 g Becher", "Kirsche", "Pfirsich"),
    "negation": titles("Quellgrund Mineralwasser {} Kohlensäure 1,5 l", "mit", "ohne"),
    "side": titles("Spiegelglas Autoria SG-4410 {} beheizt", "links", "rechts"),
    "letter size": titles("Nordfaden Wollpullover Fjell 200 Gr. {}", "M", "L"),
    "longer size": titles("Nordfaden Regenjacke Skarv 310 {}", "XL", "XXL"),
    "beginning of a word": titles("Voltara Batterie {} 1,5 V VT-1180", "AA", "AAA"),
    "near spelling": titles("Gartenglück Saatgut {} 25 g GG-3302", "Möhren", "Mohn"),
    "compound": titles("Bergbauer Bio {}milch 3,5 % 1 l", "Ziegen", "Schafs"),
    "sign": titles("Klarsicht Tageslinsen 30 Stück {}2,25", "+", "-"),
    "sign on one side": titles("Lesefix Brille Classic LF-220 {}1,5", "", "-"),
    "plus": titles("Frostig Kühlschrank FK-3391 Klasse A{}", "++", "+++"),
    "direction": titles("Wandelbar Spannungswandler WB-500 {}", "12 V auf 230 V", "230 V auf 12 V"),
    "direction, reworded": titles(
        "{}", "Linko Adapter LK-7702 HDMI zu DVI", "Adapter DVI zu HDMI Linko LK-7702"
    ),
    "two words exchanged": titles(
        "Kakaohaus {} 100 g KH-1204", "Milch Schokolade", "Schokolade Milch"
    ),
    "two numbers exchanged": titles("Holzmann Leiste Fichte {} mm", "20 x 40", "40 x 20"),
    "amount in an unlisted unit": titles("Blattwerk Kopierpapier A4 {} Blatt", 250, 500),
    "decimal": titles("Schreibgut Fineliner SF-88 {} mm", "0,5", "0,05"),
    "fraction": titles("Rohrmeister Muffe Messing {} Zoll", "1/2", "3/4"),
    "repeated number": titles("{} Sauberland Spülmittel 2 l", "", "2"),
    "code ending": titles("Hitzig Backofen HB-6630{}", "", "X"),
    "year": titles("Weingut Sonnhalde Riesling trocken {} 0,75 l", 2019, 2020),
    "column": columns("Wirbel Standmixer WM-4471", {"spannung": "110"}, {"spannung": "220"}),
    "column under two names": columns(
        "Sitzfein Bürostuhl SB-9120", {"farbe": "rot"}, {"bezug": "grün"}
    ),
    "column on one side": columns("Laufgut Wanderschuh LG-5508", {"weite": "breit"}, {}),
    "columns exchanged": columns(
        "Rahmenwerk Bild RW-3310", {"breite": "30", "höhe": "40"}, {"breite": "40", "höhe": "30"}
    ),
    "packed column": columns(
        "Tragfein Hemd TF-6641", {"varianten": "Größe:S"}, {"varianten": "Größe:M"}
    ),
    "packed columns": columns(
        "Tragfein Hose TF-7752",
        {"additional_attributes": "size=S,color=Rot"},
        {"additional_attributes": "size=S,color=Oliv"},
    ),
    "gender": columns("Duftwerk Nachtblau 50 ml DN-5050", {"gender": "male"}, {"gender": "female"}),
    "bundle": columns("Spielfeld Konsole SK-5000", {"is_bundle": "yes"}, {"is_bundle": "no"}),
    "brand": tuple(
        {"title": "Weizenmehl Type 405 1 kg", "brand": brand}
        for brand in ("Mühlental", "Ährenfeld")
    ),
    "description": tuple(
        {
            "title": "Tonwerk Becher TB-3030",
            "description": f"Becher aus Steingut mit {motif} als Motiv.",
        }
        for motif in ("Katze", "Hund")
    ),
    "equal generic titles": titles("Damen Sommerkleid{}", "", ""),
    "equal titles, two barcodes": tuple(
        {"title": "Frottino Badetuch 70 x 140 FB-7014", "gtin": gtin(number)}
        for number in (8001, 8002)
    ),
    "barcode of the single": barcoded(
        1, titles("{} Hopfenau Pils 0,5 l", "", "Sechserträger"), (1.2, 6.5)
    ),
    "barcode of the single, counted": barcoded(
        2, titles("Seifenhaus Kernseife {} 100 g", "", "6 x")
    ),
    "barcode on other goods": barcoded(
        3, titles("{}", "Yogamatte Lotus violett", "Pfeffermühle Akazie")
    ),
    "barcode of a series": barcoded(
        "09771234567003", titles("Gartenzeit Magazin {}", "Frühling", "Herbst")
    ),
    "coupon": barcoded("09912345678909", titles("Gutschein Kaufhaus{}", "", "")),
    "digits of another script": titles("शुद्ध बासमती चावल अन्नदा {} किलो", "१", "५"),
    "vowel sign": titles("अन्नदा {} पाउडर 200 ग्राम", "मेथी", "मोथा"),
    "accent on one side": titles("Краска Лугово TX4471 цвет {}", "мел", "мёл"),
    "tone mark": titles("Bánh quy {} Hương Quê 200 g", "bò", "bơ"),
    "unspaced script": titles("山川牌{}电饭锅4升SC-4020", "白色", "红色"),
    "comparison": titles("Pfotenglück Zeckenschutz PG-4410 {}10 kg", "<", ">"),
    "arrow": titles("Wegweis Schild Notausgang WS-2020 {}", "←", "→"),
    "inches and feet": titles("Linko Kabel LK-6006 6{}", '"', "'"),
    "kind": tuple(
        {"title": "Wirbel MultiMix MM-5245", "product_kind": kind} for kind in ("Mixer", "Messer")
    ),
    "department": tuple(
        {"title": "Der Nebelturm 2", "product_type": path}
        for path in ("Bücher > Roman", "Filme > DVD")
    ),
    "numbers of descriptions": tuple(
        {"title": "Traumgut Laken TG-7788", "description": text}
        for text in ("Grau, 90 x 200, für Einzelbetten", "Rosa, 180 x 220, fürs große Doppelbett")
    ),
    "generic title with a number": tuple(
        {"title": "Silber Halskette 925 Sterling", "price": price} for price in (59, 106)
    ),
    "generic title with equal columns": columns(
        "Handgestrickte Babyschuhe", *[{"farbe": "rot", "größe": "S"}] * 2
    ),
    "part numbers that differ in a point": tuple(
        {"title": f"Bohrfix Spiralbohrer {words}", "brand": "Bohrfix", "mpn": number}
        for words, number in (
            ("für Metall und Stahl", "0170-4.5"),
            ("lang, geschliffen, blank", "0170-45"),
        )
    ),
    "symbol": titles("Ballwerk Tischtennisbälle 40 mm {}", "★", "★★★"),
}
BACKGROUNDS = {
    "copied titles": {},
    "free titles": {"free": True},
    "barcodes": {"barcoded": 0.7},
    "free titles and barcodes": {"free": True, "barcoded": 0.7},
}


@pytest.fixture(scope="module", params=BACKGROUNDS)
def matched(request):
    traps = [
        PlainOffer(seller, **offer) for pair in TRAPS.values() for seller, offer in enumerate(pair)
    ]
    return match([*traps, *ordinary(300, **BACKGROUNDS[request.param])])


def test_no_trap_merges(matched):
    assert [name for at, name in enumerate(TRAPS) if matched.together(2 * at, 2 * at + 1)] == []


def test_the_ordinary_products_around_them_do(matched):
    products = matched.products[2 * len(TRAPS) :].reshape(-1, 3)

    assert (products[:, 0] == products[:, 1]).mean() > 0.2
    assert len(set(products.flat)) == sum(len(set(offers)) for offers in products)
