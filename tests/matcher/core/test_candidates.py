import numpy as np
import pytest

from matcher.core.candidates.rare_terms import (
    POSTINGS_BUDGET,
    CandidateIndex,
    index_arrays,
    pack_terms,
)
from matcher.core.graph import components, distinct_keys, split_keys
from matcher.core.offer import PlainOffer

CROWD = [PlainOffer(2 + n % 7, f"Voltrix electric kettle steel model {n}") for n in range(300)]


def search(offers, rows):
    batches = CandidateIndex(index_arrays([*map(pack_terms, offers)])).search(np.array(rows))
    return [np.concatenate(side) for side in zip(*batches, strict=True)]


def test_a_barcode_finds_an_offer_that_shares_no_word():
    asking = PlainOffer(1, "Voltrix electric kettle steel", gtin="7")

    assert 301 in search([asking, *CROWD, PlainOffer(2, "Chaleira", gtin="7")], [0])[1]


@pytest.mark.parametrize(
    "twin",
    [
        PlainOffer(2, "Chaleira KSL 3130"),
        PlainOffer(2, "Chaleira ksl3130/BR"),
        PlainOffer(2, "Chaleira", mpn="KSL3130"),
        PlainOffer(2, "Chaleira", description="Modelo KSL3130, em inox."),
    ],
)
def test_a_model_code_finds_an_offer_however_it_is_written(twin):
    assert 301 in search([PlainOffer(1, "Voltrix kettle KSL-3130"), *CROWD, twin], [0])[1]


def test_a_title_of_only_common_words_still_has_candidates():
    offers = [PlainOffer(n % 9, f"Black cable {n}") for n in range(POSTINGS_BUDGET + 200)]

    _, found = search([PlainOffer(10, "Black cable"), *offers], [0])

    assert 0 < len(found) < 50
    assert 0 not in found


def test_many_identical_titles_are_connected_by_few_pairs():
    count = 400

    asked, found = search([PlainOffer(n % 40, "Dom Casmurro") for n in range(count)], range(count))

    assert len(set(components(count, asked, found))) == 1
    assert len(found) < 25 * count


def test_copies_of_one_title_do_not_hide_another_spelling():
    copies = [PlainOffer(n, "Dom Casmurro Machado de Assis") for n in range(40)]

    assert 40 in search([*copies, PlainOffer(99, "Livro Dom Casmurro Machado de Assis")], [0])[1]


def test_an_offer_like_no_other_has_no_candidates():
    assert not len(search([PlainOffer(1, "Iracema"), *CROWD], [0])[1])


def extended(kept, recent):
    """`recent` are offers by their numbers, which replace those of the kept ones."""
    arrays = index_arrays([*map(pack_terms, recent.values())], np.array([*recent]))
    return CandidateIndex(index_arrays([*map(pack_terms, kept)]), arrays)


def test_a_reworded_offer_is_found_by_its_new_words_and_no_longer_by_its_old():
    kept = [PlainOffer(1, "Iracema", gtin="7"), PlainOffer(2, "Ubirajara"), *CROWD]
    asking = {302: PlainOffer(3, "Iracema", gtin="7"), 303: PlainOffer(3, "Senhora")}

    index = extended(kept, {0: PlainOffer(1, "Senhora"), **asking})

    found = split_keys(distinct_keys(index.search(np.array([0, 1, 302, 303]))))
    assert np.c_[found].tolist() == [[0, 303]]


def test_an_extended_index_finds_what_one_built_anew_does():
    kept = [PlainOffer(n % 7, f"Kettle KX-{n // 5}00 {'red' * (n % 2)}") for n in range(50)]
    recent = {50: PlainOffer(9, "Kettle KX-300 red"), 51: PlainOffer(8, "KX-300", gtin="7")}
    anew = CandidateIndex(index_arrays([*map(pack_terms, [*kept, *recent.values()])]))

    found, expected = (
        distinct_keys(index.search(np.arange(52))) for index in (extended(kept, recent), anew)
    )

    assert found.tolist() == expected.tolist()
