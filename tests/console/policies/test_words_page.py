import pytest

from catalog import limits
from catalog.models import Category, Policy, PolicyChange
from catalog.policies.services import set_policies
from matcher.core.word_rules import LearnedWord, WordKind
from tests.support.words import learn


@pytest.fixture
def drinks(stock, monkeypatch):
    learn(monkeypatch)
    stock({"title": "Cola Zero", "product_type": "Food > Drinks"})
    return Category.objects.get(name="Drinks")


def stored():
    return set(Policy.objects.values_list("category__name", "name", "value"))


def learned(response):
    return {row.learned.word: row.holds for row in response.context["rows"]}


def test_page_without_a_model_says_so_and_still_takes_words(as_admin):
    response = as_admin.post("/words", {"words": "none", "policy": "variant_words"}, follow=True)

    assert "No model has read the catalog yet" in response.text
    assert [entry.key for entry, *_ in response.context["listed"]] == ["none"]


def test_search_and_kind_narrow_both_lists(as_admin, drinks):
    set_policies(values={"sales_talk": "barato,novo", "model_codes": "kx-300"})

    by_text = as_admin.get("/words", {"q": "BAR"})
    by_kind = as_admin.get("/words", {"kind": "model_codes"})

    for response, found, own in [(by_text, "bar", "barato"), (by_kind, "kx200", "kx-300")]:
        assert list(learned(response)) == [found]
        assert [entry.word for entry, *_ in response.context["listed"]] == [own]


def test_one_click_corrects_a_word_for_one_category_and_another_clears_that(as_admin, drinks):
    page = f"/words?category={drinks.pk}"

    response = as_admin.post(page, {"words": "zero", "policy": "variant_words", "row": "1"})

    assert response.url == f"{page}#word-1"
    assert stored() == {("Drinks", "variant_words", "zero")}
    assert PolicyChange.objects.get().author == "admin"
    assert learned(as_admin.get(page))["zero"] == "variant_words"
    assert learned(as_admin.get("/words"))["zero"] == "sales_talk"

    as_admin.post(page, {"words": "zero", "remove": "zero", "row": "1"})

    assert not stored()


def test_spelling_that_was_learned_wrongly_becomes_a_word_of_its_own(as_admin, drinks):
    response = as_admin.post("/words", {"words": "bar", "stands_for": "bar"}, follow=True)

    assert stored() == {(None, "same_words", "bar=bar")}
    assert "A word of its own" in response.text


def test_spelling_that_was_learned_rightly_can_be_confirmed(as_admin, drinks):
    as_admin.post("/words", {"words": "Fırın", "stands_for": "firini"})
    as_admin.post("/words", {"words": "FIRIN", "stands_for": "firini"})

    [(_, policy, value)] = stored()
    assert (policy, value.count("=firini")) == ("same_words", 1)


def test_inherited_word_leads_to_where_it_is_set_and_cannot_be_removed_below(as_admin, drinks):
    set_policies(values={"sales_talk": "fresh"}, category="Food")

    response = as_admin.post(f"/words?category={drinks.pk}", {"remove": "fresh"}, follow=True)

    assert f'href="?category={drinks.parent_id}">Food</a>' in response.text
    assert stored() == {("Food", "sales_talk", "fresh")}


def test_bad_words_are_explained_in_the_readers_language_and_kept_in_the_field(as_admin, drinks):
    entered = {"words": "choc=chocolate, refri", "policy": "same_words"}

    response = as_admin.post("/words", entered, headers={"Accept-Language": "pt-BR"})

    assert "como em choc=chocolate, e não &#x27;refri&#x27;" in response.text
    assert 'value="choc=chocolate, refri"' in response.text
    assert not stored()


def test_full_list_refuses_a_word_which_then_stays_where_it_was(as_admin, drinks):
    full = ",".join(f"k{n}" for n in range(limits.LISTED_WORDS))
    set_policies(values={"model_codes": full, "sales_talk": "zero"})

    response = as_admin.post("/words", {"words": "zero", "policy": "model_codes", "row": "1"})

    assert "at most 1000 entries" in response.text
    assert stored() == {(None, "model_codes", full), (None, "sales_talk", "zero")}


def test_words_stay_text(as_admin, monkeypatch):
    learn(monkeypatch, [LearnedWord('"><i>x', WordKind.SAME, 1, "<i>y")])
    set_policies(values={"same_words": "<i>a=<i>b"})

    for path in ("/words", "/policies", "/policies/history"):
        text = as_admin.get(path).text
        assert "&lt;i&gt;a" in text
        assert "<i>" not in text


def test_unknown_category_is_not_taken_for_the_whole_catalog(as_admin):
    entered = {"words": "zero", "policy": "sales_talk"}

    assert as_admin.post("/words?category=404", entered).status_code == 404
    assert not stored()


def test_policies_page_shows_the_words_of_all_places_above(as_curator, drinks):
    set_policies(values={"sales_talk": "new,zero"})
    set_policies(values={"sales_talk": "fresh", "variant_words": "zero"}, category="Food")

    assert ">new,fresh<" in as_curator.get("/policies", {"category": drinks.pk}).text


def test_policies_page_names_the_bad_entry(as_admin):
    assert "is a pair" in as_admin.post("/policies", {"sales_talk": "new,a=b"}).text
    assert not stored()


def test_history_shows_what_changed_in_a_long_list(as_admin):
    many = ",".join(f"k{n}" for n in range(100))
    set_policies(values={"model_codes": many})
    set_policies(values={"model_codes": f"{many},kx200"})

    text = as_admin.get("/policies/history").text

    assert "<strong>kx200, …</strong>" in text
    assert "k99" not in text
