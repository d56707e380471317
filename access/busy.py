"""What a page says when it has waited in vain for a lock. The API answers for itself."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext

from access.middleware import View
from access.sign_in.unsent import Unsent, is_by_script, page_before, within_site
from common.waits import PATIENCE_SECONDS, WaitingRoom, is_busy


class BusyMiddleware:
    def __init__(self, get_response: View) -> None:
        self._get_response, self._room = get_response, WaitingRoom()

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with self._room.visit():
            return self._get_response(request)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not is_busy(error):
            return None
        response = _explained(request)
        response.status_code = 503
        response.headers["Retry-After"] = str(PATIENCE_SECONDS)
        add_never_cache_headers(response)
        return response


def _explained(request: HttpRequest) -> HttpResponse:
    reason = gettext("The catalog is busy with an import or a run. Try again in a moment.")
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
