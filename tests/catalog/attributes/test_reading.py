import pytest

from catalog.attributes.names import Schema
from catalog.attributes.reading import read_attributes
from catalog.attributes.units import unit_named

USUAL = Schema()


def values(title="Thing", description="", brand="", schema=USUAL, **columns):
    stated = read_attributes(
        title=title, description=description, brand=brand, columns=columns, schema=schema
    )
    return {name: each.value for name, each in stated.items() if schema.publishes(name)}


def read(*given, **more):
    return {name: value.text for name, value in values(*given, **more).items()}


@pytest.mark.parametrize(
    ("name", "text", "spellings"),
    [
        ("voltage", "220 V", {"Voltagem": "220v", "voltage": "220", "tensão": "220 Volts"}),
        ("weight", "1.5 kg", {"Peso (g)": "1500", "weight_kg": "1,5", "peso líquido": "1500 g"}),
        ("capacity", "1 TB", {"Armazenamento": "1024GB", "storage": "1 TB", "capacity": "1000 gb"}),
        ("capacity", "350 ml", {"conteúdo": "0,35 L", "volume": "350ml"}),
    ],
)
def test_headings_and_units_give_one_name_and_one_spelling(name, text, spellings):
    assert [read(**{heading: cell}) for heading, cell in spellings.items()] == [{name: text}] * len(
        spellings
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ({"cor": "Preta"}, {"color": "BLACK"}),
        ({"tamanho": "G"}, {"size": "Large"}),
        ({"voltagem": "127V"}, {"voltage": "110 V"}),
        ({"voltagem": "Bivolt"}, {"voltage": "110/220V"}),
        ({"weight": "1 lb"}, {"peso": "454 g"}),
        ({"autor": "Patterson, James"}, {"author": "James Patterson"}),
    ],
)
def test_values_agree_across_languages_and_systems(one, other):
    keys = [{name: value.key for name, value in values(**each).items()} for each in (one, other)]

    assert keys[0] == keys[1] != {}


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        (
            "Phone 4GB RAM 128GB 5000mAh preto",
            {"memory": "4 GB", "capacity": "128 GB", "battery": "5000 mAh", "colour": "Preto"},
        ),
        ("Basic T-Shirt - Blue / M", {"colour": "Blue", "size": "M"}),
        ("Tênis Veloz Preto 41", {"colour": "Preto", "size": "41"}),
        ("Harbor Tales #1-3", {}),
        ("Washer w7460x4gb, model 2174g", {}),
        ("Orbit X2 5G Rose Gold", {"colour": "Rose Gold"}),
        ('TV KX-3200 55" bivolt', {"size": "55 in", "voltage": "Bivolt"}),
        ("Suco Frutal Laranja 1L", {"capacity": "1 L", "flavour": "Laranja"}),
        ("Tirol creme de leite 200g", {"weight": "200 g"}),
        ("Camiseta Orla tamanho M", {"size": "M"}),
        ("Refil pack of 6", {"pack": "6"}),
        ("Saga vol. II", {"volume": "2"}),
        ("3 Corações Café", {}),
        ("Tapete 40 x 60 cm", {}),
        ("Tablet DN 560V", {}),
    ],
)
def test_title_states_attributes(title, expected):
    assert read(title) == expected


def test_names_of_brands_and_books_are_no_colours():
    assert read("Ferro Black & Decker", brand="Black+Decker") == {}
    assert read("The Red Pyramid", author="R. Riordan") == {"author": "R. Riordan"}


def test_column_outranks_title_which_outranks_description():
    description = "Material: aço inox Peso: 1,2 kg. Voltagem: 110V. Also in blue. 1500 W. Call: now"

    assert read("Chaleira 220V branca", description, cor="Preta") == {
        "colour": "Preta",
        "voltage": "220 V",
        "material": "aço inox",
        "weight": "1.2 kg",
        "power": "1500 W",
    }


def test_a_sellers_own_business_and_empty_answers_are_no_attributes():
    private = {"supplier": "Acme", "internal_notes": "cor: slow", "manual": "https://a.example/m"}

    assert read(**private, material="N/A", made_in="Brazil") == {"made_in": "Brazil"}


def test_admins_aliases_units_and_lists_outrank_the_usual():
    schema = Schema(
        {"tecido": "material", "weight": "load"},
        {"load": unit_named("g"), "supplier": None},
        frozenset({"colour"}),
    )

    assert read("Washer 8kg white", schema=schema, tecido="Linho", supplier="Acme") == {
        "load": "8000 g",
        "material": "Linho",
        "supplier": "Acme",
    }
