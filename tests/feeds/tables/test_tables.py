import gzip
import io
import json
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog import limits
from common.errors import Refused
from feeds.tables import read_rows, write_table

CLEAN = 'id,title\n1,"Fogão, à gás"\n2,Edição 2ª\n'
VALUES = [{"id": "1", "title": "Fogão, à gás"}, {"id": "2", "title": "Edição 2ª"}]


def read(content):
    data = content.encode() if isinstance(content, str) else content
    return list(read_rows(io.BytesIO(data), required=("id", "title")))


SAVED_AS = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "semicolons": "sep=;\nid;title\n1;Fogão, à gás\n2;Edição 2ª",
    "tabs": "id\ttitle\n1\tFogão, à gás\n2\tEdição 2ª\n",
    "bars": "id|title|\n1|Fogão, à gás|\n2|Edição 2ª|\n",
    "padding": ' ID , Title\n 1, "Fogão, à gás" \n2 ,Edição 2ª\n',
    "title and empty rows": 'Price list; May\n\n,\nid,title\n\n1,"Fogão, à gás"\n,\n2,Edição 2ª\n',
    "joined files": 'id,title\n1,"Fogão, à gás"\n\ufeffid,title\n2,Edição 2ª\n',
    "unnamed first column": ',id,title\n0,1,"Fogão, à gás"\n1,2,Edição 2ª\n',
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_file_reads_the_same_however_it_was_saved(form):
    rows = read(SAVED_AS[form])

    assert [row.values for row in rows] == VALUES
    assert not any(row.fault for row in rows)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_first_accent_may_come_late_in_a_large_file(encoding):
    text = "id,title\n" + f"1,{'plain ' * 200}\n" * 1000 + "2,Edição\n"

    assert read(text.encode(encoding))[-1].values["title"] == "Edição"


@pytest.mark.parametrize("title", ['"™®»▷|¦¬±§¶ …"', "✓HP iPhone X1"])
def test_title_with_symbols_stays_utf_8(title):
    assert read(f"id,title\n1,{title}\n")[0].values["title"] == title.strip('"')


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    rows = read('List\nid,title\n1,"Two\nlines"\n\n2,Next\n')

    assert [row.number for row in rows] == [3, 5]


def test_last_row_that_stops_midway_is_a_fault():
    whole, cut = read("id,title,price\n1,Bell\n2,Pu")

    assert whole.fault is None
    assert "ends in the middle" in cut.fault


UNREADABLE = {
    "is empty": b"\n \n",
    "no column named title.*'Name'": b"id,Name\n1,Bell\n",
    "names 'title' twice": b"id,title,Title\n",
    "Excel workbook": b"PK\x03\x04...",
    "is XML": b'<?xml version="1.0"?>\n<rss/>',
    "is JSON": b'[{"id": "1", "title": "Bell"}]',
    "not text": bytes(range(256)) * 4,
    "UTF-16 without": "id,title\n1,Bell\n".encode("utf-16-le"),
    "not text in UTF-8": "id,title\n1,Чайник электрический\n2,Настольная лампа".encode("cp1251"),
    "row 2 is never closed": b'id,title\n1,"Bell\n2,"Pump"\n3,Oil\n',
    "is damaged": gzip.compress(b"id,title\n")[:-8] + b"\0" * 8,
    "more than 500 columns": ("id,title," + ",".join(f"c{n}" for n in range(500))).encode(),
    "Row 2 is longer than": b"id,title\n1," + b"x" * limits.ROW_LENGTH,
}


@pytest.mark.parametrize("cause", UNREADABLE)
def test_unreadable_file_is_refused_with_the_cause(cause):
    with pytest.raises(Refused, match=cause):
        read(UNREADABLE[cause])


@pytest.mark.parametrize(
    ("limit", "message"),
    [("FILE_BYTES", "larger than"), ("UNPACKED_BYTES", "unpacks to"), ("ROWS", "than 10 rows")],
)
def test_file_past_a_limit_is_refused(monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 10)

    with pytest.raises(Refused, match=message):
        read(gzip.compress(b"id,title\n" + b"1,Bell\n" * 11))


def test_missing_file_is_refused(tmp_path):
    with pytest.raises(Refused, match="No such file"):
        list(read_rows(tmp_path / "absent.csv", required=("id",)))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.binary() | st.text(',;"\t\r\n\0a é').map(str.encode))
def test_any_bytes_give_rows_or_a_refusal(content):
    try:
        rows = read(b"id,title\n" + content)
    except Refused:
        return
    assert all(row.values.keys() == {"id", "title"} for row in rows)
    assert not any("\0" in text for row in rows for text in row.values.values())


@settings(derandomize=True, deadline=None)
@given(title=st.text("=+-@'\",;a1 é\n", min_size=1).map(str.strip))
def test_written_text_is_no_formula_and_reads_back_unchanged(tmp_path_factory, title):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"

    write_table(path, ("id", "title"), [("1", title)])

    cell = path.read_text(encoding="utf-8").partition("\n1,")[2].removeprefix('"')
    assert not cell.startswith(("=", "+", "-", "@"))
    assert read(path.read_bytes())[0].values["title"] == title


def test_json_lines_hold_text_unchanged(tmp_path):
    write_table(tmp_path / "out.jsonl", ("title", "price", "gtin"), [("=1", Decimal("1.50"), None)])

    record = json.loads((tmp_path / "out.jsonl").read_text())
    assert record == {"title": "=1", "price": "1.50", "gtin": None}


def test_failed_write_leaves_the_earlier_file(tmp_path):
    def rows():
        yield ("new",)
        raise Refused("No more.")

    path = tmp_path / "out.csv"
    path.write_text("earlier")

    with pytest.raises(Refused):
        write_table(path, ("id",), rows())

    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")
