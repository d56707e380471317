from types import SimpleNamespace

import pytest

from catalog.models import Offer
from catalog.policies.services import clear_policies
from catalog.policies.word_lists import WORD_LISTS
from catalog.products.membership import Cause
from common.progress import SILENT
from matcher.core.text.corpus import Corpus
from matcher.core.text.vocabulary import Vocabulary
from matcher.core.word_rules import LearnedWord, WordKind, WordRules
from matcher.learned_words import learned_words
from matcher.models import OfferState
from matcher.pipeline.changes import notice_changes, record_scored
from matcher.store.offers import id_array, load_offers
from sortiment.cli.policies import KINDS


@pytest.fixture
def shop(market):
    market.add("a", title="Cola Zéro", product_type="Food > Drinks")
    market.add("b", title="Cola", product_type="Food > Drinks")
    market.add("c", title="Rice", product_type="Food > Grains")
    market.add("d", title="Pad Zero", product_type="Tech")
    market.add("e", title="Thing")
    return market


def rules():
    offer_ids = id_array(Offer.objects.values_list("pk", flat=True))
    return [offer.word_rules for offer in load_offers(offer_ids)]


def next_run():
    """The offers that it would score, and those of them that it would find new candidates for."""
    changes = notice_changes(Cause("run", "test"), SILENT)
    record_scored(changes)
    names = dict(Offer.objects.values_list("pk", "external_id"))
    return tuple("".join(map(names.get, ids)) for ids in (changes.offer_ids, changes.reworded))


def test_policies_and_the_command_name_the_kinds_as_the_model_does():
    assert set(WORD_LISTS) == set(KINDS) == set(WordKind)


def test_each_offer_carries_the_words_of_its_category(shop, django_assert_num_queries):
    shop.set(sales_talk="zero,new", model_codes="kx 200")
    shop.set("Food > Drinks", variant_words="Zero", same_words="refri=refrigerante")

    with django_assert_num_queries(4):
        a, b, c, d, e = rules()

    assert a == WordRules(("new",), ("Zero",), ("kx 200",), (("refri", "refrigerante"),))
    assert c == WordRules(sales_talk=("new", "zero"), model_codes=("kx 200",))
    assert a is b
    assert c is d is e


@pytest.mark.parametrize(
    ("above", "below", "pairs"),
    [
        ("choc=chocolate", "chc=choc", {"chc": "chocolate", "choc": "chocolate"}),
        ("gray=grey", "grey=gray,gry=grey", {"gray": "gray", "grey": "gray", "gry": "gray"}),
        ("bar=barra", "bar=bar", {"bar": "bar"}),
    ],
)
def test_spellings_lead_straight_to_one_word(shop, above, below, pairs):
    shop.set(same_words=above)
    shop.set("Food", same_words=below)

    assert dict(rules()[0].same_words) == pairs


def test_changed_words_have_the_offers_below_them_scored_again_once(shop):
    assert next_run() == ("abcde", "abcde")

    shop.set("Food", variant_words="zero")
    assert next_run() == ("abc", "a")
    assert next_run() == ("", "")

    shop.set(same_words="arroz=rice")
    assert next_run() == ("abcde", "c")

    clear_policies(names=["variant_words"], category="Food")
    assert next_run() == ("abc", "a")


def test_words_and_appended_attributes_are_followed_apart(shop):
    shop.set(append_to_title="author")
    shop.set("Tech", sales_talk="new,hot")
    next_run()

    shop.set("Tech", sales_talk="hot,new")
    assert next_run() == ("", "")

    shop.set(append_to_title="none")
    assert next_run() == ("abcde", "")
    assert next_run() == ("", "")


def test_run_catches_up_with_changed_words(trained):
    before = trained.product_ids()
    trained.set(sales_talk="a word that no offer has")

    trained.run()

    assert not OfferState.objects.filter(revision=0).exists()
    assert trained.product_ids() == before


def test_nothing_is_learned_without_a_model(db):
    assert learned_words() is None


def test_learned_words_are_the_active_models_and_the_most_used_come_first(trained, monkeypatch):
    common = LearnedWord("lim", WordKind.SAME, 40, "limão")
    rare = LearnedWord("zero", WordKind.VARIANT, 3)
    vocabulary = Vocabulary(variant_words={"zero": 3}, spellings={"lim limão": 40})
    monkeypatch.setattr(Corpus, "from_arrays", lambda _: SimpleNamespace(vocabulary=vocabulary))
    # Other tests have opened the same version.
    monkeypatch.setattr("engines.versions.cache._kept", {})

    assert learned_words() == [common, rare]
    assert learned_words(kind="variant_words") == [rare]
    assert learned_words(search="LIMAO") == [common]
