import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

from django.db import OperationalError, connection
from django.utils import timezone

from access.models import ApiKey, PlatformKey, StorefrontKey
from common.waits import sqlite_patience

# Lets people and secret scanners recognise a key, and keeps it from starting with a dash.
PREFIX = "srt_"
STOREFRONT_PREFIX = "srf_"
PLATFORM_PREFIX = "srp_"


def issue_key(*, seller_id: int, name: str = "Issued by an admin") -> str:
    """A new key for the seller. It cannot be read again."""
    key = PREFIX + secrets.token_urlsafe(32)
    ApiKey.objects.create(seller_id=seller_id, digest=_digest(key), name=name, hint=key[-4:])
    return key


def issue_storefront_key() -> str:
    key = STOREFRONT_PREFIX + secrets.token_urlsafe(32)
    StorefrontKey.objects.create(digest=_digest(key))
    return key


def issue_platform_key() -> str:
    key = PLATFORM_PREFIX + secrets.token_urlsafe(32)
    PlatformKey.objects.create(digest=_digest(key))
    return key


def find_key(key: str) -> ApiKey | PlatformKey | StorefrontKey | None:
    digest = _digest(key)
    if key.startswith(PLATFORM_PREFIX):
        return PlatformKey.objects.filter(digest=digest, revoked_at=None).first()
    if not key.startswith(STOREFRONT_PREFIX):
        return ApiKey.objects.filter(digest=digest, revoked_at=None).first()
    # Plain SQL: a storefront asks on every page view, and the ORM is slower than the query.
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT id FROM access_storefrontkey WHERE digest = %s AND revoked_at IS NULL", [digest]
        )
        found = cursor.fetchone()
    return StorefrontKey(pk=found[0], digest=digest) if found else None


def note_use(key: ApiKey) -> None:
    """To the minute, and only if that takes no waiting."""
    now = timezone.now()
    if key.last_used_at is None or now - key.last_used_at >= timedelta(minutes=1):
        # SQLite has one writer, and asking how an import goes must not wait for that import.
        with suppress(OperationalError), sqlite_patience(0):
            ApiKey.objects.filter(pk=key.pk).update(last_used_at=now)


def revoke_keys(*, seller_id: int) -> int:
    standing = ApiKey.objects.filter(seller_id=seller_id, revoked_at=None)
    return standing.update(revoked_at=timezone.now())


def revoke_storefront_keys() -> int:
    return StorefrontKey.objects.filter(revoked_at=None).update(revoked_at=timezone.now())


def revoke_platform_keys() -> int:
    return PlatformKey.objects.filter(revoked_at=None).update(revoked_at=timezone.now())


def _digest(key: str) -> str:
    # 256 random bits cannot be guessed, so a slow, salted password hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
