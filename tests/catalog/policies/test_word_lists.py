import pytest

from catalog import limits
from catalog.categories.paths import find_category
from catalog.models import Policy
from catalog.policies.services import edit_words, load_policies, set_policies
from catalog.policies.warnings import policy_warnings
from catalog.policies.word_lists import Entry
from common.errors import Refused
from tests.support.taxonomy import do


@pytest.fixture(autouse=True)
def _shelves(ingest):
    ingest("id,title,product_type\n1,Cola,Food > Drinks\n2,Rice,Food > Grains\n3,Pad,Tech\n")


def holding(path=None):
    entries = load_policies().words(path and find_category(path).pk)
    return {entry.written: entry.policy for entry in entries.values()}


def test_lists_add_up_and_the_nearest_entry_for_a_word_holds():
    set_policies(values={"sales_talk": "new,Zéro", "same_words": "ref=refurbished"})
    set_policies(values={"sales_talk": "fresh", "same_words": "ref=refill"}, category="Food")
    set_policies(values={"variant_words": "ZERO"}, category="Food > Drinks")

    assert holding("Food > Drinks") == {
        "new": "sales_talk",
        "fresh": "sales_talk",
        "ZERO": "variant_words",
        "ref=refill": "same_words",
    }
    assert holding("Food > Grains")["Zéro"] == "sales_talk"
    assert set(holding("Tech")) == set(holding()) == {"new", "Zéro", "ref=refurbished"}


@pytest.mark.parametrize(
    ("name", "text", "stored"),
    [
        ("sales_talk", " free   shipping; New,new,\n", "free shipping,New"),
        ("sales_talk", "包邮，正品、新款", "包邮,正品,新款"),
        ("variant_words", "110,220,+1.75,★", "110,220,+1.75,★"),
        ("same_words", "choc = chocolate, CHOC=Chocolate", "choc=chocolate"),
        ("model_codes", "none", "none"),
        ("variant_words", "none,", "None"),
    ],
)
def test_list_is_stored_tidied(name, text, stored):
    set_policies(values={name: text})

    assert Policy.objects.get().value == stored


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("same_words", "a=b,choc", "as in choc=chocolate, not 'choc'"),
        ("same_words", "choc=", "not 'choc='"),
        ("same_words", "a=b=c", "not 'a=b=c'"),
        ("same_words", "ref=refill,Ref=refurbished", "both 'refill' and 'refurbished'"),
        ("sales_talk", "new,a=b", "'a=b' is a pair"),
        ("sales_talk", "new,!!!", "'!!!' is no word"),
        ("sales_talk", "a\0b", "is no word"),
        ("sales_talk", "a\udcffb", "is no word"),
        ("model_codes", "x" * 61, "more than 60 characters"),
        pytest.param(
            "model_codes",
            ",".join(f"k{n}" for n in range(limits.LISTED_WORDS + 1)),
            "at most 1000 entries in one place, not 1001",
            id="too-many",
        ),
    ],
)
def test_refusal_names_the_bad_entry(name, text, message):
    with pytest.raises(Refused, match=message):
        set_policies(values={"review_at": "0.3", name: text})

    assert not Policy.objects.exists()


def test_word_in_two_lists_of_one_place_counts_as_what_merges_less_and_gets_a_warning():
    set_policies(values={"variant_words": "zero"}, category="Food")
    set_policies(values={"sales_talk": "Zero,new"}, category="Food")

    [warning] = policy_warnings({"sales_talk": "Zero,new"}, find_category("Food"))

    assert "'Zero' is in both “Sales talk” and “Variant words”" in warning
    assert holding("Food") == {"zero": "variant_words", "new": "sales_talk"}


def test_edit_moves_one_word_and_clears_a_list_that_it_empties():
    set_policies(values={"sales_talk": "zero", "variant_words": "diet", "model_codes": "a1,b2"})

    assert edit_words(add=[Entry("variant_words", "Zero")], remove=["A1"], category=None)

    stored = dict(Policy.objects.values_list("name", "value"))
    assert stored == {"variant_words": "Zero,diet", "model_codes": "b2"}
    assert not edit_words(remove=["absent"], category=None)


def test_merged_category_adds_its_words_to_those_of_the_other():
    set_policies(values={"sales_talk": "cold", "variant_words": "zero"}, category="Food > Drinks")
    set_policies(values={"sales_talk": "zero,organic"}, category="Food > Grains")

    do("merge", category="Food > Drinks", into="Food > Grains")

    assert holding("Food > Grains") == dict.fromkeys(("cold", "zero", "organic"), "sales_talk")


def test_new_part_of_a_split_keeps_all_the_words_that_held_for_its_offers():
    set_policies(values={"sales_talk": "new"})
    set_policies(values={"sales_talk": "fresh"}, category="Food")
    set_policies(values={"sales_talk": "cold"}, category="Food > Drinks")

    preview = do("split", category="Food > Drinks", parts=[("Sodas", "cola")])

    assert holding("Sodas") == holding("Food > Drinks")
    assert Policy.objects.get(category__path="Sodas").value == "fresh,cold"
    assert not preview.policies


def test_preview_of_a_move_shows_the_words_that_are_lost_from_above():
    set_policies(values={"sales_talk": "fresh"}, category="Food")
    set_policies(values={"sales_talk": "cold"}, category="Food > Drinks")

    preview = do("move", category="Food > Drinks", parent="Tech")

    assert preview.policies == [("Food > Drinks", "sales_talk", "cold,fresh", "cold")]
