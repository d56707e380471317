import numpy as np
import pytest

from catalog.attributes.specs import offer_specs, read_specs
from catalog.words import fold
from matcher.core.features.likeness import Values


def specs(text):
    return read_specs(fold(text))


def likeness(one, other):
    return Values([one, other]).likeness(np.array([0]), np.array([1]))[0]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1TB", "1024 GB"),
        ("1,5 litros", "1500ml"),
        ("0.5 kg", "500 gramas"),
        ('32"', "32 polegadas"),
        ("32 inch", "81 cm"),
        ("127V", "110 volts"),
        ("1.200 W", "1.2kW"),
        ("Preta", "black"),
        ("pack of 6", "6 unidades"),
        ("Vol. II", "volume 2"),
        ("3ª edição", "third edition"),
        ("tamanho G", "size large"),
        ("capa para celular", "case for phone"),
    ],
)
def test_one_spec_reads_alike_in_other_units_and_languages(one, other):
    assert specs(one) == specs(other) != frozenset()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("64GB", "128GB"),
        ("110V", "220V"),
        ("bivolt", "220V"),
        ("kit com 2", "kit com 3"),
        ("livro 1", "livro 2"),
        ("5000 mAh", "5000 W"),
    ],
)
def test_different_specs_stay_different(one, other):
    assert specs(one) - specs(other)
    assert specs(other) - specs(one)


@pytest.mark.parametrize("text", ["Celular 5G", "Capa dura", "1 unidade", ""])
def test_what_only_looks_like_a_spec_is_none(text):
    assert not specs(text)


def test_columns_and_the_description_fill_in_only_what_the_title_leaves_open():
    columns = {"cor": "Azul", "capacity": "32GB"}

    found = offer_specs(columns, "phone 64gb", "220v. also in size m and size l")

    assert found == specs("64gb blue 220v")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Machado de Assis", "ASSIS, Machado de"),
        ("2019-03-15", "March 15, 2019"),
        ("15/03/2019", "15 de março de 2019"),
        ("03/04/2019", "2019-04-03"),
        ("320 pages", "320"),
        ("5.5 x 8 x 1 inches", "8 x 1 x 5,50"),
    ],
)
def test_one_value_is_alike_however_it_is_written(one, other):
    assert likeness(one, other) > 0.95


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Machado de Assis", "Clarice Lispector"),
        ("2019", "2018"),
        ("2019-03-15", "2018-03-15"),
        ("320", "230"),
    ],
)
def test_different_values_are_unlike_however_alike_they_look(one, other):
    assert likeness(one, other) < 0.3


def test_a_missing_value_says_nothing_and_an_impossible_date_is_text():
    assert np.isnan(likeness("Aurora", " "))
    assert likeness("99/99/9999", "99/99/9999") == 1
