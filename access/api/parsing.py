"""Reading what an API request holds, within limits."""

import json
from collections.abc import Callable, Iterable, Mapping
from http import HTTPStatus
from typing import IO, Any

from rest_framework import serializers
from rest_framework.exceptions import APIException, ParseError, ValidationError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

NESTING = 20
_BYTES_A_VALUE = 16
_MEGABYTE = 1024 * 1024


class TooLarge(APIException):
    status_code = HTTPStatus.REQUEST_ENTITY_TOO_LARGE


class LengthRequired(APIException):
    status_code = HTTPStatus.LENGTH_REQUIRED
    default_detail = "Send the body with a Content-Length header, not in chunks."


def require_length(request: Request) -> None:
    if "Transfer-Encoding" in request.headers:
        raise LengthRequired  # Django would take the body for empty.


class AlwaysJSON(DefaultContentNegotiation):
    """There is one format, so no time goes into reading `Accept`."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class BoundedJSONParser(BaseParser):
    """DRF's own reads a body of any size, and fails on deep nesting."""

    media_type = "application/json"
    most_bytes: int
    read_fraction: Callable[[str], Any] = float

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        body = stream.read(self.most_bytes + 1)
        if len(body) > self.most_bytes:
            most = self.most_bytes // _MEGABYTE
            raise TooLarge(f"A JSON body may have at most {most} MB. Send it in parts.")
        # Parsed, each value takes about 100 bytes, however few it was sent in.
        if sum(map(body.count, b",[{")) > (most := self.most_bytes // _BYTES_A_VALUE):
            raise TooLarge(
                f"A JSON body may have at most {most:,} values, counted by its commas and "
                "opening brackets. Send it in parts."
            )
        too_deep = ParseError(f"The JSON is nested too deeply: {NESTING} levels are the most.")
        try:
            data = json.loads(body, parse_float=self.read_fraction, parse_constant=_no_number)
        except RecursionError:
            raise too_deep from None
        except ArithmeticError:
            raise ParseError("The body holds a number that is out of range.") from None
        except ValueError as error:
            raise ParseError(f"The body is not JSON: {error}.") from None
        if _is_too_deep(data):
            raise too_deep
        return data


class Query(serializers.Serializer[Any]):
    """The parameters of an address. A misspelt one is refused, or nobody would notice it."""

    def to_internal_value(self, data: Any) -> Any:
        for name in data:
            if name not in self.fields:
                known = (
                    f"There are: {', '.join(self.fields)}."
                    if self.fields
                    else "This address takes none; a form's fields go in the body."
                )
                message = f"There is no parameter {name[:40]!r}. {known}"
                raise ValidationError({"non_field_errors": [message]})
        return super().to_internal_value(data)


def _no_number(name: str) -> None:
    raise ValueError(f"{name} is not a number")


def _is_too_deep(data: Any) -> bool:
    level = [data] if isinstance(data, dict | list) else []
    for _ in range(NESTING):
        inside = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for values in inside for value in values if isinstance(value, (dict, list))]
    return bool(level)
