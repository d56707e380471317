import html
import re
from itertools import combinations

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from recall import names
from recall.browsing import graph
from recall.serving.tags import find_tag
from reviews.selectors import next_item, open_items
from tests.support.recalling import Storefront

HOSTILE = '<script>alert("x")</script>'


@pytest.fixture
def shop(db, tmp_path):
    return Storefront(tmp_path).stock().campers().build()


def part(response, element_id):
    return re.search(rf'id="{element_id}".*?</section>', response.text, re.DOTALL)[0]


def listed_tags(client, **query):
    text = client.get("/tags", query).text
    return [html.unescape(name) for name in re.findall(r"<td>\s*<a [^>]*>([^<]*)", text)]


def answer(client, curator, kind, verdict, **detail):
    url = f"/review/{kind}/items/{next_item(kind, curator).pk}/decide"
    sent = {f"detail-{name}": text for name, text in detail.items()}
    assert client.post(url, {"verdict": verdict, **sent}).status_code == 200


def judge_tag(client, curator, key, verdict, **detail):
    assert client.post("/tags/ask", {"key": key}).url == "/review/tags"
    answer(client, curator, names.TAG_QUEUE, verdict, **detail)


def take_back_from(client, response):
    return client.post(re.search(r'action="([^"]*take-back)"', response.text)[1], follow=True)


def product_page(client, shop, name):
    return client.get("/catalog/product", {"id": shop.offer(name).product.public_id})


def test_before_the_first_build_each_page_says_what_to_do(as_curator, stock):
    [offer] = stock({"title": "Kettle"})

    for path in ("/tags", "/tags/tag?key=a", "/shoppers/shopper?name=a"):
        assert "The worker builds it" in as_curator.get(path).text
    assert (
        "once the worker has built"
        in as_curator.get("/catalog/product", {"id": offer.product}).text
    )
    assert "post events to the API" in as_curator.get("/shoppers").text


def test_tags_are_found_by_part_of_either_name_and_by_state(as_curator, curator, shop):
    judge_tag(as_curator, curator, "arvo", "ban")
    judge_tag(as_curator, curator, "kettle", "rename", name="Chaleira Elétrica")
    judge_tag(as_curator, curator, "belmar", "rename", name="Corvin")

    assert listed_tags(as_curator, q="TENTS")[0] == "tent"
    assert "waterproof" in listed_tags(as_curator, q="proo")
    assert listed_tags(as_curator, q="eletr") == ["Chaleira Elétrica"]
    assert listed_tags(as_curator, q="kettle", state="renamed") == ["Chaleira Elétrica"]
    assert [name.lower() for name in listed_tags(as_curator, state="banned")] == ["arvo"]
    assert [name.lower() for name in listed_tags(as_curator, state="synonyms")] == ["corvin"] * 2
    assert "No tag matches" in as_curator.get("/tags", {"q": "\0?", "page": "x"}).text
    assert as_curator.get("/tags/tag", {"key": "zebra\0"}).status_code == 404


def test_graph_links_to_each_neighbour_and_draws_the_edges_among_them(as_curator, shop):
    page = as_curator.get("/tags/tag", {"key": "tent"})
    drawing = re.search("<svg.*</svg>", page.text, re.DOTALL)[0]

    drawn = re.findall(
        r'stroke-width="([\d.]+)"/>\s*<a href="([^"]*)" aria-label="([^"]*)"', drawing
    )
    weights = {each.tag.name: each.weight for each in find_tag("tent").neighbours(graph.MOST_NODES)}
    assert {name for _, _, name in drawn} == weights.keys()
    thicknesses = [float(each[0]) for each in sorted(drawn, key=lambda each: weights[each[2]])]
    assert thicknesses == sorted(thicknesses)
    assert thicknesses[0] < thicknesses[-1]
    assert f"<h1><bdi>{drawn[0][2]}</bdi>" in as_curator.get(drawn[0][1]).text
    assert 'class="chord"' in drawing
    assert "Camping tent" in part(page, "products")


def test_labels_have_a_line_each_and_stay_in_the_drawing(shop):
    tent = find_tag("tent")
    for count in range(1, graph.MOST_NODES + 1):
        nodes = graph.draw(tent, tent.neighbours(1) * count).nodes
        for one, other in combinations(nodes, 2):
            assert one.x * other.x < 0 or abs(one.y - other.y) > 2 * graph.LETTER
        assert max(abs(node.label_x) for node in nodes) + graph.LABEL_ROOM <= graph.HALF_WIDTH
    assert graph.clipped("无线" * 40, 5 * graph.LETTER) == "无线无线…"
    assert graph.clipped("tent", 5 * graph.LETTER) == "tent"


