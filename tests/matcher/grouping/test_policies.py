import pytest
from scipy.special import logit

from matcher.core.features.conflicts import Conflict

SURE, UNSURE = 8, 2  # the text network's log odds, above and below 0.99


@pytest.fixture
def market(market):
    market.set(merge_at=0.9, review_at=0.2, audit_share=0)
    return market


def outcome(market):
    market.regroup()
    return market.groups(), market.asked()


def test_a_categorys_threshold_holds_below_it_and_nowhere_else(market):
    market.add("ab", product_type="Books > Fiction")
    market.add("cd", product_type="Phones")
    market.scores(ab=0.7, cd=0.7)
    market.set(category="Books", merge_at=0.6)

    assert outcome(market) == (["ab", "c", "d"], ["cd"])


def test_the_stricter_threshold_holds_between_two_categories(market):
    market.add("a", product_type="Books")
    market.add("b", product_type="Phones")
    market.scores(ab=0.7)
    market.set(category="Books", merge_at=0.6)

    assert outcome(market) == (["a", "b"], ["ab"])


def test_raising_the_threshold_splits_a_product_back_into_its_old_ids(market):
    market.add("ab")
    market.scores(ab=0.9)
    before = market.product_ids()
    assert outcome(market) == (["ab"], [])

    market.set(merge_at=0.95)

    assert outcome(market) == (["a", "b"], ["ab"])
    assert market.product_ids() == before


def test_raising_review_at_withdraws_questions(market):
    market.add("abcd")
    market.scores(ab=0.3, cd=0.6)
    market.regroup()

    market.set(review_at=0.5)

    assert outcome(market)[1] == ["cd"]


def test_a_pair_that_must_agree_and_does_not_is_discarded(market):
    market.add("a", author="Machado de Assis")
    market.add("b", author="José de Alencar")
    market.add("c")
    market.scores(ab=0.99, ac=0.99)
    market.set(must_agree="Author")

    assert outcome(market) == (["ac", "b"], [])


def test_an_offer_without_the_attribute_does_not_bridge_two_that_disagree(market):
    market.add("a", author="Machado de Assis")
    market.add("b", author="José de Alencar")
    market.add("c")
    market.scores(ac=0.99, bc=0.98)
    market.set(must_agree="author", merge_at=0.5)

    assert outcome(market)[0] == ["ac", "b"]


def test_must_agree_covers_the_brand(market):
    market.add("a", brand="Acme")
    market.add("b", brand="Voltrix")
    market.scores(ab=0.99)
    market.set(must_agree="brand")

    assert outcome(market) == (["a", "b"], [])


@pytest.mark.parametrize(
    ("price", "policies", "merged"),
    [
        ("131", {}, True),
        ("130", {"price_veto": "true"}, True),
        ("131", {"price_veto": "true"}, False),
        ("131", {"price_veto": "true", "price_band": 0.5}, True),
        ("", {"price_veto": "true"}, False),
    ],
)
def test_the_price_veto_leaves_a_suspect_or_missing_price_to_a_curator(
    market, price, policies, merged
):
    market.add("a", price="100")
    market.add("b", price=price)
    market.scores(ab=0.99)
    market.set(**policies)

    assert outcome(market) == ((["ab"], []) if merged else (["a", "b"], ["ab"]))


def test_a_curator_outranks_the_checks(market):
    market.add("a", price="100", author="One")
    market.add("b", price="900", author="Another")
    market.scores(ab=0.99)
    market.set(price_veto="true", must_agree="author")
    market.label(("ab", 1))

    assert outcome(market) == (["ab"], [])


def test_a_vetoed_pair_is_not_merged_at_any_threshold(market):
    market.add("ab")
    market.compare("ab", 0.4, conflict=Conflict.VETO)
    market.set(merge_at=0.3)

    assert outcome(market) == (["a", "b"], ["ab"])


def test_deciding_by_siamese_ignores_the_decision_model(market):
    market.add("abcd")
    market.compare("ab", 0.01, text=SURE)
    market.compare("cd", 0.999, text=-SURE)
    market.set(decide_by="siamese")

    assert outcome(market) == (["ab", "c", "d"], [])


def test_the_published_rule_needs_the_network_the_price_and_the_attributes(market):
    book = {"price": "40", "author": "Eça de Queirós", "publisher": "Aurora"}
    market.add("acegh", **book)
    market.add("b", **book | {"author": "EÇA DE  QUEIRÓS.", "publisher": ""})
    market.add("d", **book | {"price": "80"})
    market.add("f", **book | {"publisher": "Poente"})
    for pair, text in {"ab": SURE, "cd": SURE, "ef": SURE, "gh": UNSURE}.items():
        market.compare(pair, 0.5, text=text)
    market.set(decide_by="siamese", price_veto="true", must_agree="author,publisher", merge_at=0.99)

    assert outcome(market)[0] == ["ab", *"cdefgh"]


@pytest.fixture
def published(market):
    market.set(decide_by="siamese", price_veto="true", must_agree="author,publisher", merge_at=0.99)
    return market


@pytest.mark.parametrize(
    ("offer", "score", "merged"),
    [
        ({}, 0.9901, True),
        ({}, 0.9899, False),
        ({"price": "70"}, 0.999, True),
        ({"price": "69.99"}, 0.999, False),
        ({"price": "0"}, 0.999, False),
        ({"currency": "USD"}, 0.999, False),
        ({"author": "Another"}, 0.999, False),
        ({"author": ""}, 0.999, True),
    ],
)
def test_the_published_rule_at_its_edges(published, offer, score, merged):
    book = {"price": "100", "currency": "BRL", "author": "One"}
    published.add("a", **book)
    published.add("b", **book | offer)
    published.compare("ab", 0.5, text=logit(score))

    assert outcome(published)[0] == (["ab"] if merged else ["a", "b"])


def test_the_published_rule_counts_the_price_of_a_cancelled_offer(published):
    published.add("a", price="100", availability="out_of_stock")
    published.add("b", price="110")
    published.compare("ab", 0.5, text=SURE)

    assert outcome(published)[0] == ["ab"]


@pytest.mark.parametrize(("price", "merged"), [(70, True), (69, False), (143, True), (900, False)])
def test_the_published_rule_widens_the_range_of_prices_without_outliers(published, price, merged):
    for name, known in zip("abcd", (100, 105, 110, 900), strict=True):
        published.add(name, price=str(known))
    published.adopt(**dict.fromkeys("abcd", "book"))
    published.add("e", price=str(price))
    for name in "abcd":
        published.compare(f"{name}e", 0.5, text=SURE)

    assert outcome(published)[0] == (["abcde"] if merged else ["abcd", "e"])
