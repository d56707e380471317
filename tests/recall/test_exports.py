import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recall import names
from recall.answers import edge_key, pair_key
from recall.exports.queues import QUEUE_TABLES
from recall.exports.search_index import similar_table, synonym_table, tag_table
from reviews.models import ReviewItem
from reviews.services import Proposal, propose, record_decision


@pytest.fixture
def shop(storefront):
    return storefront.stock().campers().build()


@pytest.fixture
def answer(curator):
    def give(kind, key, verdict, **detail):
        item = ask(kind, key)
        record_decision(item_id=item.pk, curator=curator, verdict=verdict, detail=detail)

    return give


def ask(kind, key):
    propose(kind=kind, proposals=[Proposal(key, 1e9, 0.5, None, {})])
    return ReviewItem.objects.get(kind=kind, key=key)


def column(table, name, *, of):
    columns, rows = table
    return [row[columns.index(name)].lower() for row in rows if row[columns.index("id")] == of]


def test_tags_and_synonyms_follow_curators(shop, answer):
    before = column(tag_table(), "tag", of="tent0")
    answer(names.TAG_QUEUE, "waterproof", names.BAN)
    answer(names.TAG_QUEUE, "tent", names.RENAME, name="Bivouac")
    answer(names.EDGE_QUEUE, edge_key("camping", "tent"), names.SAME)

    after = column(tag_table(), "tag", of="tent0")

    assert set(before) - set(after) == {"waterproof", "tent", "camping"}
    assert after.count("bivouac") == 1
    synonyms = [(tag, other.lower()) for tag, other in synonym_table()[1]]
    assert synonyms == [("Bivouac", "camping"), ("Bivouac", "tent")]


def test_tags_are_of_the_products_as_they_are_now(shop):
    shop.group(["tent0", "tent1"])
    shop.send("tent0", "tent1", availability="out_of_stock")
    shop.send("fresh", title="Small kettle")

    assert {"arvo", "belmar", "tent"} <= set(column(tag_table(), "tag", of="tent0"))
    assert column(tag_table(), "tag", of="tent1") == []
    assert column(tag_table(), "tag", of="fresh") == ["kettle"]


@pytest.mark.parametrize("most_compared", [1000, 0], ids=["all compared", "shortlists"])
def test_similar_products_are_those_that_a_storefront_is_told(
    shop, answer, monkeypatch, most_compared
):
    monkeypatch.setattr("recall.exports.search_index.MOST_COMPARED", most_compared)
    for other, verdict in (("mug4", names.CONFIRM), ("tent1", names.REJECT)):
        answer(names.PAIR_QUEUE, pair_key(shop.offer("tent0").pk, shop.offer(other).pk), verdict)
    shop.group(["tent1", "tent2"])
    shop.send("tent3", availability="out_of_stock")
    shop.send("fresh", title="Small kettle")

    columns, lines = similar_table(limit=5)
    table = columns, list(lines)

    listed = column(table, "similar_id", of="tent0")
    assert listed[0] == "mug4"
    assert not {"tent0", "tent1", "tent2", "tent3"} & set(listed)
    for name in ("tent0", "tent1", "tent3", "fresh"):
        assert column(table, "similar_id", of=name) == shop.similar(name, 5)


def test_exports_take_no_query_for_each_product(shop):
    list(tag_table()[1])
    with CaptureQueriesContext(connection) as queries:
        rows = [*tag_table()[1], *similar_table(limit=3)[1]]

    assert len(rows) > 100
    assert len(queries) <= 8


def test_queues_are_written_in_order_and_by_name(shop):
    ask(names.EDGE_QUEUE, edge_key("tent", "mug"))
    ask(names.TAG_QUEUE, "no-longer-a-tag")
    ask(names.PAIR_QUEUE, pair_key(shop.offer("tent0").pk, shop.offer("mug4").pk))

    first = {kind: [" ".join(r).lower() for r in make(1)[1]] for kind, make in QUEUE_TABLES.items()}

    assert first == {
        "edges": ["mug tent"],
        "tags": ["no-longer-a-tag"],
        "similar": ["shop tent0 shop mug4"],
    }
