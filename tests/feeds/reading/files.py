"""Offers written as each format has them, and read back."""

import csv
import io
import json
import zipfile
from operator import attrgetter
from xml.sax.saxutils import escape

import openpyxl

from feeds.importing.rows.offer_rows import FileRules, clean_row
from feeds.importing.survey import survey_rows
from feeds.reading.reader import open_feed

GOOGLE = "http://base.google.com/ns/1.0"


def as_file(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def rows(content, **options):
    with open_feed(as_file(content), **options) as feed:
        read = list(feed.rows())
        assert list(feed.rows()) == read
        return read


def filled(content, **options):
    read = rows(content, **options)
    assert [row.fault for row in read] == [None] * len(read)
    return [{name: text for name, text in row.values.items() if text} for row in read]


def column(content, name, **options):
    return [row.values.get(name) for row in rows(content, **options)]


def grid(offers):
    return [list(offers[0]), *([offer[name] for name in offers[0]] for offer in offers)]


def delimited(offers, separator=","):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(grid(offers))
    return text.getvalue().encode()


def workbook(*sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for lines in sheets:
        sheet = book.create_sheet()
        for line in lines:
            sheet.append(line)
    change(book)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def with_parts(archive, parts):
    file = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(archive)) as old,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for name, content in ({name: old.read(name) for name in old.namelist()} | parts).items():
            new.writestr(name, content)
    return file.getvalue()


def rss(*items):
    body = "".join(f"<item>{item}</item>" for item in items)
    return f'<rss version="2.0" xmlns:g="{GOOGLE}"><channel><title>S</title>{body}</channel></rss>'


def atom(*entries):
    body = "".join(f"<entry>{entry}</entry>" for entry in entries)
    return f'<feed xmlns="http://www.w3.org/2005/Atom" xmlns:m="{GOOGLE}"><id>f</id>{body}</feed>'


def _elements(offer, prefix):
    return "".join(f"<{prefix}:{n}>{escape(text)}</{prefix}:{n}>" for n, text in offer.items())


WRITERS = {
    "CSV": delimited,
    "Tab-separated text": lambda offers: delimited(offers, "\t"),
    "Excel workbook": lambda offers: workbook(grid(offers)),
    "JSON": lambda offers: json.dumps({"count": 1, "products": offers}, indent=1).encode(),
    "JSON Lines": lambda offers: "\n".join(map(json.dumps, offers)).encode(),
    "RSS feed": lambda offers: rss(*(_elements(offer, "g") for offer in offers)).encode(),
    "Atom feed": lambda offers: atom(*(_elements(offer, "m") for offer in offers)).encode(),
}


def notices(content, **options):
    with open_feed(as_file(content), **options) as feed:
        return [notice for header in feed.notices for notice in header.doubts]


def cleaned(content, **options):
    """As they would be stored."""
    read = rows(content, **options)
    rules = FileRules("shop", True, False, survey_rows(read).decimal_marks)
    assert [row.fault for row in read] == [None] * len(read)
    return [clean_row(row, rules).offer for row in read]


def stored(content, *fields, **options):
    return [attrgetter(*fields)(offer) for offer in cleaned(content, **options)]
