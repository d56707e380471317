"""Excel workbooks.

openpyxl's own reader keeps every text and a record of every row in memory, and has no limit
on a row's size. So the parts are streamed here, and it is asked what the cells mean.
"""

import lzma
import os
import posixpath
import re
import struct
import zipfile
import zlib
from array import array
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from decimal import Decimal
from itertools import islice
from tempfile import TemporaryFile
from typing import IO

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from openpyxl.utils.escape import unescape

from catalog import limits
from catalog.text import UNSTORABLE
from common.errors import Refused
from feeds.reading.formats.markup import ItemReader, Node
from feeds.reading.numbers import number_text
from feeds.tables.formulas import restore
from feeds.tables.unpacking import SAVE_AS_CSV
from feeds.values import TypedNumber

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, OSError),
    *(LookupError, ValueError, ArithmeticError, RuntimeError),
)
_DIRECTORY_BYTES = 200 * limits.WORKBOOK_PARTS
_ONLY_ZEROS = re.compile(r"0{2,30}")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except Refused:
        raise
    except _DAMAGE:
        raise Refused(f"The Excel workbook is damaged or cut short. {SAVE_AS_CSV}") from None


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
        raise Refused(f"The workbook has more than {limits.WORKBOOK_PARTS:,} parts. {SAVE_AS_CSV}")
    # No part is read past the size that it states.
    if sum(part.file_size for part in archive.infolist()) > limits.UNPACKED_BYTES:
        size = limits.UNPACKED_BYTES // limits.MEGABYTE
        raise Refused(f"The file unpacks to more than {size:,} MB. Send it in parts.")
    if any(part.compress_type > zipfile.ZIP_DEFLATED for part in archive.infolist()) or (
        "xl/workbook.xml" not in archive.namelist()
    ):
        raise Refused(f"The file is a zip archive, but no Excel workbook (.xlsx). {SAVE_AS_CSV}")
    return archive


