"""What every API view shares: a seller's key, and a rate limit for each key."""

from typing import TYPE_CHECKING

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle

from access.keys import find_key
from access.models import ApiKey

if TYPE_CHECKING:  # importing the views loads the classes below
    from rest_framework.views import APIView

PROBLEM_JSON = "application/problem+json"


class BearerKeyAuthentication(BaseAuthentication):
    """Reads `Authorization: Bearer KEY`, so that a view finds `request.auth.seller_id`."""

    def authenticate(self, request: Request) -> tuple[AnonymousUser, ApiKey]:
        scheme, _, text = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed("Send your key in the header 'Authorization: Bearer KEY'.")
        key = find_key(text.strip())
        if key is None:
            raise AuthenticationFailed("This key is unknown or has been revoked.")
        return AnonymousUser(), key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasKey(BasePermission):
    def has_permission(self, request: Request, view: "APIView") -> bool:
        return isinstance(request.auth, ApiKey)


class KeyRateThrottle(SimpleRateThrottle):
    scope = "key"

    def get_cache_key(self, request: Request, view: "APIView") -> str | None:
        return f"api-rate-{request.auth.pk}" if isinstance(request.auth, ApiKey) else None


@csrf_exempt
@login_not_required
def unknown_endpoint(request: HttpRequest) -> JsonResponse:
    problem = {
        "type": "about:blank",
        "title": "Not Found",
        "status": 404,
        "detail": "The API has no such address.",
    }
    return JsonResponse(problem, status=404, content_type=PROBLEM_JSON)
