"""The OpenAPI schema and its page, for anyone who has a key or is signed in."""

import json
import re
from copy import deepcopy
from functools import cache
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import AuthenticationFailed

from access.api.base import key_in, problem_response
from access.models import ApiKey, User

_SELLER: dict[str, list[str]] = {"sellerKey": []}
_SHAPE = re.compile(r"#/components/schemas/(\w+)")


@cache
def build_schema() -> dict[str, Any]:
    from drf_spectacular.generators import SchemaGenerator

    import access.api.openapi  # noqa: F401 - registers the kinds of key

    return SchemaGenerator().get_schema(public=True)


@cache
def sellers_schema() -> dict[str, Any]:
    """Only what a seller's key can call."""
    whole = deepcopy(build_schema())
    paths = {
        path: own
        for path, calls in whole["paths"].items()
        if (own := {name: call for name, call in calls.items() if _SELLER in call["security"]})
    }
    calls = [call for each in paths.values() for call in each.values()]
    for call in calls:
        call["security"] = [_SELLER]
        call["parameters"] = [
            each for each in call.get("parameters", ()) if each["name"] != "seller"
        ]
    shapes: dict[str, Any] = {}
    while wanted := set(_SHAPE.findall(json.dumps([paths, shapes]))) - shapes.keys():
        shapes |= {name: whole["components"]["schemas"][name] for name in sorted(wanted)}
    keys = {name: whole["components"]["securitySchemes"][name] for name in _SELLER}
    return whole | {
        "info": whole["info"] | {"description": "Send your offers, and see what became of them."},
        "paths": paths,
        "tags": [
            tag for tag in whole["tags"] if any(tag["name"] in call["tags"] for call in calls)
        ],
        "components": {"schemas": shapes, "securitySchemes": keys},
    }


@csrf_exempt
@login_not_required
def schema(request: HttpRequest) -> HttpResponse:
    return _refusal(request) or JsonResponse(_schema_for(request))


@csrf_exempt
@login_not_required
def page(request: HttpRequest) -> HttpResponse:
    if not (request.user.is_authenticated or "Authorization" in request.headers):
        return redirect_to_login(request.path)
    return _refusal(request) or render(
        request, "api/reference.html", {"schema": _schema_for(request)}
    )


def _schema_for(request: HttpRequest) -> dict[str, Any]:
    user = request.user
    is_seller = user.is_seller if isinstance(user, User) else isinstance(key_in(request), ApiKey)
    return sellers_schema() if is_seller else build_schema()


def _refusal(request: HttpRequest) -> HttpResponse | None:
    if not request.user.is_authenticated:
        try:
            key_in(request)
        except AuthenticationFailed as error:
            return problem_response(401, str(error), {"WWW-Authenticate": "Bearer"})
    if request.method not in ("GET", "HEAD"):
        return problem_response(405, "This address can only be read.", {"Allow": "GET, HEAD"})
    return None
