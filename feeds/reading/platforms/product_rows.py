"""What the exports of shop platforms share: rows that lean on their product's row."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from feeds.tables import Row


class Products:
    """What a first reading learnt of each product. On disk, as its rows may lie anywhere."""

    def __init__(self) -> None:
        # Without a name, SQLite makes a temporary file.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE product (name TEXT PRIMARY KEY, facts TEXT)")

    def get(self, name: str) -> Any:
        query = "SELECT facts FROM product WHERE name = ?"
        found = self._database.execute(query, (name,)).fetchone()
        return json.loads(found[0]) if found else None

    def put(self, name: str, facts: Any) -> None:
        self._database.execute("REPLACE INTO product VALUES (?, ?)", (name, json.dumps(facts)))

    def close(self) -> None:
        self._database.close()


class Platform(NamedTuple):
    format: str
    # Given the keys of the headings.
    recognises: Callable[[set[str]], bool]
    # The name and precedence of a heading that the platform uses in its own way.
    claim: Callable[[str], tuple[str, int] | None]
    worked_into: Mapping[str, str]
    survey: Callable[[Iterator[Row], Products], None]
    offers: Callable[[Iterator[Row], Products], Iterator[Row]]
    # Why a file of this kind cannot give whole offers, if it cannot.
    only_updates: str = ""


def unmarked(text: str) -> str:
    """A code without the apostrophe that keeps a spreadsheet from taking it for a number."""
    return text.removeprefix("'")
