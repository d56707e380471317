"""Reading a seller's offers from the file they already have. docs/importing.md has the rules."""

from feeds.reading.fields import ATTRIBUTE, FIELDS, IGNORE
from feeds.reading.mapping import check_mapping
from feeds.reading.objects import rows_of_objects
from feeds.reading.reader import Column, Feed, Preview, open_feed, preview_feed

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
