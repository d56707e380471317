"""What the pages' views share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, QueryDict

from common.errors import Refused
from common.wording import worded

PER_PAGE = 50


def page_of(request: HttpRequest, items: Any, size: int = PER_PAGE) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


@contextmanager
def telling_refusals(request: HttpRequest) -> Iterator[None]:
    """A refusal ends the block, and is shown on the next page."""
    try:
        yield
    except Refused as refusal:
        messages.warning(request, worded(refusal))


def keys_in(sent: QueryDict, name: str) -> list[int]:
    """Those of the values sent under this name that could be a row's key."""
    return [int(text) for text in sent.getlist(name) if re.fullmatch(r"[0-9]{1,18}", text)]


def key_in(sent: QueryDict, name: str) -> int:
    """The first of them; else 0, which no row has."""
    return next(iter(keys_in(sent, name)), 0)
