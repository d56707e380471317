"""What the exports of shop platforms share: rows that lean on their product's row."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from typing import Any

from feeds.tables import Row

# Reads from the start each time.
Rows = Callable[[], Iterator[Row]]
# The rows as offers, and what the seller is told of the whole file.
Arranged = tuple[Rows, list[str]]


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


def unmarked(text: str) -> str:
    """A code without the apostrophe that keeps a spreadsheet from taking it for a number."""
    return text.removeprefix("'")
