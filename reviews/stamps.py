"""An answer holds only for what the curator saw.

Each item goes out with a stamp of its offers and its history, which the answer brings back. So an
answer that arrives late, or again after an undo, decides nothing.
"""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from django.db.models import OuterRef, Subquery
from django.utils.translation import gettext as _

from common.errors import Refused
from reviews.models import Decision, ReviewItem, Status

_CONTENT = (
    "created_at",
    "cancellations",
    "first_offer__revision",
    "first_offer__photo",
    "second_offer__revision",
    "second_offer__photo",
)


class Stamp(NamedTuple):
    latest_decision: int
    content: int


class Outdated(Refused):
    """The item is no longer what was on screen."""


def stamps_of(item_ids: Iterable[int]) -> dict[int, Stamp]:
    """Of those that are not decided."""
    latest = Decision.objects.filter(item=OuterRef("pk")).order_by("-pk").values("pk")[:1]
    items = ReviewItem.objects.filter(pk__in=item_ids).exclude(status=Status.DECIDED)
    rows = items.annotate(latest=Subquery(latest)).values_list("pk", "latest", *_CONTENT)
    return {row[0]: Stamp(row[1] or 0, _digest(row[2:])) for row in rows}


def as_text(stamps: Mapping[int, Stamp]) -> str:
    return " ".join(f"{pk}:{each.latest_decision}:{each.content}" for pk, each in stamps.items())


def require_unchanged(item_ids: Sequence[int], seen: Mapping[int, Stamp]) -> None:
    for pk, stamp in stamps_of(seen.keys() & item_ids).items():
        if stamp.latest_decision != seen[pk].latest_decision:
            raise Outdated(_("The question was answered, and that answer undone, meanwhile."))
        if stamp.content != seen[pk].content:
            raise Outdated(_("An offer changed while it was on your screen."))


def _digest(values: Sequence[object]) -> int:
    return int.from_bytes(hashlib.sha256(repr(values).encode()).digest()[:6])
