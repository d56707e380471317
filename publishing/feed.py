"""Reading the feed and snapshots. Neither takes a lock or holds a transaction.

A cursor is checked after the reading: if it is still good then, nothing read was being forgotten.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, cast

from django.db.models import Q

from common.errors import Refused
from publishing.models import Change, Version
from publishing.records import Record
from publishing.stored_records import load_records
from publishing.upkeep import KEEP_DAYS

START = "0"
# The time in a cursor tells a change from the one that took its number after a restored backup.
CURSOR = re.compile(r"0|[1-9][0-9]{0,17}-[0-9]{20}")
PAGE = re.compile(rf"(?:{CURSOR.pattern})\.[0-9]{{1,18}}")
LONGEST_PAGE = 1_000

_AGAIN = "Take a new snapshot from /api/v1/catalog, and go on from its cursor."


class LostCursor(Refused):
    """The feed cannot go on from there."""


class ChangePage(NamedTuple):
    changes: list[dict[str, Any]]
    cursor: str
    has_more: bool


class SnapshotPage(NamedTuple):
    products: list[Record]
    cursor: str
    next_page: str | None


def latest_cursor() -> str:
    latest = Change.objects.order_by("pk").last()
    return _cursor(latest) if latest else START


def changes_after(cursor: str, *, limit: int = LONGEST_PAGE) -> ChangePage:
    """At most `limit` changes, or more where the last of them belongs with the next."""
    ordered = Change.objects.order_by("pk")
    changes = list(ordered.filter(pk__gt=_number(cursor))[:limit])
    if changes and not changes[-1].closes_group:
        rest = ordered.filter(pk__gt=changes[-1].pk)
        changes += rest.filter(pk__lte=rest.filter(closes_group=True).values("pk")[:1])
    versions = Version.objects.in_bulk({change.version_key for change in changes})
    records = load_records(versions.values())
    _require_known(cursor)
    if not changes:
        return ChangePage([], cursor, has_more=False)
    return ChangePage(
        [_described(c, versions[c.version_key], records[c.version_key]) for c in changes],
        _cursor(changes[-1]),
        has_more=ordered.filter(pk__gt=changes[-1].pk).exists(),
    )


def snapshot(page: str | None = None, *, limit: int = LONGEST_PAGE) -> SnapshotPage:
    """Every page shows the catalog as it was when the first was asked for."""
    cursor, _, position = (page or f"{latest_cursor()}.0").partition(".")
    number = _number(cursor)
    versions = Version.objects.filter(
        Q(until=None) | Q(until__gt=number),
        pk__gt=int(position),
        pk__lte=number,
        record__isnull=False,
    )
    rows = list(versions.order_by("pk").only("product_key", "record")[: limit + 1])
    records = list(load_records(rows[:limit]).values())
    _require_known(cursor)
    next_page = f"{cursor}.{rows[limit - 1].pk}" if len(rows) > limit else None
    return SnapshotPage(cast("list[Record]", records), cursor, next_page)


def records_at(cursor: str) -> Iterator[Record]:
    page: str | None = f"{cursor}.0"
    while page:
        products, _, page = snapshot(page)
        yield from products


def _described(change: Change, version: Version, record: Record | None) -> dict[str, Any]:
    return {
        "number": change.pk,
        "type": change.type,
        "published_at": change.published_at.isoformat(timespec="seconds"),
        "product": version.public_id,
        "offers": change.details.get("offers", []),
        "products": change.details.get("products", []),
        "record": record,
    }


def _cursor(change: Change) -> str:
    return f"{change.pk}-{change.published_at:%Y%m%d%H%M%S%f}"


def _number(cursor: str) -> int:
    return int(cursor.partition("-")[0])


def _require_known(cursor: str) -> None:
    number = _number(cursor)
    change = Change.objects.filter(pk=number, closes_group=True).first()
    if change and _cursor(change) == cursor:
        return
    oldest = Change.objects.order_by("pk").values_list("pk", flat=True).first() or 1
    if oldest > 1 and number < oldest:
        raise LostCursor(
            f"You have fallen behind: changes are kept for {KEEP_DAYS} days, and some that "
            f"follow this cursor are gone. {_AGAIN}"
        )
    if cursor != START:
        raise LostCursor(
            "This catalog does not know the cursor. It may come from another installation, or "
            f"from after the backup that was restored. {_AGAIN}"
        )
