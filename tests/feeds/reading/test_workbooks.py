import io
import re
import zipfile
from datetime import date
from decimal import Decimal

import pytest

from catalog import limits
from common.errors import Refused
from feeds.values.prices import decimal_mark, read_price
from tests.feeds.reading.files import column, filled, rows, with_parts, workbook

SHEET = "xl/worksheets/sheet1.xml"
LINKS = "xl/_rels/workbook.xml.rels"
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
HEADER = ["id", "title", "price"]


def sheet(content):
    return f"<worksheet {MAIN}><sheetData>{content}</sheetData></worksheet>"


def test_first_visible_sheet_with_a_header_is_read_with_its_row_numbers():
    def hide(book):
        book.worksheets[1].sheet_state = "hidden"

    sheets = [["Read me"]], [HEADER, ["old", "Old"]], [["May"], [], HEADER, [], ["A", "Bell"]]

    [row] = rows(workbook(*sheets, change=hide))

    assert (row.number, row.values) == (5, {"id": "A", "title": "Bell", "price": ""})


def test_numbers_and_dates_read_as_the_sheet_shows_them():
    def pad(book):
        book.active["A3"].number_format = "00000"

    lines = [
        [*HEADER, "ean", "released"],
        [5001.0, 1984, 0.1 + 0.2, 4006381333931.0, date(2024, 5, 31)],
        [101, "Bell"],
    ]

    assert filled(workbook(lines, change=pad)) == [
        {
            **{"id": "5001", "title": "1984", "price": "0.3", "gtin": "4006381333931"},
            "released": "2024-05-31",
        },
        {"id": "00101", "title": "Bell"},
    ]


def test_typed_price_is_not_ambiguous_and_says_nothing_of_written_ones():
    [price] = column(workbook([HEADER, ["A", "Bell", 1.234]]), "price")

    assert read_price(price, decimal_marks=",").amount == Decimal("1.234")
    assert decimal_mark(price) is None


def test_shared_texts_and_results_of_formulas_are_read():
    book = workbook([HEADER])
    links = zipfile.ZipFile(io.BytesIO(book)).read(LINKS).decode()
    link = '<Relationship Id="s" Type="x/sharedStrings" Target="texts.xml"/></Relationships>'
    texts = "<si><t>id</t></si><si><t>title</t></si><si><t>price</t></si>"
    rich = '<si><r><t>Be</t></r><r><t>ll_x0021_</t></r><rPh sb="0" eb="1"><t>beru</t></rPh></si>'
    header = "".join(f'<c t="s"><v>{n}</v></c>' for n in range(3))
    row = '<c t="str"><f>X</f><v>A</v></c><c t="s"><v>3</v></c><c><f>2*3</f><v>6</v></c>'
    parts = {
        LINKS: links.replace("</Relationships>", link),
        "xl/texts.xml": f"<sst {MAIN}>{texts}{rich}</sst>",
        SHEET: sheet(f"<row>{header}</row><row>{row}</row>"),
    }

    assert filled(with_parts(book, parts)) == [{"id": "A", "title": "Bell!", "price": "6"}]


def test_formula_without_a_result_is_not_an_empty_price():
    assert column(workbook([HEADER, ["A", "Bell", "=2*3"]]), "price") == ["=2*3"]


def test_workbook_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)

    with pytest.raises(Refused, match="unpacks to more than 1 MB"):
        rows(with_parts(workbook([HEADER]), {SHEET: " " * limits.MEGABYTE}))


def test_workbook_with_entities_or_cut_short_is_refused():
    book = workbook([HEADER])

    with pytest.raises(Refused, match="entities"):
        rows(with_parts(book, {SHEET: '<!DOCTYPE w [<!ENTITY a "b">]><w>&a;</w>'}))
    with pytest.raises(Refused, match="cut short"):
        rows(book[:-100])


BOMBS = {
    "An item is longer than": "<row>" + "<c/>" * 300_000 + "</row>",
    "different names": "".join(f"<a{n}/>" for n in range(20_000)),
    "levels deep": "<a>" * 20_000,
    "more than 2,000,000 rows": '<row r="3000000"/>',
    "more than 500 columns": '<row><c r="XFD1"><v>1</v></c></row>',
}


@pytest.mark.parametrize("cause", BOMBS)
def test_small_workbook_that_would_fill_the_memory_is_refused(cause):
    with pytest.raises(Refused, match=cause):
        rows(with_parts(workbook([HEADER]), {SHEET: sheet(BOMBS[cause])}))


def test_barcode_stays_exact_under_any_format():
    def dress(book):
        book.active["C2"].number_format, book.active["C3"].number_format = "0.00E+00", "d/m/y"

    lines = [["id", "title", "ean"], ["A", "Bell", 14006381333938], ["B", "Pump", 4006381333931]]

    assert column(workbook(lines, change=dress), "gtin") == ["14006381333938", "4006381333931"]


def test_workbook_saved_as_strict_open_xml_reads_like_any_other():
    book = workbook([HEADER, ["A", "Bell", 5]])
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    usual = re.compile(rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006")
    strict = {name: usual.sub(rb"purl.oclc.org/ooxml/\1", xml) for name, xml in parts.items()}

    assert filled(with_parts(book, strict)) == [{"id": "A", "title": "Bell", "price": "5"}]
