"""Excel workbooks, read by openpyxl.

`load_workbook` would hold every text in memory, and a row of any size. So its parsers are given
one row or text at a time.
"""

import lzma
import os
import re
import struct
import zipfile
import zlib
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from tempfile import TemporaryFile
from types import SimpleNamespace
from typing import IO, Any
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, iterparse

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser
from openpyxl.cell.text import Text
from openpyxl.reader.workbook import WorkbookParser
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils.datetime import from_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import ARC_WORKBOOK, ARC_WORKBOOK_RELS, REL_NS, SHEET_MAIN_NS

from catalog import limits
from catalog.text import UNSTORABLE
from common.errors import Refused
from common.messages import Message
from feeds.reading.formats.markup import ENTITIES, check_bounds
from feeds.tables import refusals
from feeds.tables.formulas import restore
from feeds.values.numbers import TypedNumber, number_text

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, OSError),
    *(
        LookupError,
        ValueError,
        ArithmeticError,
        RuntimeError,
        TypeError,
        AttributeError,
        ParseError,
    ),
)
_DIRECTORY_BYTES = 200 * limits.WORKBOOK_PARTS
_STRICT = {
    "http://purl.oclc.org/ooxml/spreadsheetml/main": SHEET_MAIN_NS,
    "http://purl.oclc.org/ooxml/officeDocument/relationships": REL_NS,
}
_ONLY_ZEROS = re.compile(r"0{2,30}")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except DefusedXmlException:
        raise Refused(ENTITIES) from None
    except _DAMAGE:
        raise Refused(
            Message(
                "The Excel workbook is damaged or cut short. Save it as CSV in UTF-8 and send "
                "it again.",
                "workbook_damaged",
            )
        ) from None


@contextmanager
def open_workbook(file: IO[bytes]) -> Iterator["Workbook"]:
    with TemporaryFile() as texts:
        with _refusing_damage():
            workbook = Workbook(_open_archive(file), texts)
        yield workbook


def _open_archive(file: IO[bytes]) -> zipfile.ZipFile:
    # The list of parts is loaded whole, so its size is looked up first.
    file.seek(max(0, file.seek(0, os.SEEK_END) - 70_000))
    end = file.read()
    mark, layout = (b"PK\6\6", "<40xQ") if b"PK\6\7" in end[-50:] else (b"PK\5\6", "<12xI")
    too_many = struct.unpack_from(layout, end, end.rindex(mark))[0] > _DIRECTORY_BYTES
    if too_many or len((archive := zipfile.ZipFile(file)).infolist()) > limits.WORKBOOK_PARTS:
        raise Refused(
            Message(
                "The workbook has more than %(most)s parts. Save it as CSV in UTF-8 and send "
                "it again.",
                "too_many_parts",
                most=limits.WORKBOOK_PARTS,
            )
        )
    # No part is read past the size that it states.
    if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
        raise refusals.too_large_unpacked()
    if any(part.compress_type > zipfile.ZIP_DEFLATED for part in archive.infolist()) or (
        ARC_WORKBOOK not in archive.namelist()
    ):
        raise Refused(
            Message(
                "The file is a zip archive, but no Excel workbook (.xlsx). Save it as CSV in "
                "UTF-8 and send it again.",
                "unknown_format",
            )
        )
    # These two are loaded whole.
    for part in (ARC_WORKBOOK, ARC_WORKBOOK_RELS):
        if archive.getinfo(part).file_size > 2 * _DIRECTORY_BYTES:
            raise ValueError(part)
    return archive


