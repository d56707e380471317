"""Reading and recording what the desk sends. All is keys of rows, but for a typed detail."""

import re

from django.http import QueryDict
from django.utils.translation import gettext as _

from catalog.text import has_control_character, one_line
from common.errors import Refused
from reviews.models import ReviewItem
from reviews.registry import Queue
from reviews.stamps import Stamp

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
        raise Refused(_("Nothing is ticked. Tick those that the answer is for, or skip them all."))
    return [pk for pk in dict.fromkeys(ticked) if pk in known]


def seen(sent: QueryDict) -> dict[int, Stamp]:
    """The stamps with which the items on screen went out."""
    parts = ([*text.split(":"), "", ""] for text in sent.get("seen", "").split())
    return {_key(each[0]): Stamp(_key(each[1]), _key(each[2])) for each in parts}


def detail(sent: QueryDict, queue: Queue, verdict: str) -> dict[str, int | str]:
    typed = {known.typed for known in queue.verdicts if known.name == verdict}
    fields = filter(None, map(_DETAIL.fullmatch, sent))
    texts = {field[1]: sent.getlist(field[0])[0] for field in fields}
    return {name: _line(text) if name in typed else _key(text) for name, text in texts.items()}


def _line(text: str) -> str:
    # No database stores a null character.
    if has_control_character(line := one_line(text)):
        raise Refused(_("The text holds an invisible control character. Type it again."))
    return line


def _key(text: str) -> int:
    if not _KEY.fullmatch(text):
        raise Refused(_("The answer could not be read. Reload the page."))
    return int(text)
