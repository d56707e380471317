import re
from types import SimpleNamespace

import numpy as np
import pytest
from django.urls import reverse

from catalog.models import Choice, Offer, Photo
from partners.api.products import describe_product
from recall.serving.shelf import Shelf
from recall.serving.summaries import summaries
from reviews.models import Decision
from tests.support.searching import search_products


@pytest.fixture
def kettles(stock, group):
    offers = stock(*({"title": f"Kettle {n}", "seller": f"Shop {n}"} for n in range(12)))
    group(offers[:10], offers[10:])
    return list(Offer.objects.select_related("product").order_by("pk"))


def url(name, offer, /, **query):
    return reverse(name, query={"id": offer.product.public_id, **query})


def confirm(client, address):
    seal = re.search(r'name="seal" value="(\d+)"', client.get(address).text)[1]
    return lambda: client.post(address, {"seal": seal}, follow=True).text


def titles_everywhere(client, offer):
    product = offer.product
    shelf = Shelf(SimpleNamespace(leads=np.array([offer.pk])))
    shelf.look_up([0])
    return {
        re.search(r'<h1 dir="auto">(.*)</h1>', client.get(url("product", offer)).text)[1],
        client.get(reverse("catalog"), {"q": product.public_id}).context["results"][0].title,
        describe_product(product, seller_id=offer.seller_id)["title"],
        summaries([product.pk])[product.pk].title,
        shelf.card(0).title,
    }


def test_chosen_title_shows_everywhere_until_it_is_reset(as_curator, kettles, curator):
    lead = kettles[0]
    as_curator.post(
        url("product-record", lead), {"field": "title", "value": "  Chaleira   elétrica "}
    )
    assert titles_everywhere(as_curator, lead) == {"Chaleira elétrica"}
    assert list(search_products("eletrica")) == [lead.product]

    as_curator.post(url("product-record", lead), {"field": "title", "reset": "1"})
    assert titles_everywhere(as_curator, lead) == {"Kettle 0"}
    assert Choice.objects.values_list("curator", "ended_by").get() == (curator.pk, curator.pk)


@pytest.mark.parametrize(
    "sent",
    [
        *({"field": "title", "value": text} for text in (" ", "a\0", "a" * 5000)),
        {"field": "photo", "photo": "7"},
        {"field": "category", "value": "Toys"},
        {"field": "family:1", "value": "joined"},
        {"attribute": "?", "value": "Red"},
    ],
)
def test_unusable_choice_is_refused_with_a_reason(as_curator, kettles, sent):
    response = as_curator.post(url("product-record", kettles[0]), sent)

    assert (response.status_code, Choice.objects.count()) == (400, 0)
    assert 'role="alert"' in response.text


def test_chosen_photo_is_the_cover_until_a_curator_finds_it_wrong(as_curator, kettles):
    photos = [Photo.objects.create(sha256=letter * 64, width=9, height=9) for letter in "ab"]
    for offer, photo in zip(kettles, photos, strict=False):
        Offer.objects.filter(pk=offer.pk).update(photo=photo)
    lead = kettles[0]

    def covers():
        return {
            as_curator.get(url("product", lead)).context["cover"],
            as_curator.get(reverse("catalog")).context["results"][0].photo,
            summaries([lead.product_id])[lead.product_id].photo,
        }

    as_curator.post(url("product-record", lead), {"field": "photo", "photo": photos[1].pk})
    assert covers() == {photos[1]}
    Offer.objects.filter(photo=photos[1]).update(photo_is_wrong=True, rejected_photo=photos[1])
    assert covers() == {photos[0]}


def test_merge_sent_twice_is_recorded_once(as_curator, kettles):
    send = confirm(
        as_curator, url("product-merge", kettles[0], other=kettles[-1].product.public_id)
    )
    assert "The products are merged." in send()
    recorded = Decision.objects.count()

    assert "one product already" in send()
    assert Decision.objects.count() == recorded


@pytest.mark.parametrize(
    ("ticked", "reason"),
    [([], "Tick the offers"), (range(10), "has to stay"), ([11], "no longer in this product")],
)
def test_split_that_makes_no_sense_says_why(as_curator, kettles, ticked, reason):
    address = url("product-split", kettles[0], offer=[kettles[n].pk for n in ticked])

    assert reason in as_curator.get(address, follow=True).text


def test_pages_take_a_few_queries(as_curator, kettles, django_assert_max_num_queries):
    for address in (
        url("product-merge", kettles[0]),
        url("product-merge", kettles[0], q="kettle"),
        url("product-merge", kettles[0], other=kettles[-1].product.public_id),
        url("product-split", kettles[0], offer=[offer.pk for offer in kettles[1:9]]),
        url("product-record", kettles[0]),
    ):
        with django_assert_max_num_queries(22):
            assert as_curator.get(address).status_code == 200
