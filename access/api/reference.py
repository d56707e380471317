"""The OpenAPI schema and its page, for anyone who has a key or is signed in."""

from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import AuthenticationFailed

from access.api.base import key_in, problem_response


@cache
def build_schema() -> dict[str, Any]:
    from drf_spectacular.generators import SchemaGenerator

    import access.api.openapi  # noqa: F401 - registers the kinds of key

    return SchemaGenerator().get_schema(public=True)


@csrf_exempt
@login_not_required
def schema(request: HttpRequest) -> HttpResponse:
    return _refusal(request) or JsonResponse(build_schema())


@csrf_exempt
@login_not_required
def page(request: HttpRequest) -> HttpResponse:
    if not (request.user.is_authenticated or "Authorization" in request.headers):
        return redirect_to_login(request.path)
    return _refusal(request) or render(request, "api/reference.html", {"schema": build_schema()})


def _refusal(request: HttpRequest) -> HttpResponse | None:
    if not request.user.is_authenticated:
        try:
            key_in(request)
        except AuthenticationFailed as error:
            return problem_response(401, str(error), {"WWW-Authenticate": "Bearer"})
    if request.method not in ("GET", "HEAD"):
        return problem_response(405, "This address can only be read.", {"Allow": "GET, HEAD"})
    return None
