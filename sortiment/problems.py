"""Joins `jobs.errors.Refused` to the API's error format: neither package may import the other."""

from typing import Any

from rest_framework.exceptions import ParseError
from rest_framework.response import Response

from access.problems import as_problem
from jobs.errors import Refused


def handle_exception(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, Refused):
        error = ParseError(str(error), code="refused")
    return as_problem(error, context)
