"""What the desk sends with a verdict. Everything in it is the key of a row."""

import re

from django.http import QueryDict

from jobs.errors import Refused
from reviews.models import ReviewItem

_KEY = re.compile(r"[0-9]{1,18}")
_DETAIL = re.compile(r"detail-([a-z_]{1,40})")


def shown_ids(sent: QueryDict) -> list[int]:
    """The items of the grid, if one was on screen."""
    return [_key(text) for text in sent.getlist("shown")]


def chosen_ids(sent: QueryDict, item: ReviewItem) -> list[int]:
    """The items that the answer is for: those ticked in a grid, or else the one on screen."""
    if "shown" not in sent:
        return [item.pk]
    ticked = [_key(text) for text in sent.getlist("ticked")]
    known = ReviewItem.objects.filter(kind=item.kind).only("pk").in_bulk(ticked)
    if not known:
        raise Refused("Nothing is ticked. Tick those that the answer is for, or skip them all.")
    return [pk for pk in dict.fromkeys(ticked) if pk in known]


def detail(sent: QueryDict) -> dict[str, int]:
    fields = filter(None, map(_DETAIL.fullmatch, sent))
    return {field[1]: _key(sent.getlist(field[0])[0]) for field in fields}


def _key(text: str) -> int:
    if not _KEY.fullmatch(text):
        raise Refused("The answer could not be read. Reload the page.")
    return int(text)
