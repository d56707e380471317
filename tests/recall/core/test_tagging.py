from hypothesis import given, settings
from hypothesis import strategies as st

from recall.core.sparse import entries
from recall.core.tags.mentions import Wording
from recall.core.tags.tagging import TAGS_PER_PRODUCT
from recall.core.tags.vocabulary import Vocabulary
from tests.support.recalling import tagged

FILLER = [Wording(f"filler{number}") for number in range(40)]


def tags_of(*offers, among=FILLER):
    """The first product's tags and their weights."""
    vocabulary, rows = tagged([offers, *([other] for other in among)])
    return {vocabulary.labels[tag]: weight for tag, weight in zip(*entries(rows, 0), strict=True)}


def test_function_words_and_bare_numbers_are_no_tags():
    assert set(tags_of(Wording("The Ring for Your Face, 2 of 3"))) == {"ring", "face"}
    assert set(tags_of(Wording("Saia para o verão com bolso"))) == {"saia", "verão", "bolso"}


def test_chinese_is_segmented_and_nouns_outweigh_verbs():
    tags = tags_of(Wording("我们喜欢的笔记本电脑和耳机"))

    assert set(tags) == {"喜欢", "笔记本电脑", "耳机"}
    assert tags["耳机"] > tags["喜欢"]


def test_a_measure_is_one_tag_however_it_is_spelt():
    assert set(tags_of(Wording("Panela 4,5 Litros 4.5L"))) == {"panela", "4,5l"}


def test_words_that_keep_together_become_a_phrase():
    others = [Wording(f"Fone de ouvido {colour}") for colour in ("azul", "rosa", "verde", "preto")]
    others += [Wording("Suporte de fone"), Wording("Tampão: ouvido")]

    tags = tags_of(Wording("Fone de Ouvido vermelho"), among=others + FILLER)

    assert set(tags) == {"fone de ouvido", "fone", "ouvido", "vermelho"}


def test_halves_of_a_fixed_phrase_are_no_tags():
    others = [Wording(f"Wi-Fi, thing{number}") for number in range(5)]

    assert set(tags_of(Wording("Wi Fi"), among=others + FILLER)) == {"wi fi"}


def test_plurals_accents_and_a_brand_in_the_title_meet_in_one_tag():
    vocabulary, rows = tagged(
        [
            [Wording("Cartões ARVO")],
            [Wording("cartao", brand="Arvo")],
            [Wording("cartão", tags=["arvo"])],
        ]
    )

    assert vocabulary.keys == ["arvo", "cartao"]
    assert vocabulary.labels[0] == "Arvo"
    assert rows.nnz == 6
    assert vocabulary.find("CARTÕES") == 1


def test_what_all_sellers_say_outweighs_one_sellers_words_and_the_description():
    others = [Wording("kettle sale steel")]
    offers = Wording("kettle sale", "steel"), Wording("kettle", "steel")

    tags = tags_of(*offers, among=others + FILLER)

    assert tags["kettle"] > tags["sale"] > tags["steel"]


def test_only_the_best_tags_are_kept():
    tags = tags_of(Wording("kettle", ", ".join(f"word{number}" for number in range(80))))

    assert len(tags) == TAGS_PER_PRODUCT
    assert "kettle" in tags


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text(max_size=30), max_size=4))
def test_any_text_gives_tags_that_can_be_stored_and_found(texts):
    vocabulary, rows = tagged([Wording(text, text, text, [text], [text])] for text in texts)

    stored = Vocabulary.from_arrays(vocabulary.to_arrays())

    assert (stored.keys, stored.labels) == (vocabulary.keys, vocabulary.labels)
    assert all(key and "|" not in key for key in stored.keys)
    assert (rows.data > 0).all()


def test_fragments_are_no_tags_but_short_words_and_acronyms_are():
    tags = tags_of(Wording("Mug Vol. 2 KT-200 Er TV 32 Black &amp; White"))

    assert set(tags) == {"mug", "tv", "black", "white"}
    assert "ar" in tags_of(Wording("Ar Split", categories=["Ar condicionado"]))


def test_a_word_is_no_plural_of_one_that_other_kinds_of_product_have():
    others = [Wording(word, categories=["Laptops"]) for word in ("core", "laptop", "laptops") * 4]
    others += [Wording("cores", categories=["Crayons"])] * 4 + [Wording("jam")]

    assert set(tags_of(Wording("cores, laptops, james"), among=others)) == {
        "cores",
        "Laptops",
        "james",
    }
