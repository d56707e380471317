from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest

from common.errors import Refused

PER_PAGE = 50


def seller_of(request: HttpRequest) -> int:
    """The middleware has let in nobody but sellers' users."""
    return request.user.seller_id  # type: ignore[union-attr,return-value]


def page_of(request: HttpRequest, items: Any, size: int = PER_PAGE) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


@contextmanager
def telling_refusals(request: HttpRequest) -> Iterator[None]:
    """A refusal ends the block, and is shown on the next page."""
    try:
        yield
    except Refused as refusal:
        messages.warning(request, str(refusal))
