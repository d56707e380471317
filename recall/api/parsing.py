from collections.abc import Iterable

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from access.parsing import BoundedJSONParser
from recall.api import limits


class AlwaysJSON(DefaultContentNegotiation):
    """There is one format, so no time goes into reading `Accept`."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class EventsParser(BoundedJSONParser):
    most_bytes = limits.BODY_BYTES
