"""The keys that a seller makes and revokes for itself."""

from typing import cast

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from access.keys import find_key, issue_key
from access.models import ApiKey
from catalog.text import one_line
from common.errors import Refused
from jobs.locks import lock

MOST_KEYS = 20
NAME_LENGTH = 100


def keys_of(seller_id: int) -> QuerySet[ApiKey]:
    """Those in force, the newest first."""
    return ApiKey.objects.filter(seller_id=seller_id, revoked_at=None).order_by("-pk")


@transaction.atomic
def create_key(*, seller_id: int, name: str) -> tuple[ApiKey, str]:
    """The key's record, and its text, which cannot be read again."""
    name = one_line(name)
    if not name or not name.isprintable():
        raise Refused(gettext("Give the key a name that says what will use it."))
    if len(name) > NAME_LENGTH:
        raise Refused(
            gettext("A key's name may have at most %(most)s characters.") % {"most": NAME_LENGTH}
        )
    lock(f"partners.keys.{seller_id}")
    if keys_of(seller_id).count() >= MOST_KEYS:
        raise Refused(
            gettext("You have %(most)s keys, which is the most. Revoke one first.")
            % {"most": MOST_KEYS}
        )
    text = issue_key(seller_id=seller_id, name=name)
    return cast("ApiKey", find_key(text)), text


def revoke_key(key: ApiKey) -> None:
    ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now())
    key.refresh_from_db(fields=["revoked_at"])
