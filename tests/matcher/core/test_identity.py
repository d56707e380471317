import pytest

from matcher.core.text.identity import is_other_product

BARCODE, ANOTHER_BARCODE = "07891000100103", "07891000100110"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Voltrix KX-2210 Kettle", "KETTLE voltrix kx2210"),
        ("Voltrix KX-2210 Kettle", "Voltrix KX-2210 Kettle 1.7 L, free delivery"),
        ("Liquidificador Turbo 900W Preto Promoção", "Liquidificador Turbo 900 W preto"),
        ("Voltrix Wireles Headphones", "Voltrix Wireless Headphones"),
        ("Voltrix portable drive 1TB", "Voltrix portable drive 1000 GB"),
        ("Azeite Aurora 0,5 L", "Azeite Aurora 500ml"),
        ("Dom Casmurro", "Livro - Dom Casmurro"),
    ],
)
def test_rewording_is_no_change_of_goods(before, after):
    assert not is_other_product((before, ""), (after, ""))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Dom Casmurro", "Garden hose"),
        ("Livro Alencar: Iracema", "Livro Alencar: A Viuvinha"),
        ("Voltrix Nova phone 64GB", "Voltrix Nova phone 128GB"),
        ("Voltrix Nova phone black", "Voltrix Nova phone white"),
        ("Voltrix Nova S8 smart phone", "Voltrix Nova S9 smart phone"),
        ("Voltrix Nova S8 smart phone", "Voltrix Nova S9 smart phone 64GB"),
        ("Pilha alcalina Voltrix AA", "Kit 4 Pilha alcalina Voltrix AA"),
        ("Voltrix Nova S8", "Capa para Voltrix Nova S8"),
    ],
)
def test_another_model_size_or_thing_is_other_goods(before, after):
    assert is_other_product((before, ""), (after, ""))


def test_another_barcode_is_other_goods_and_a_first_one_is_not():
    assert is_other_product(("Kettle", BARCODE), ("Kettle", ANOTHER_BARCODE))
    assert not is_other_product(("Kettle", ""), ("Kettle", BARCODE))


def test_a_barcode_that_stays_vouches_for_a_translation_but_not_for_another_model():
    assert not is_other_product(("Electric kettle", BARCODE), ("Chaleira elétrica", BARCODE))
    assert is_other_product(
        ("Voltrix KX-2210 kettle", BARCODE), ("Voltrix KX-3300 kettle", BARCODE)
    )
