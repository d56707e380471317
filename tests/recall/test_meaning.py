"""Tags that a shopper knows, lists of one kind, and answers that reach beyond their own item."""

from itertools import product

import pytest
from django.utils import translation

from access.keys import issue_storefront_key
from catalog.policies.services import set_policies
from engines.versions.selectors import active_version, versions
from publishing.publisher import publish_waiting
from recall import names
from recall.core.graph.edges import EVIDENCE
from recall.serving import lookups
from recall.serving.current import current_ranker
from recall.serving.tags import find_tag, tags_of_offer
from reviews.services import Proposal, propose, undo_decision
from tests.recall.test_api import Api
from tests.recall.test_queues import answer, edge_item, pair_item, tag_item
from tests.support.recalling import KINDS, ids_of


def test_authors_and_published_attributes_are_tags_and_hidden_ones_never(storefront):
    books = {
        "a": "Patterson, James",
        "b": "James Patterson; Ned Rust (Illustrator)",
        "c": "Roald Dahl",
    }
    for name, author in books.items():
        title = "James and the Peach" if name == "c" else f"Novel {name * 5}"
        storefront.send(
            name, title=title, autor=author, cover="Vellum", signed="Yes", supplier="Secretco"
        )
    storefront.build()

    assert sorted(storefront.found("james patterson", 2)) == ["a", "b"]
    assert sorted(storefront.found("Patterson, James", 2)) == ["a", "b"]
    assert storefront.found("dahl")[0] == "c"
    assert [find_tag(name).origin for name in ("Ned Rust", "vellum")] == ["author", "attribute"]
    assert not find_tag("secretco")
    assert not find_tag("yes")

    set_policies(values={"hidden_attributes": "cover"})
    storefront.build()
    assert not find_tag("vellum")


def test_similar_products_are_of_one_kind_and_what_goes_with_them_is_another_list(storefront):
    shop = storefront.stock().campers()
    shop.send("novel", title="Arvo, a Life", author="Ann Reed")
    shop.visit("ann", "novel", "tent0", "tent1")
    shop.visit("bob", "tent0", "tent1")
    shop.build()

    assert sorted(shop.similar("tent0", 20)) == [f"tent{number}" for number in range(1, 6)]
    assert not shop.similar("novel")
    together = ids_of(lookups.chosen_together(shop.offer("tent0").product_id, limit=20))
    assert {name[:-1] for name in together} == {"stove"}


def test_a_flagged_offer_neither_leads_a_search_nor_is_similar(storefront):
    shop = storefront.stock()
    shop.send("comb", title="Comb", product_type=KINDS["tent"][1])
    shop.send("stray", **shop.rows["tent1"] | {"id": "stray"})
    shop.build()
    assert (shop.found("shelter")[0], "stray" in shop.similar("tent0", 9)) == ("comb", True)

    keys = [shop.offer(name).pk for name in ("comb", "stray")]
    flags = [Proposal(str(pk), 0.9, 0.9, None, {"offer": pk}, (pk,), "category") for pk in keys]
    propose(kind="anomalies", proposals=flags)

    assert shop.found("shelter", 1)[0].startswith("tent")
    assert shop.found("comb")[0] == "comb"
    assert "stray" not in shop.similar("tent0", 9)


@pytest.mark.parametrize(
    ("query", "first"),
    [("ketle", "kettle"), ("Waterprof tetn", "tent"), ("tv 32", "small"), ("tv 55", "large")],
)
def test_a_query_is_read_as_it_was_meant(storefront, query, first):
    storefront.stock().send("small", title='Arvo TV 32" HD')
    storefront.send("large", title="Arvo TV 55 polegadas")

    assert storefront.build().found(query)[0].startswith(first)


def test_the_thing_itself_leads_a_search_and_not_what_goes_with_it(storefront):
    storefront.stock().send("peg", title="Tent peg", product_type=KINDS["stove"][1])

    assert storefront.build().found("tent").index("peg") == 6


def test_reasons_come_in_portuguese_for_that_request_only(storefront):
    storefront.stock().campers().build()
    publish_waiting()
    api, about = Api(issue_storefront_key()), {"seller": "shop", "id": "tent0"}

    def reason(address, **more):
        return api.get(address, **about, **more)["results"][0]["why"]["text"]

    assert reason("chosen-together", language="pt-BR") == "Clientes escolheram os dois juntos."
    assert translation.get_language() == "en"
    assert reason("similar-products").startswith("Both are tagged")