class Workbook:
    def __init__(self, archive: zipfile.ZipFile, texts: IO[bytes]) -> None:
        self._archive = archive
        links = self._few("xl/_rels/workbook.xml.rels", {"relationship"})
        parts = {link.attributes["Id"]: _path(link) for link in links}
        kinds = {link.attributes["Type"].rpartition("/")[2]: _path(link) for link in links}
        self._epoch = WINDOWS_EPOCH
        # The parts that hold the visible sheets, in their order.
        self.sheets: list[str] = []
        self.sheet_names: dict[str, str] = {}
        for node in self._few("xl/workbook.xml", {"sheet", "workbookpr"}):
            if node.attributes.get("date1904") in ("1", "true"):
                self._epoch = MAC_EPOCH
            if node.name == "sheet" and node.attributes.get("state", "visible") == "visible":
                link = next((text for key, text in node.attributes.items() if ":id" in key), "")
                self.sheets.append(parts[link])
                self.sheet_names[parts[link]] = node.attributes.get("name", "")
        self._formats = self._number_formats(kinds.get("styles"))
        self._texts, self._ends = texts, array("I", [0])
        self._unread_texts = self._nodes(kinds.get("sharedStrings"), {"si"})

    def rows(self, sheet: str) -> Iterator[tuple[int, list[str]]]:
        """Each row with its number. A formula gives its last result."""
        number = total = 0
        with _refusing_damage():
            for count, row in enumerate(self._nodes(sheet, {"row"}, inside={"sheetData"})):
                number = int(row.attributes.get("r", number + 1))
                if max(count, number) > limits.ROWS + limits.ROWS_ABOVE_HEADER:
                    raise Refused(f"The file has more than {limits.ROWS:,} rows. Send it in parts.")
                cells = self._cells(row, number)
                if (total := total + sum(map(len, cells))) > limits.UNPACKED_BYTES:
                    size = limits.UNPACKED_BYTES // limits.MEGABYTE
                    raise Refused(f"The file unpacks to more than {size:,} MB. Send it in parts.")
                yield number, cells

    def _cells(self, row: Node, number: int) -> list[str]:
        cells: list[str] = []
        column = length = 0
        for cell in row.children:
            letters = cell.attributes.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            if not cell.children or not (text := self._cell(cell)):
                continue
            if column > limits.COLUMNS:
                raise Refused(f"The file has more than {limits.COLUMNS} columns.")
            if (length := length + len(text)) > limits.ROW_LENGTH:
                raise Refused(f"Row {number} is longer than {limits.ROW_LENGTH:,} characters.")
            cells += [""] * (column - len(cells))
            cells[column - 1] = text
        return cells

    def _cell(self, cell: Node) -> str:
        kind = cell.attributes.get("t", "n")
        parts = {part.name: part for part in cell.children}
        if "is" in parts:
            return _string(parts["is"])
        value = parts["v"].text().strip() if "v" in parts else ""
        if not value:
            # A formula that was never worked out must not pass for an empty price.
            return f"={parts['f'].text()}" if "f" in parts and kind != "str" else ""
        if kind == "s":
            return self._shared_text(int(value))
        if kind == "b":
            return "true" if value == "1" else "false"
        if kind == "n":
            return self._number(value, self._formats.get(cell.attributes.get("s", "0")))
        return value

    def _number(self, value: str, shown_as: int | None) -> str:
        if shown_as == 0 and 1 <= float(value) < 2_958_466:
            moment: datetime = from_excel(float(value), self._epoch)
            return str(moment.date() if moment.time() == time.min else moment)
        # Excel shows 15 digits, which hides that 19.99 is held as 19.989999999999998.
        text = number_text(Decimal(value if value.isdigit() else f"{float(value):.15g}"))
        return TypedNumber(text.zfill(shown_as)) if shown_as and text.isdigit() else text

    def _shared_text(self, index: int) -> str:
        if not 0 <= index < limits.WORKBOOK_TEXTS:
            raise Refused(f"The workbook has more than {limits.WORKBOOK_TEXTS:,} different texts.")
        if index + 1 >= len(self._ends):
            for node in islice(self._unread_texts, index + 1000 - len(self._ends)):
                self._ends.append(self._ends[-1] + self._texts.write(_string(node).encode()))
            self._texts.flush()
        start, end = self._ends[index], self._ends[index + 1]
        return os.pread(self._texts.fileno(), end - start, start).decode()

    def _number_formats(self, part: str | None) -> dict[str, int]:
        """For the styles that change a number's meaning: 0 for a date, else its padded width."""
        codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        formats, style = {}, 0
        nodes = self._nodes(part, {"numfmt", "xf"}, inside={"numFmts", "cellXfs"})
        for node in islice(nodes, limits.WORKBOOK_STYLES):
            number = node.attributes.get("numFmtId", "0")[:10]
            if node.name == "numFmt":
                codes[number] = node.attributes.get("formatCode", "")[:255]
                continue
            code = codes.get(number, "")
            if is_date_format(code) or _ONLY_ZEROS.fullmatch(code):
                formats[str(style)] = 0 if is_date_format(code) else len(code)
            style += 1
        return formats

    def _nodes(
        self, part: str | None, names: Collection[str], inside: Collection[str] = ()
    ) -> Iterator[Node]:
        if part:
            with self._archive.open(part) as stream:
                yield from ItemReader(names, inside=inside).read(stream.read)

    def _few(self, part: str, names: Collection[str]) -> list[Node]:
        if self._archive.getinfo(part).file_size > 10 * _DIRECTORY_BYTES:
            raise ValueError(part)
        return list(islice(self._nodes(part, names), limits.WORKBOOK_PARTS))


def _path(link: Node) -> str:
    return posixpath.normpath(posixpath.join("/xl", link.attributes["Target"])).lstrip("/")


def _string(node: Node) -> str:
    # The other children hold a guide to pronunciation.
    runs = [part for run in node.children for part in (run.children if run.name == "r" else [run])]
    text = "".join([part.text() for part in runs if part.name == "t"])
    if "_x" in text:
        text = UNSTORABLE.sub("\ufffd", unescape(text))
    return restore(text.strip())
