"""Joins `common.errors.Refused` to the API's error format: neither package may import the other."""

import logging
from http import HTTPStatus
from typing import Any

from django.db import Error
from rest_framework.exceptions import APIException, ParseError
from rest_framework.response import Response

from access.api.problems import as_problem
from common.errors import Refused
from jobs.outages import is_outage
from recall.builds import NotBuilt

logger = logging.getLogger(__name__)


class NotReady(APIException):
    status_code = HTTPStatus.SERVICE_UNAVAILABLE
    wait = 30  # seconds, sent as Retry-After


def handle_exception(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, NotBuilt):
        error = NotReady(str(error))
    elif is_outage(error) and not isinstance(error, Error):
        logger.warning("A request met an outage: %s", error.__cause__ or error)
        error = NotReady("The file storage is full or cannot be reached. Try again shortly.")
    elif isinstance(error, Refused):
        error = ParseError(str(error), code="refused")
    return as_problem(error, context)