def test_edge_is_rejected_from_the_tags_page_and_taken_back_there(as_curator, curator, shop):
    other = find_tag("tent").neighbours(1)[0].tag
    button = f'value="{other.key}"'

    def tent():
        return as_curator.get("/tags/tag", {"key": "tent"})

    assert button in part(tent(), "neighbours")
    as_curator.post("/tags/ask", {"key": "tent", "other": other.key})
    answer(as_curator, curator, names.EDGE_QUEUE, "reject")
    assert button not in part(tent(), "neighbours")
    assert "Rejected" in part(tent(), "answers")

    assert "is undone" in take_back_from(as_curator, tent()).text
    assert button in part(tent(), "neighbours")


def test_product_page_shows_similar_products_and_lets_a_pair_be_judged(as_curator, curator, shop):
    one, other = (shop.offer(name).product.public_id for name in ("tent0", "tent1"))
    page = product_page(as_curator, shop, "tent0")
    assert "Belmar Camping tent" in part(page, "similar")
    assert "Both are tagged" in part(page, "similar")
    assert "/tags/tag?key=tent" in part(page, "tags")

    desk = as_curator.post("/tags/ask-pair", {"id": one, "other": other}, follow=True)
    assert re.search(r'is-shared" href="/tags/tag\?key=tent"', desk.text)
    assert re.search(r'"chip" href="/tags/tag\?key=belmar"', desk.text)
    answer(as_curator, curator, names.PAIR_QUEUE, "reject")
    page = product_page(as_curator, shop, "tent0")
    assert "Belmar Camping tent" not in part(page, "similar")

    take_back_from(as_curator, page)
    assert "Belmar Camping tent" in part(product_page(as_curator, shop, "tent0"), "similar")

    shop.group(["tent0", "tent1"])
    refused = as_curator.post("/tags/ask-pair", {"id": one, "other": other}, follow=True)
    assert "one product now" in refused.text


def test_shopper_is_found_and_previewed_with_their_latest_events(as_curator, shop):
    shop.visit("Ana/../Lima", "tent0", action="purchase")

    found = as_curator.get("/shoppers", {"q": "lima"}).text
    page = as_curator.get(re.search(r'href="(/shoppers/shopper[^"]*)"', found)[1])

    assert "camper0" not in found
    assert "Bought" in part(page, "history")
    assert ">tent</a>" in part(page, "profile")
    assert "You bought “Arvo Camping tent waterproof”" in part(page, "recommended")
    assert "camper" in part(page, "similar-shoppers")
    unknown = as_curator.get("/shoppers/shopper", {"name": "no\0body"})
    assert "Popular with shoppers" in part(unknown, "recommended")


def test_hostile_text_stays_text(as_curator, curator, shop):
    shop.send("tent0", "tent1", title=f"Camping tent {HOSTILE}", brand=HOSTILE)
    shop.visit(HOSTILE, "tent0")
    shop.build()
    judge_tag(as_curator, curator, "tent", "rename", name=HOSTILE)
    ids = [shop.offer(name).product.public_id for name in ("tent0", "tent1")]
    neighbour = find_tag("tent").neighbours(1)[0].tag.key

    for response in (
        as_curator.get("/tags", {"q": HOSTILE}),
        as_curator.get("/tags/tag", {"key": "tent"}),
        as_curator.get("/tags/tag", {"key": neighbour}),
        as_curator.get("/tags/tag", {"key": HOSTILE}),
        as_curator.get("/shoppers", {"q": HOSTILE}),
        as_curator.get("/shoppers/shopper", {"name": HOSTILE}),
        product_page(as_curator, shop, "tent2"),
        as_curator.post(
            "/tags/ask", {"key": find_tag(HOSTILE).neighbours(1)[0].tag.key}, follow=True
        ),
        as_curator.post("/tags/ask", {"key": "tent", "other": neighbour}, follow=True),
        as_curator.post("/tags/ask-pair", {"id": ids[0], "other": ids[1]}, follow=True),
    ):
        assert "&lt;script&gt;" in response.text
        assert "<script>" not in response.text


def test_pages_need_no_query_per_row(as_curator, shop):
    shop.visit("ana", *list(shop.rows)[:14])
    most = {
        "/tags": 8,
        "/tags/tag?key=tent": 18,
        "/shoppers": 7,
        "/shoppers/shopper?name=ana": 33,
        "/review/edges": 42,
        "/review/tags": 30,
        "/review/similar": 35,
    }
    find_tag("tent")

    for path, allowed in most.items():
        with CaptureQueriesContext(connection) as queries:
            assert as_curator.get(path).status_code == 200
        assert len(queries) <= allowed, path


def test_overview_and_tabs_count_the_open_items(as_curator, shop):
    overview, desk = as_curator.get("/").text, as_curator.get("/review/anomalies").text

    for kind in names.QUEUES:
        count = open_items(kind).count()
        assert re.search(rf'id="{kind}-tile".*?<strong>(\d+)', overview, re.DOTALL)[1] == str(count)
        assert re.search(rf'href="/review/{kind}".*?<span>(\d+)', desk)[1] == str(count)
    assert 'aria-current="page">Review<' in desk
