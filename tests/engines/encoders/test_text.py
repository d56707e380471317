import pytest

from catalog.words import fold, parts, squash, title_words


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("CORAÇÃO Elétrico", "coracao eletrico"),
        ("Voltrix™ Children’s", "voltrix childrens"),
        ("ＫＸ２２", "kx22"),
        ("2,50 m", "2.5 m"),
        ("2.0 L", "2 l"),
        ("1.200 W", "1200 w"),
        ("1,200 W", "1200 w"),
        ("1,500 kg", "1.5 kg"),
        ("100", "100"),
    ],
)
def test_folding_spells_letters_and_numbers_one_way(text, folded):
    assert fold(text) == folded
    assert fold(folded) == folded


@pytest.mark.parametrize(
    ("title", "words"),
    [
        ("Voltrix KX-TH12/B player/changer", ["voltrix", "kxth12b", "player", "changer"]),
        ("Garrafa (1,5L) - azul!", ["garrafa", "1.5l", "azul"]),
        ("Nova S9+", ["nova", "s9", "plus"]),
        ("?!", []),
    ],
)
def test_words_keep_model_codes_and_decimals_whole(title, words):
    assert title_words(title) == words


def test_a_code_reads_alike_however_it_is_spaced():
    spellings = [fold(code) for code in ("KSL3130", "ksl 3130", "KSL-3130")]

    assert [parts(code) for code in spellings] == [["ksl", "3130"]] * 3
    assert {squash(code) for code in spellings} == {"ksl3130"}
