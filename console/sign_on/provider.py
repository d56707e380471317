"""Talking to the provider, through Authlib."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from requests import RequestException

PATIENCE_SECONDS = 5
_USUAL_SCOPES = ["profile", "email", "groups", "offline_access"]
_OUTAGES = ("server_error", "temporarily_unavailable")

Tokens = dict[str, Any]


class Denied(Exception):
    """The provider answered, and does not vouch for the person."""


class Unreachable(Exception):
    """The provider gave no answer either way."""


@dataclass(frozen=True)
class Person:
    subject: str
    name: str
    groups: frozenset[str]


def send_there(request: HttpRequest, *, back_to: str) -> HttpResponse:
    with _client() as client:
        offered = client.load_server_metadata().get("scopes_supported", _USUAL_SCOPES[:2])
        scopes = settings.OIDC_SCOPES or [each for each in _USUAL_SCOPES if each in offered]
        scope = " ".join(dict.fromkeys(["openid", *scopes]))
        response: HttpResponse = client.authorize_redirect(request, back_to, scope=scope)
        return response


def receive(request: HttpRequest) -> tuple[Person, Tokens]:
    """Checks the state, the nonce, and the ID token's signature, issuer and audience."""
    with _client() as client:
        given = client.authorize_access_token(request)
    if "userinfo" not in given:
        raise Denied("The provider gave no ID token.")
    tokens = {"original": dict(given["userinfo"])} | _to_keep(given)
    return describe(tokens, given["userinfo"]), tokens


def refresh(tokens: Tokens) -> tuple[Tokens, Mapping[str, Any]]:
    """The new tokens, which may have spent the old ones, and a new ID token's claims, if any."""
    if "refresh_token" not in tokens:
        return tokens, {}
    with _client() as client:
        given = client.fetch_access_token(
            grant_type="refresh_token", refresh_token=tokens["refresh_token"]
        )
        claims = client.parse_refreshed_id_token(given, tokens["original"])
    return tokens | _to_keep(given), claims or {}


def describe(tokens: Tokens, claims: Mapping[str, Any]) -> Person:
    """Some providers name the groups only in the ID token, and some only when they are asked."""
    with _client() as client:
        if "userinfo_endpoint" in client.load_server_metadata():
            token = {"access_token": tokens["access_token"], "userinfo": tokens["original"]}
            claims = {**claims, **client.userinfo(token=token | {"token_type": "Bearer"})}
    subject = str(tokens["original"]["sub"])
    email = claims.get("email") if claims.get("email_verified", True) else None
    return Person(subject, str(claims.get("preferred_username") or email or subject), _in(claims))


def knows_our_secret() -> bool:
    """A made-up token is refused too, but for another reason. Raises if it has no settings."""
    with _client() as client:
        client.load_server_metadata()
    try:
        refresh({"refresh_token": "made-up"})
    except Denied as denial:
        return getattr(denial.__cause__, "error", "") not in (
            "invalid_client",
            "unauthorized_client",
        )
    return True


def _to_keep(given: Tokens) -> Tokens:
    return {name: given[name] for name in ("access_token", "refresh_token") if given.get(name)}


def _in(claims: Any) -> frozenset[str]:
    name = settings.OIDC_GROUPS_CLAIM
    for step in [name] if name in claims else name.split("."):
        claims = claims.get(step) if isinstance(claims, Mapping) else None
    return frozenset([claims] if isinstance(claims, str) else map(str, claims or ()))


@contextmanager
def _client() -> Iterator[Any]:
    from authlib.common.errors import AuthlibBaseError

    try:
        yield _registered(
            settings.OIDC_ISSUER.rstrip("/"), settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET
        )
    except AuthlibBaseError as error:
        raise (Unreachable if error.error in _OUTAGES else Denied)(error) from error
    except RequestException as error:
        status = getattr(error.response, "status_code", None)
        is_denial = status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)
        raise (Denied if is_denial else Unreachable)(error) from error


@cache
def _registered(issuer: str, client_id: str, secret: str) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "company",
        client_id=client_id,
        client_secret=secret,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={"code_challenge_method": "S256", "default_timeout": PATIENCE_SECONDS},
    )
