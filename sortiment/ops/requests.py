"""Gives each request an id, a log line and a place in the metrics."""

import logging
import re
import time
from secrets import token_hex

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from access.middleware import View
from jobs.tracing import REQUEST_ID_LENGTH, traced

logger = logging.getLogger("sortiment.requests")

PROBES = frozenset({"/health", "/ready", "/metrics"})
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_USABLE_ID = re.compile(rf"[A-Za-z0-9._=-]{{1,{REQUEST_ID_LENGTH}}}")


def observe_requests(get_response: View) -> View:
    def observe(request: HttpRequest) -> HttpResponse:
        if request.path_info in PROBES:
            # Probes ask by a machine's own address, which no setting lists.
            request.META["HTTP_HOST"] = "localhost"
        given = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id = given if _USABLE_ID.fullmatch(given) else token_hex(12)
        request.id = request_id  # type: ignore[attr-defined]
        began = time.perf_counter()
        with traced(request_id=request_id):
            response = get_response(request)
            if request.path_info not in PROBES:
                _record(request, response.status_code, time.perf_counter() - began)
        response.headers["X-Request-ID"] = request_id
        return response

    return observe


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    # The pattern, not the path: paths name shoppers, and would make series without end.
    route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
    method = request.method if request.method in _METHODS else "other"
    facts = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
    logger.info("Answered a request", extra={"facts": facts})
    if settings.METRICS_TOKEN:
        from sortiment.ops.metrics import REQUEST_SECONDS

        REQUEST_SECONDS.labels(method, route, status).observe(seconds)
