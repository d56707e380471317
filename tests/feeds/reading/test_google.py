"""The rules of Google Merchant's own attributes."""
# ruff: noqa: E501 - a file's row reads best on one line

import json
from decimal import Decimal

import pytest

from tests.feeds.reading.files import rows, rss, stored


def text(heading, cell, price="20 USD"):
    return f"id\ttitle\tprice\t{heading}\nA\tBell\t{price}\t{cell}\n"


@pytest.mark.parametrize(
    ("heading", "cell", "available"),
    [
        ("pause", "all", False),
        ("pause", "ads", True),
        ("expiration_date", "2020-07-11T11:07+0100", False),
        ("expiration_date", "2099-07-11", True),
        ("availability", "backorder", True),
        ("availability", "preorder", False),
    ],
)
def test_whether_it_can_be_bought(heading, cell, available):
    assert stored(text(heading, cell), "available", "attributes") == [(available, {})]


@pytest.mark.parametrize(
    "file",
    [
        'id\tstructured_title\nA\ttrained_algorithmic_media:"Bell: brass"\n',
        rss(
            "<g:id>A</g:id><g:structured_title><g:digital_source_type>default</g:digital_source_type><g:content>Bell: brass</g:content></g:structured_title>"
        ),
        json.dumps([{"offerId": "A", "structuredTitle": {"content": "Bell: brass"}}]),
        'id\ttitle\tstructured_title\nA\tBell: brass\t:"Other"\n',
    ],
)
def test_structured_title_is_the_title_unless_there_is_one(file):
    assert stored(file, "title") == ["Bell: brass"]


@pytest.mark.parametrize(
    ("end", "price"), [("2020-02-01T00:00:00Z", 9), ("2099-02-01T00:00:00Z", 5)]
)
def test_the_apis_sale_period(end, price):
    period = {"startTime": "2020-01-01T00:00:00Z", "endTime": end}
    item = {
        "offerId": "A",
        "title": "Bell",
        "price": 9,
        "salePrice": 5,
        "salePriceEffectiveDate": period,
    }

    assert stored(json.dumps([item]), "price") == [price]


@pytest.mark.parametrize(
    ("heading", "cell", "country", "shipping", "days", "is_warned"),
    [
        ("shipping", "US:AK:Air:30 USD,US::Fast:9 USD,US::Ground:4 USD", "", 4, None, False),
        ("shipping", "CA:::3 USD,US:::6 USD", "", 6, None, False),
        ("shipping", "CA:::3 USD,US:::6 USD", "CA", 3, None, False),
        ("shipping", "CA:::3 USD", "US", None, None, True),
        ("shipping", "US:NY::2 USD,US:AK::30 USD", "", 30, None, True),
        ("shipping\tshipping", "US:HI::25 USD\tUS:::5 USD", "", 5, None, False),
        (
            "shipping(country:price:max_transit_time:max_handling_time)",
            "US:5 USD:4:1",
            "",
            5,
            5,
            False,
        ),
        (
            "shipping(country:price:max_transit_time)\tmax_handling_time",
            "US:5 USD:4\t2",
            "",
            5,
            6,
            False,
        ),
    ],
)
def test_the_rate_for_the_whole_country_counts(
    settings, heading, cell, country, shipping, days, is_warned
):
    settings.COUNTRY = country
    file = text(heading, cell)

    assert stored(file, "shipping_price", "delivery_days") == [(shipping, days)]
    assert bool(rows(file)[0].doubts) is is_warned


def test_rates_as_elements():
    def rate(more, price):
        return f"<g:shipping><g:country>BR</g:country>{more}<g:price>{price} BRL</g:price></g:shipping>"

    times = "<g:max_handling_time>1</g:max_handling_time><g:min_transit_time>3</g:min_transit_time>"
    file = rss(
        "<g:id>A</g:id><title>Bell</title>"
        + rate("<g:region>SP</g:region>", "0.00")
        + rate(times, "14.90")
    )

    assert stored(file, "shipping_price", "delivery_days") == [(Decimal("14.90"), 4)]
