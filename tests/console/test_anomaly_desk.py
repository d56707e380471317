import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from anomalies.review.rulings import set_reference
from catalog.categories.paths import find_category
from catalog.models import Offer
from reviews.models import Decision
from reviews.selectors import open_items
from reviews.services import record_decision
from tests.support import flagging
from tests.support.flagging import KETTLES, LAMPS, PHONES, filed_under, flood, stray

QUEUE = "/review/anomalies"


@pytest.fixture(autouse=True)
def _catalog(db):
    flagging.sound_catalog()


def answer(client, page, verdict="move", *, step="decide", to=PHONES, **sent):
    shown = [item.pk for item in page.context["together"]]
    form = {"verdict": verdict, "detail-category": find_category(to).pk, "shown": shown}
    url = f"{QUEUE}/items/{page.context['item'].pk}/{step}"
    return client.post(url, form | {"ticked": shown} | sent)


def undo(client, page):
    return client.post(re.search(r'data-instant\s+data-url="([^"]+)"', page.text)[1])


def live_keys(page):
    buttons = re.findall(r"<button[^>]*data-key[^>]*>", page.text)
    return {re.search('data-key="(.)"', button)[1] for button in buttons if "data-url" in button}


def test_offer_stands_beside_references_and_then_the_most_typical(as_curator, curator):
    set_reference(offer_id=Offer.objects.get(title="Kettle 0").pk, curator=curator, on=True)
    stray("Flip phone")
    stray("Flagged, and so no example", 0.6, typicality=1)

    page = as_curator.get(QUEUE)

    assert [[offer.title for offer in shelf.members] for shelf in page.context["shelves"]] == [
        ["Kettle 0", "Kettle 5", "Kettle 4", "Kettle 3"],
        ["Phone 5", "Phone 4", "Phone 3", "Phone 2"],
    ]
    assert "more like the offers in Phones than those in Kettles" in page.text
    assert live_keys(page) == set("12bpek")  # it has no photo that could be wrong


@pytest.mark.parametrize(
    ("factor", "of_product", "words"),
    [
        (103.0, True, "100 times the usual price of its product"),
        (0.1, False, "1/10 of the usual price in its category"),
        (3.46, False, "3.5 times the usual price"),
    ],
)
def test_price_flag_says_how_far_off_it_is(as_curator, factor, of_product, words):
    stray("Gold kettle", reason="price", price_factor=factor, price_against_product=of_product)

    assert words in as_curator.get(QUEUE).text


def test_unfiled_offer_can_only_be_given_a_category(as_curator):
    offer = stray("Torch", 0, path="", reason="unfiled")
    page = as_curator.get(QUEUE)
    assert live_keys(page) == set("12k")

    answer(as_curator, page, to=LAMPS)

    assert filed_under([offer]) == [LAMPS]


def test_search_offers_other_categories_by_any_words_of_their_path(as_curator):
    def found(query):
        asked = {"q": query, "except": find_category(KETTLES).pk}
        return [each.path for each in as_curator.get("/categories/search", asked).context["found"]]

    assert found("HÔME") == ["Home", LAMPS]
    assert found("pho tech") == [PHONES]
    assert found("") == found("garden") == []


def test_flood_sent_twice_is_recorded_once_and_undone_as_one(as_curator):
    phones = flood()
    page = as_curator.get(QUEUE)

    answer(as_curator, page)
    saved = answer(as_curator, page)
    assert (filed_under(phones), Decision.objects.count()) == ([PHONES] * 7, 7)

    assert "· “Stray phone 0” and 6 more" in undo(as_curator, saved).text
    assert filed_under(phones) == [KETTLES] * 7


def test_flood_leaves_what_another_curator_answered_meanwhile(as_curator, admin):
    phones = flood()
    page = as_curator.get(QUEUE)
    record_decision(item_id=page.context["together"][2].pk, curator=admin, verdict="belongs")

    assert "1 was left out" in answer(as_curator, page).text
    assert filed_under(phones) == [PHONES, PHONES, KETTLES, *[PHONES] * 4]


def test_flood_is_held_and_skipped_whole(as_curator, admin):
    flood()
    lamp = stray("Desk light", 0.6, suggested=[LAMPS])
    page = as_curator.get(QUEUE)

    skipped = answer(as_curator, page, step="skip")
    assert skipped.context["offer"] == lamp
    assert len(undo(as_curator, skipped).context["grid"]) == 7

    other = Client()
    other.force_login(admin)
    assert other.get(QUEUE).context["offer"] == lamp


@pytest.mark.parametrize(
    "sent", [{"ticked": []}, {"ticked": ["x"]}, {"ticked": [10**30]}, {"detail-category": 10**9}]
)
def test_unusable_answer_is_refused_and_changes_nothing(as_curator, sent):
    flood()

    assert answer(as_curator, as_curator.get(QUEUE), **sent).status_code == 409
    assert open_items("anomalies").count() == 7


def test_larger_flood_costs_no_more_queries_and_fills_one_grid(as_curator):
    costs = []
    for size in (6, 40):
        flood(size)
        with CaptureQueriesContext(connection) as queries:
            page = as_curator.get(QUEUE)
        costs.append(len(queries))

    assert costs[1] <= costs[0]
    assert "36 of 40 offers" in page.text


def test_sellers_text_stays_text(as_curator):
    offer = stray('Phone "onload="x', path="<img src=x Odd")
    Offer.objects.update(title="<script>1</script>", description="<script>", brand="<script>")

    for url in (QUEUE, "/categories", f"/categories/{offer.category_id}", "/categories/names"):
        text = as_curator.get(url).text
        assert "&lt;img src=x Odd" in text
        assert not re.search("<script>|<img src=x", text)
