import hashlib
import secrets

from django.utils import timezone

from access.models import ApiKey

# Lets people and secret scanners recognise a key, and keeps it from starting with a dash.
PREFIX = "srt_"


def issue_key(*, seller_id: int) -> str:
    """A new key for the seller. It cannot be read again."""
    key = PREFIX + secrets.token_urlsafe(32)
    ApiKey.objects.create(seller_id=seller_id, digest=_digest(key))
    return key


def find_key(key: str) -> ApiKey | None:
    return ApiKey.objects.filter(digest=_digest(key), revoked_at=None).first()


def revoke_keys(*, seller_id: int) -> int:
    standing = ApiKey.objects.filter(seller_id=seller_id, revoked_at=None)
    return standing.update(revoked_at=timezone.now())


def _digest(key: str) -> str:
    # 256 random bits cannot be guessed, so a slow, salted password hash would add nothing.
    return hashlib.sha256(key.encode()).hexdigest()
