"""What every API view shares: a key of the right kind, and a rate limit for each key."""

from typing import TYPE_CHECKING, cast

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
from access.models import ApiKey, Key, StorefrontKey

if TYPE_CHECKING:  # importing the views loads the classes below
    from rest_framework.views import APIView

PROBLEM_JSON = "application/problem+json"


class BearerKeyAuthentication(BaseAuthentication):
    """Reads `Authorization: Bearer KEY`, so that a view finds the key in `request.auth`."""

    def authenticate(self, request: Request) -> tuple[AnonymousUser, Key]:
        scheme, _, text = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() != "bearer":
            raise AuthenticationFailed("Send your key in the header 'Authorization: Bearer KEY'.")
        key = find_key(text.strip())
        if key is None:
            raise AuthenticationFailed("This key is unknown or has been revoked.")
        return AnonymousUser(), key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasSellerKey(BasePermission):
    message = "This address needs a seller's key."

    def has_permission(self, request: Request, view: "APIView") -> bool:
        return isinstance(request.auth, ApiKey)


class HasStorefrontKey(BasePermission):
    message = "This address needs a storefront key, from `sortiment key --storefront`."

    def has_permission(self, request: Request, view: "APIView") -> bool:
        return isinstance(request.auth, StorefrontKey)


class KeyRateThrottle(SimpleRateThrottle):
    scope = "key"

    def get_cache_key(self, request: Request, view: "APIView") -> str | None:
        return f"api-rate-{request.auth.pk}" if isinstance(request.auth, ApiKey) else None


class StorefrontRateThrottle(SimpleRateThrottle):
    """One counter for each period: the inherited list of every request's time is too slow."""

    scope = "storefront"
    num_requests: int
    duration: int

    def allow_request(self, request: Request, view: "APIView") -> bool:
        period, self.elapsed = divmod(self.timer(), self.duration)
        counter = f"storefront-rate-{cast('Key', request.auth).pk}-{period:.0f}"
        try:
            return self.cache.incr(counter) <= self.num_requests
        except ValueError:  # the period's first request
            return self.cache.add(counter, 1, self.duration) or self.allow_request(request, view)

    def wait(self) -> float:
        return self.duration - self.elapsed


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