def test_banning_ten_fragments_drops_the_others_like_them(storefront, curator, client):
    client.force_login(curator)
    shop = storefront.stock()
    pieces = [a + b + c for a in "bcd" for b in "fgh" for c in "jkl"]
    words, kinds = (
        ["".join(each) + "line" for each in product("bcdfgh", "aeiou", "lmnprstv")],
        [*KINDS.values()],
    )
    for number in range(2 * len(words)):
        (title, path), piece = kinds[number % 4], pieces[number % 27] * (number < 108)
        title = f"{title}, {words[number % len(words)]}, {piece}"
        shop.rows[f"more{number}"] = {"title": title, "product_type": path}
    shop.send(*shop.rows)
    shop.build()

    edges = current_ranker().network.weights.nnz
    bans = [answer(tag_item(curator, piece), curator, names.BAN) for piece in pieces[:10]]
    shop.build()
    assert set(current_ranker().index.dropped) == set(pieces[10:])
    assert current_ranker().network.weights.nnz > 0.8 * edges
    assert "Dropped" in client.get("/tags", {"state": "dropped"}).text.partition("<tbody>")[2]

    def is_shown():
        return pieces[20] in [tag.key for tag in tags_of_offer(shop.offer("more20").pk)]

    assert not is_shown()
    assert "more20" in shop.found(pieces[20])

    answer(tag_item(curator, pieces[20]), curator, names.KEEP)
    assert is_shown()

    for ban in bans:
        undo_decision(decision_id=ban.pk, curator=curator)
    shop.build()
    assert not current_ranker().index.dropped


def test_an_answer_on_an_edge_reaches_the_tags_around_it(storefront, curator):
    shop = storefront.stock().build()
    index = current_ranker().index
    closest = index.edges.evidence[:, EVIDENCE.index("meaning")].argmax()
    one, other = (
        index.vocabulary.keys[ends[closest]] for ends in (index.edges.left, index.edges.right)
    )

    def likeness_to_the_others_neighbours():
        around = [each.tag for each in find_tag(other).neighbours(99) if each.tag.key != one]
        return sum(find_tag(one).evidence(tag).get("meaning", 0) for tag in around)

    before = likeness_to_the_others_neighbours()
    answer(edge_item(curator, one, other), curator, names.REJECT)
    shop.build()

    assert likeness_to_the_others_neighbours() < 0.99 * before


def test_answers_on_pairs_reach_the_pairs_like_them(storefront, curator):
    shop = storefront.stock()
    for name in "abcd":
        shop.send(name, title=f"{'Lamp' if name in 'ac' else 'Vase'} jubilee", product_type="Decor")
    for name in "ef":
        shop.send(name, title="Camping tent family roomy", product_type="Sport > Tents")
    shop.build()

    def vase_against_lamp():
        found = lookups.similar_products(shop.offer("c").product_id, limit=9)
        scores = {each.card.offer_id: each.score for each in found}
        return scores.get("d", 0) / scores["a"]

    before = vase_against_lamp()
    assert "f" not in shop.similar("tent1", 9)

    answer(pair_item(curator, shop, "a", "b"), curator, names.REJECT)
    answer(pair_item(curator, shop, "tent0", "e"), curator, names.CONFIRM)

    assert vase_against_lamp() < 0.8 * before
    assert "f" in shop.similar("tent1", 9)


def test_the_blend_is_learnt_from_the_catalogs_own_events(storefront, monkeypatch, client, admin):
    """Here shoppers never want more of what they have seen, and never what is merely popular."""
    monkeypatch.setattr("recall.core.scoring.blending.FEWEST_SHOPPERS", 30)
    monkeypatch.setattr("recall.core.scoring.blending.MOST_SHOPPERS", 30)
    shop = storefront.stock()
    for number in range(90):
        at = number % 6
        shop.visit(f"user{number}", f"tent{(at + 1) % 6}", f"tent{at}", f"mug{(at + 3) % 6}")
    shop.visit("ann", "tent1", "tent0")
    shop.build()

    network, _, together, *_ = active_version(names.BLEND_MODEL).statistics["weights"]
    assert together > 3 * network
    assert shop.recommended("ann", 1) == ["mug3"]
    shop.visit("bob", "tent1")
    shop.build()
    assert versions(names.BLEND_MODEL).count() == 1
    client.force_login(admin)
    assert "Active" in client.get("/models", {"kind": names.BLEND_MODEL}).text
