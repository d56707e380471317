import re

import pytest
from django.template.loader import render_to_string
from django.urls import reverse

from catalog.photos.fetching import fetch_photos
from common.progress import SILENT
from matcher.review.presentation import present_pair
from reviews.models import ReviewItem
from tests.support.web import picture


@pytest.fixture
def offers(server, stock, group):
    server.pages = {"/front": picture("red"), "/back": picture("blue")}
    links = {"image_link": f"{server.url}/front", "additional_image_link": f"{server.url}/back"}
    stored = stock({"title": "Bell", **links}, {"title": "Bel", "image_link": f"{server.url}/<b>"})
    fetch_photos(progress=SILENT)
    group(stored)
    return stored


def photos_on(page):
    return set(re.findall(r'<img [^>]*src="(/photos/[^"]+)"', page))


def pages(client, left, right):
    item = ReviewItem(kind="match", score=0.6, payload={"left": left.pk, "right": right.pk})
    return (
        client.get(reverse("catalog")).text,
        client.get(reverse("product"), {"id": left.product.public_id}).text,
        render_to_string("matcher/pair.html", present_pair(item)),
    )


def test_pages_show_the_photos_and_why_one_is_missing(as_curator, offers):
    search, product, pair = pages(as_curator, *offers)

    assert [len(photos_on(page)) for page in (search, product, pair)] == [1, 3, 1]
    assert "answered 404" in pair
    assert "answered 404" in product
    assert "/&lt;b&gt;" in product


def test_catalog_without_photos_has_no_boxes_for_them(as_curator, stock):
    for page in pages(as_curator, *stock({"title": "Bell"}, {"title": "Pump"})):
        assert not re.search(r'class="[^"]*photo', page)


def test_photo_is_served_as_a_jpeg_that_only_the_browser_may_keep(as_curator, offers):
    [address] = photos_on(as_curator.get(reverse("catalog")).text)

    response = as_curator.get(address)

    assert response.getvalue().startswith(b"\xff\xd8")
    assert response["Content-Type"] == "image/jpeg"
    assert {"private", "immutable"} <= set(response["Cache-Control"].split(", "))
    assert as_curator.get(reverse("photo", args=["0" * 64, "small"])).status_code == 404
