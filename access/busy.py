"""What a page says when it has waited in vain for a lock. The API answers for itself."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext

from access.sign_in.unsent import Unsent, is_by_script, page_before, within_site
from common.waits import PATIENCE_SECONDS, WaitingRoom, is_busy


class BusyMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self._get_response, self._room = get_response, WaitingRoom()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with self._room.visit():
            return self._get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return _busy_page(request, error)


def minding_busy(process_view: Callable[..., Any]) -> Callable[..., Any]:
    """For a middleware that writes. Django offers only a view's errors to `process_exception`."""

    def guarded(self: object, request: HttpRequest, *arguments: Any) -> Any:
        try:
            return process_view(self, request, *arguments)
        except Exception as error:
            if response := _busy_page(request, error):
                return response
            raise

    return guarded


def _busy_page(request: HttpRequest, error: Exception) -> HttpResponse | None:
    reason = gettext("The catalog is busy with an import or a run. Try again in a moment.")
    return try_again(request, reason) if is_busy(error) else None


def try_again(request: HttpRequest, reason: str) -> HttpResponse:
    response = _explained(request, reason)
    response.status_code = 503
    response.headers["Retry-After"] = str(PATIENCE_SECONDS)
    add_never_cache_headers(response)
    return response


def _explained(request: HttpRequest, reason: str) -> HttpResponse:
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"error": reason})
    if is_by_script(request):
        return HttpResponse(reason, content_type="text/plain; charset=utf-8")
    if request.method != "POST":
        again = within_site(request.get_full_path())
    elif unsent := Unsent.of(request):
        return render(request, "access/unsent.html", {"unsent": unsent, "reason": reason})
    else:
        again = page_before(request)
    return render(request, "access/busy.html", {"reason": reason, "again": again})
