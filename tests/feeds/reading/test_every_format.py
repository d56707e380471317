import gzip
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog import limits
from common.errors import Refused
from feeds.reading.reader import open_feed, preview_feed
from tests.feeds.reading.files import WRITERS, as_file, filled, rows

OFFERS = [
    {"id": "007", "title": "Fogão <4> & forno", "price": "R$ 1.299,90", "voltage": "220 V"},
    {"id": "B-2", "title": 'Ruler, 12"', "price": "5.10 EUR", "voltage": "none"},
]
every_format = pytest.mark.parametrize("form", WRITERS)
words = st.text("aZ9 çã墨,;|\"'<>&]{\\/\n", min_size=1, max_size=12).map(lambda text: f"a{text}z")
offers = st.fixed_dictionaries(dict.fromkeys(("id", "title", "description", "color"), words))


@every_format
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_format_is_told_by_content(form, pack):
    with open_feed(as_file(pack(WRITERS[form](OFFERS)))) as feed:
        assert (feed.format, feed.columns) == (form, list(OFFERS[0]))
        assert [row.values for row in feed.rows()] == OFFERS


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(offers, min_size=1, max_size=3))
def test_same_offers_read_alike_in_every_format(sent):
    for write in WRITERS.values():
        assert [row.values for row in rows(write(sent))] == sent


@every_format
def test_ids_with_prices_and_stock_are_enough_for_an_update(form):
    file = WRITERS[form]([{"SKU": "A", "Price": "5", "Estoque": "0"}])

    assert [row.values for row in rows(file, required=("id",))] == [
        {"id": "A", "price": "5", "availability": "0"}
    ]
    with pytest.raises(Refused, match="named title"):
        rows(file)


@every_format
def test_unknown_headings_are_previewed_and_can_be_mapped(form):
    file = WRITERS[form]([{"Artikel": "A", "Benennung": "Bell", "Lager": "B4", "Preis": "5"}])
    mapping = {"ARTÍKEL": "id", "benennung": "title", "Lager": "ignore"}

    preview = preview_feed(as_file(file))

    assert preview.missing == ["id", "title"]
    assert preview.columns[1] == ("Benennung", "attribute", ["Bell"])
    assert preview_feed(as_file(file), mapping=mapping).missing == []
    assert filled(file, mapping=mapping) == [{"id": "A", "title": "Bell", "price": "5"}]


@every_format
def test_preview_reads_only_the_start(form, monkeypatch):
    file = gzip.compress(WRITERS[form]([{"id": "A", "title": "Bell " * 2000}] * 600), 1)
    if form != "Excel workbook":
        monkeypatch.setattr(limits, "UNPACKED_BYTES", 5 * limits.MEGABYTE)

    assert preview_feed(as_file(file)).columns[0] == ("id", "id", ["A"])


@every_format
@pytest.mark.parametrize(
    ("limit", "message"),
    [("ROWS", "than 10 rows"), ("UNPACKED_BYTES", "unpacks to"), ("FILE_BYTES", "larger than")],
)
def test_file_past_a_limit_is_refused(form, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 10)

    with pytest.raises(Refused, match=message):
        rows(gzip.compress(WRITERS[form](OFFERS * 40)))


@every_format
def test_overlong_row_is_refused(form, monkeypatch):
    monkeypatch.setattr(limits, "ROW_LENGTH", 50_000)
    long = dict.fromkeys(("id", "title", "a", "b", "c", "d", "e"), "x" * 30_000)

    with pytest.raises(Refused, match="longer than 50,000"):
        rows(WRITERS[form]([dict.fromkeys(long, "y"), dict.fromkeys(long, "z"), long]))


SOUND = [write(OFFERS) for write in WRITERS.values()] + [
    b"Handle,Title,Option1 Value,Variant SKU,Variant Price,Image Src\nh,T,S,1,5,u\nh,,M,,6,\n",
    b"ID,Type,SKU,Name,Parent,Sale price,Sale end\n1,variable,P,T,,,\n2,variation,,,P,5,1/2/2020\n",
    b'[{"id":1,"title":"T","price":{"value":1.5,"currency":"USD"},"shipping":[{"price":2}]}]',
]
noise = st.binary(max_size=8) | st.text('{}[]<>/",:\\\n\0e9-', max_size=4).map(str.encode)


@settings(derandomize=True, deadline=None, max_examples=600)
@given(file=st.sampled_from(SOUND), at=st.floats(0, 1), cut=st.integers(0, 9), noise=noise)
def test_damaged_file_gives_rows_or_a_refusal(file, at, cut, noise):
    place = int(at * len(file))

    assert_storable_or_refused(file[:place] + noise + file[place + cut :])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.sampled_from([b"", b"[", b'{"', b"<?", b"PK\3\4", b"\x1f\x8b"]), st.binary())
def test_any_bytes_give_rows_or_a_refusal(start, rest):
    assert_storable_or_refused(start + rest)


def assert_storable_or_refused(file):
    with suppress(Refused):
        preview_feed(as_file(file))
    with suppress(Refused):
        for row in rows(file):
            assert b"\0" not in "".join([*row.values, *row.values.values()]).encode()
