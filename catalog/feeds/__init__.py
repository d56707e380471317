"""Reading a seller's offers from the file they already have. docs/feeds.md gives the rules."""

from catalog.feeds.fields import ATTRIBUTE, FIELDS, IGNORE
from catalog.feeds.mapping import check_mapping
from catalog.feeds.objects import rows_of_objects
from catalog.feeds.reader import Column, Feed, Preview, open_feed, preview_feed

__all__ = [
    "ATTRIBUTE",
    "FIELDS",
    "IGNORE",
    "Column",
    "Feed",
    "Preview",
    "check_mapping",
    "open_feed",
    "preview_feed",
    "rows_of_objects",
]
