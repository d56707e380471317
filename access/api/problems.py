"""API errors as RFC 9457 problem details."""

import logging
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.db import OperationalError
from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from access.api.base import PROBLEM_JSON, problem
from common.messages import code_of
from common.waits import is_busy

logger = logging.getLogger(__name__)


def as_problem(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, SuspiciousOperation):  # Django's limits on fields, files and sizes
        error = ParseError(str(error))
    response = exception_handler(error, context)
    if response is None:
        if not is_busy(error):
            logger.error("An API request failed", exc_info=error)
        response = _our_fault(error)

    if isinstance(error, ValidationError):
        errors = response.data
        response.data = problem(response.status_code, in_words(errors)) | {"errors": errors}
    else:
        response.data = problem(response.status_code, response.data["detail"])
        # The framework keeps only the text of what an error was made with.
        if code := code_of(next(iter(error.args), None)):
            response.data["code"] = code
    response.content_type = PROBLEM_JSON
    return response


def in_words(errors: Any) -> str:
    return " ".join(_sentences(errors))


def _our_fault(error: Exception) -> Response:
    if isinstance(error, OperationalError):
        detail = "The database is busy or cannot be reached. Try again shortly."
        return Response({"detail": detail}, status=503, headers={"Retry-After": "30"})
    return Response({"detail": "The request failed on our side."}, status=500)


def _sentences(errors: Any, field: str = "") -> Iterator[str]:
    if isinstance(errors, dict):
        for name, nested in errors.items():
            # A list's errors are keyed by place.
            named = isinstance(name, str) and name != "non_field_errors"
            yield from _sentences(nested, name if named else field)
    elif isinstance(errors, list):
        for nested in errors:
            yield from _sentences(nested, field)
    else:
        yield f"{field}: {errors}" if field else str(errors)