class Workbook:
    def __init__(self, archive: zipfile.ZipFile, texts: IO[bytes]) -> None:
        self._archive = archive
        whole = SimpleNamespace(read=lambda part: _as_usual(archive.read(part)))
        book = WorkbookParser(whole, ARC_WORKBOOK, keep_links=False)
        book.parse()
        self._epoch = book.wb.epoch
        # The name of each visible sheet, by the part that holds it, in their order.
        self.sheets: dict[str, str] = {
            link.target: sheet.name
            for sheet, link in book.find_sheets()
            if sheet.state == "visible"
        }
        parts = {link.Type.rpartition("/")[2]: link.target for link in book.rels.values()}
        self._formats = self._number_formats(parts.get("styles"))
        self._texts = _SharedTexts(_elements(archive, parts.get("sharedStrings"), "sst/si"), texts)

    def rows(self, sheet: str) -> Iterator[tuple[int, list[str]]]:
        """Each row with its number. A formula gives its last result."""
        parser = WorkSheetParser(None, self._texts, data_only=True)
        total = 0
        with _refusing_damage():
            for count, row in enumerate(_elements(self._archive, sheet, "worksheet/sheetData/row")):
                number, parsed = parser.parse_row(row)
                parser.row_dimensions.clear()
                if max(count, number) > limits.ROWS + limits.ROWS_ABOVE_HEADER:
                    raise refusals.too_many_rows()
                cells = self._cells(row, parsed, number)
                if (total := total + sum(map(len, cells))) > limits.UNPACKED_BYTES:
                    raise refusals.too_large_unpacked()
                yield number, cells

    def _cells(self, row: Element, parsed: list[dict[str, Any]], number: int) -> list[str]:
        cells: list[str] = []
        for element, cell in zip(row, parsed, strict=True):
            if text := self._text(element, cell):
                if (column := cell["column"]) > limits.COLUMNS:
                    raise refusals.too_many_columns()
                cells += [""] * (column - len(cells))
                cells[column - 1] = text
        if sum(map(len, cells)) > limits.ROW_LENGTH:
            raise refusals.row_too_long(number)
        return cells

    def _text(self, element: Element, cell: dict[str, Any]) -> str:
        value = cell["value"]
        if value is None:
            # A formula that was never worked out must not pass for an empty price.
            formula = element.findtext(f"{{{SHEET_MAIN_NS}}}f")
            return "" if formula is None or cell["data_type"] == "str" else f"={formula}"
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, int | float):
            return self._number(value, self._formats.get(cell["style_id"]))
        text = str(value)
        if "_x" in text:
            text = UNSTORABLE.sub("\ufffd", unescape(text))
        return restore(text.strip())

    def _number(self, value: float, shown_as: int | None) -> str:
        if shown_as == 0 and 1 <= value < 2_958_466:
            moment: datetime = from_excel(value, self._epoch)
            return str(moment.date() if moment.time() == time.min else moment)
        # Excel shows 15 digits, which hides that 19.99 is held as 19.989999999999998.
        text = number_text(Decimal(value if isinstance(value, int) else f"{value:.15g}"))
        return TypedNumber(text.zfill(shown_as)) if shown_as and text.isdigit() else text

    def _number_formats(self, part: str | None) -> dict[int, int]:
        """For the styles that change a number's meaning: 0 for a date, else its padded width."""

        def entries(path: str) -> Iterator[Element]:
            return islice(_elements(self._archive, part, path), limits.WORKBOOK_STYLES)

        codes = BUILTIN_FORMATS | {
            int(entry.attrib["numFmtId"]): entry.get("formatCode", "")[:255]
            for entry in entries("styleSheet/numFmts/numFmt")
        }
        styles = entries("styleSheet/cellXfs/xf")
        return {
            place: 0 if is_date_format(code) else len(code)
            for place, code in enumerate(codes.get(int(xf.get("numFmtId", 0)), "") for xf in styles)
            if is_date_format(code) or _ONLY_ZEROS.fullmatch(code)
        }


class _SharedTexts:
    """Read only as far as the rows need them, and kept on disk."""

    def __init__(self, unread: Iterator[Element], file: IO[bytes]) -> None:
        self._unread, self._file, self._ends = unread, file, array("I", [0])

    def __getitem__(self, index: int) -> str:
        if not 0 <= index < limits.WORKBOOK_TEXTS:
            raise Refused(
                Message(
                    "The workbook has more than %(most)s different texts.",
                    "too_many_texts",
                    most=limits.WORKBOOK_TEXTS,
                )
            )
        if index + 1 >= len(self._ends):
            for element in islice(self._unread, index + 1000 - len(self._ends)):
                size = self._file.write(Text.from_tree(element).content.encode())
                self._ends.append(self._ends[-1] + size)
            self._file.flush()
        start, end = self._ends[index], self._ends[index + 1]
        return os.pread(self._file.fileno(), end - start, start).decode()


def _elements(archive: zipfile.ZipFile, part: str | None, path: str) -> Iterator[Element]:
    """Those of a part that lie at this path. Each is forgotten when the next one is asked for."""
    if part is None:
        return
    *parents, tag = (f"{{{SHEET_MAIN_NS}}}{name}" for name in path.split("/"))
    parser, unfinished = DefusedXMLParser(target=TreeBuilder()), 0

    def read(size: int) -> bytes:
        nonlocal unfinished
        check_bounds(unfinished=unfinished, names=len(parser.parser.intern), depth=len(above))
        unfinished += size
        return _as_usual(stream.read(size))

    above: list[Element] = []
    item = None
    with archive.open(part) as stream:
        for event, element in iterparse(SimpleNamespace(read=read), ("start", "end"), parser):
            if item is None and event == "start":
                if element.tag == tag and [each.tag for each in above] == parents:
                    item = element
                above.append(element)
            elif event == "end" and (item is None or element is item):
                if item is not None:
                    yield item
                above.pop()
                item, unfinished = None, 0
                if above:
                    above[-1].clear()


def _as_usual(xml: bytes) -> bytes:
    """Excel's "Strict Open XML" has namespaces of its own, which openpyxl does not know."""
    for strict, usual in _STRICT.items():
        xml = xml.replace(f'="{strict}"'.encode(), f'="{usual}"'.encode())
    return xml
