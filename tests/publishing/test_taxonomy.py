from functools import partial

from catalog.taxonomy import operations, refiling, saving
from feeds.importing.withdrawals import withdraw_offers


def edit(operation, **arguments):
    saving.apply(partial(operation, **arguments))


def test_renamed_parent_and_new_id_reach_the_products_below(market, mirror):
    edit(operations.rename, category="Books", name="Livros")
    edit(operations.rename, category="Livros > Fiction", name="Fiction", external_id="42")

    assert [kind for kind, _ in mirror.news()] == ["category.changed"] * 3
    assert mirror.product_of("a")["category"] == {"id": "42", "path": "Livros > Fiction"}


def test_merging_categories_in_shadow_leaks_nothing_while_the_offers_follow(market, mirror):
    market.set("Books", shadow=True)
    market.add("n", product_type="Books > Fiction")
    withdraw_offers(seller_id=market.offer("c").seller_id, ids=["c"])

    edit(operations.merge, category="Books > Fiction", into="Books")
    assert mirror.news() == []
    refiling.refile_offers()
    assert mirror.news() == []

    market.set("Books", shadow=False)
    mirror.catch_up()
    assert {mirror.product_of(name)["category"]["path"] for name in "abn"} == {"Books"}
