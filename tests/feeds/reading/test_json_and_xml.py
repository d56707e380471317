import json
from decimal import Decimal

import pytest

from common.errors import Refused
from feeds.reading.objects import rows_of_objects
from feeds.values.prices import read_price
from tests.feeds.reading.files import GOOGLE, atom, column, filled, rows, rss

BELL = {"id": "A", "title": "Bell"}
ONE = json.dumps(BELL)
ITEM = "<g:id>A</g:id><title>Bell</title>"


@pytest.mark.parametrize(
    "file",
    [
        f"[{ONE}]".encode("utf-16"),
        f"\ufeff\n[\n{ONE}\n]",
        ONE,
        json.dumps(BELL, indent=2),
        f'{{"stock": [\n{ONE}\n]}}',
        f'{{"id": "shop", "tags": [{{"id": 1}}], "data": {{"products": [{ONE}]}}, "z": [1]}}',
        f'[{{"product": {ONE}}}]',
        '\n<?xml version="1.0"?>' + rss(ITEM),
        f"<rss><channel><item>{ITEM}</item></channel></rss>",
        rss(f'{ITEM}<x:title xmlns:x="urn:other">Other</x:title><guid>9</guid>'),
        f'<rdf:RDF xmlns:rdf="r" xmlns:b="{GOOGLE}"><channel><items/></channel>'
        "<item><b:id>A</b:id><title>Bell</title></item></rdf:RDF>",
        atom('<id>urn:1</id><m:id>A</m:id><title type="html">&lt;b>Bell&lt;/b></title>'),
        "<products><product><sku>A</sku><name>Bell</name></product></products>",
    ],
)
def test_offer_is_found_however_it_is_wrapped(file):
    assert filled(file) == [BELL]


def test_json_numbers_are_exact():
    [offer] = filled('[{"id": 12345678901234567890123, "title": 7.0, "price": 1.234}]')

    assert (offer["id"], offer["title"]) == ("12345678901234567890123", "7")
    assert read_price(offer["price"]).amount == Decimal("1.234")


def test_googles_api_objects_are_flattened():
    content = {
        **{"id": "online:en:US:A", "offerId": "A", "title": "Bell", "productTypes": ["X", "Y"]},
        "price": {"value": "9.00", "currency": "USD"},
        "salePrice": {"amountMicros": "1234000", "currencyCode": "USD"},
        "shipping": [{"price": {"value": 2, "currency": "USD"}, "maxTransitTime": 3}],
        "customAttributes": [{"name": "Tone", "value": "C"}],
    }

    assert filled(json.dumps({"resources": [content]})) == [
        {
            **BELL,
            **{"product_type": "X", "price": "1.2340 USD", "shipping_price": "2 USD"},
            **{"delivery_days": "3", "tone": "C"},
        }
    ]


def test_bad_line_is_a_fault_of_its_own_even_when_first():
    read = rows(f'{{"id": "B", "ti\n\n{ONE}\n[1]\n{{"id": "\\u0000"}}\n{"[" * 5000}\n{ONE}\n')

    assert [row.number for row in read if not row.fault] == [3, 7]
    assert [row.number for row in read if row.fault] == [1, 4, 5, 6]


def test_objects_give_only_the_keys_that_they_have():
    first, second = rows_of_objects(
        [{"id": 7, "price": None, "tags": ["a", "b"], "attributes": {"name": "N"}}, "text"]
    )

    assert first.values == {"id": "7", "price": "", "tags": "a|b", "name": "N"}
    assert (second.number, bool(second.fault)) == (2, True)


def test_nested_prices_in_xml_are_not_the_price():
    nested = (
        "<g:shipping><g:price>2 USD</g:price></g:shipping><g:price>9 USD</g:price>"
        "<g:installment><g:amount>1 USD</g:amount></g:installment>"
        "<g:product_type>X</g:product_type><g:product_type>Y</g:product_type>"
        "<description><p>One</p><p>Two</p></description>"
    )

    [offer] = filled(rss(ITEM + nested))

    assert (offer["price"], offer["shipping_price"]) == ("9 USD", "2 USD")
    assert (offer["product_type"], offer["description"].split()) == ("X", ["One", "Two"])


def test_entrys_address_is_not_taken_for_a_missing_id():
    file = atom("<m:id>A</m:id><title>Bell</title>", "<id>urn:2</id><m:title>Pump</m:title>")

    assert column(file, "id") == ["A", None]


@pytest.mark.parametrize(
    ("encoding", "title"),
    [("ISO-8859-1", "Fogão"), ("UTF-16", "Fogão"), ("windows-1251", "Чайник"), ("GBK", "毛笔")],
)
def test_declared_encoding_is_used(encoding, title):
    file = f'<?xml version="1.0" encoding="{encoding}"?>' + rss(ITEM.replace("Bell", title))

    assert column(file.encode(encoding), "title") == [title]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ('<!DOCTYPE rss [<!ENTITY a "b">]>' + rss(ITEM), "entities"),
        ('<!DOCTYPE rss SYSTEM "absent.dtd">' + rss(ITEM + "<a>&b;</a>"), "entities"),
        (rss(ITEM + "<a>" * 40 + "</a>" * 40), "nested more than"),
        (rss(ITEM)[:-3], "cut short in line 1"),
        ("<page><body>Sign in</body></page>", "not a feed"),
        ('<?xml version="1.0" encoding="rot13"?><rss/>', "encoding 'rot13'"),
        (f"[{ONE},", "cut short"),
        (f"[{ONE}] x", "damaged"),
        ("[" * 100, "nested more than"),
        (f"[{'9' * 5000}]", "JSON"),
        ("{id: 1}", "double quotes"),
    ],
    ids=lambda value: value[:30],
)
def test_unreadable_file_is_refused_with_the_cause(file, cause):
    with pytest.raises(Refused, match=cause):
        rows(file)
