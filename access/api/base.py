"""What every API view shares: a key of the right kind, and a rate limit."""

from http import HTTPStatus
from typing import TYPE_CHECKING, Any, cast

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle

from access.api.counting import count
from access.keys import find_key, note_use
from access.models import ApiKey, Key, PlatformKey, StorefrontKey

if TYPE_CHECKING:  # importing the views loads the classes below
    from rest_framework.views import APIView

PROBLEM_JSON = "application/problem+json"


def key_in(request: HttpRequest | Request) -> Key:
    scheme, _, text = request.headers.get("Authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer":
        raise AuthenticationFailed("Send your key in the header 'Authorization: Bearer KEY'.")
    key = find_key(text.strip())
    if key is None:
        raise AuthenticationFailed("This key is unknown or has been revoked.")
    if isinstance(key, ApiKey):
        note_use(key)
    return key


class BearerKeyAuthentication(BaseAuthentication):
    """Reads `Authorization: Bearer KEY`, so that a view finds the key in `request.auth`."""

    def authenticate(self, request: Request) -> tuple[AnonymousUser, Key]:
        return AnonymousUser(), key_in(request)

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class HasSellerKey(BasePermission):
    """Or the platform's, which can do for any seller what that seller can."""

    message = "This address needs a seller's key, or the platform's key and ?seller=NAME."

    def has_permission(self, request: Request, view: "APIView") -> bool:
        if isinstance(request.auth, PlatformKey):
            return "seller" in request.query_params or not getattr(view, "needs_a_seller", True)
        return isinstance(request.auth, ApiKey)


class HasStorefrontKey(BasePermission):
    message = "This address needs a storefront key, from `sortiment key --storefront`."

    def has_permission(self, request: Request, view: "APIView") -> bool:
        return isinstance(request.auth, StorefrontKey)


class HasPlatformKey(BasePermission):
    message = "This address needs the platform's key, from `sortiment key --platform`."

    def has_permission(self, request: Request, view: "APIView") -> bool:
        return isinstance(request.auth, PlatformKey)


class CountingThrottle(SimpleRateThrottle):
    """One counter for each period: the inherited list of every request's time is too slow."""

    num_requests: int
    duration: int

    def caller(self, request: Request) -> int:
        raise NotImplementedError

    def allow_request(self, request: Request, view: "APIView") -> bool:
        period, self.elapsed = divmod(self.timer(), self.duration)
        counter = f"{self.scope}-rate-{self.caller(request)}-{period:.0f}"
        return count(counter, seconds=self.duration) <= self.num_requests

    def wait(self) -> float:
        return self.duration - self.elapsed


class SellerRateThrottle(CountingThrottle):
    """For all of a seller's keys together, since it can make more."""

    scope = "seller"

    def caller(self, request: Request) -> int:
        return cast("ApiKey", request.auth).seller_id


class StorefrontRateThrottle(CountingThrottle):
    scope = "storefront"

    def caller(self, request: Request) -> int:
        return cast("Key", request.auth).pk


class PlatformRateThrottle(StorefrontRateThrottle):
    scope = "platform"


def problem(status: int, detail: str) -> dict[str, Any]:
    title = HTTPStatus(status).phrase
    return {"type": "about:blank", "title": title, "status": int(status), "detail": detail}


def problem_response(status: int, detail: str, headers: dict[str, str]) -> JsonResponse:
    body = problem(status, detail)
    return JsonResponse(body, status=status, content_type=PROBLEM_JSON, headers=headers)


@csrf_exempt
@login_not_required
def unknown_endpoint(request: HttpRequest) -> JsonResponse:
    return problem_response(404, "The API has no such address.", {})
