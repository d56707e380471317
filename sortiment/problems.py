"""Joins `jobs.errors.Refused` to the API's error format: neither package may import the other."""

from http import HTTPStatus
from typing import Any

from rest_framework.exceptions import APIException, ParseError
from rest_framework.response import Response

from access.problems import as_problem
from jobs.errors import Refused
from recall.builds import NotBuilt


class NotReady(APIException):
    status_code = HTTPStatus.SERVICE_UNAVAILABLE
    wait = 30  # seconds, sent as Retry-After


def handle_exception(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, NotBuilt):
        error = NotReady(str(error))
    elif isinstance(error, Refused):
        error = ParseError(str(error), code="refused")
    return as_problem(error, context)
