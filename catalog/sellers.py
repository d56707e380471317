from collections.abc import Collection

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from access.models import User
from catalog import limits, topics
from catalog.models import Seller, StandingChange
from catalog.text import fold, one_line, quoted
from common.bulk import rows_among
from common.errors import Refused
from common.messages import Message
from jobs import outbox

REASON_LENGTH = 500


def clean_seller_name(name: str) -> str:
    name = name.strip()
    if not name:
        raise Refused(Message("A seller needs a name.", "seller_missing"))
    if len(name) > limits.NAME_LENGTH:
        raise Refused(
            Message(
                "A seller's name may have at most %(most)s characters.",
                "seller_too_long",
                most=limits.NAME_LENGTH,
            )
        )
    if not one_line(name).isprintable():
        raise Refused(
            Message(
                "The seller's name %(name)s holds an unprintable character.",
                "seller_unprintable",
                name=quoted(name),
            )
        )
    return name


def get_or_create_seller(name: str) -> Seller:
    seller, _ = Seller.objects.get_or_create(name=clean_seller_name(name))
    return seller


def find_seller(name: str) -> Seller:
    if seller := Seller.objects.filter(name=clean_seller_name(name)).first():
        return seller
    hint = "".join(f" Did you mean {quoted(other)}?" for other in sellers_named_like(name)[:1])
    raise Refused(f"There is no seller named {quoted(name)}.{hint}")


def sellers_named_like(name: str) -> list[str]:
    """The names that equal this one but for case, accents and spacing."""
    wanted = fold(one_line(name))
    names = Seller.objects.values_list("name", flat=True)
    return [each for each in names if fold(one_line(each)) == wanted]


@transaction.atomic
def mark_own(*, name: str, is_own: bool = True) -> Seller:
    """Say that a seller is the shop itself, or that it no longer is. Creates it if need be."""
    seller = get_or_create_seller(name)
    seller.is_own = is_own
    seller.save(update_fields=["is_own"])
    outbox.publish(topics.SELLER_OWNERSHIP_CHANGED, {"seller_id": seller.pk})
    return seller


def suspend(*, seller: Seller, reason: str, admin: User | None = None) -> bool:
    """Hide the seller's offers, and stop counting them as evidence. False if it was so already."""
    if not reason.strip():
        raise Refused(gettext("Say why the seller is suspended."))
    return _set_standing(seller, suspended=True, reason=reason, admin=admin)


def reinstate(*, seller: Seller, reason: str = "", admin: User | None = None) -> bool:
    """End a suspension. False if there was none."""
    return _set_standing(seller, suspended=False, reason=reason, admin=admin)


@transaction.atomic
def _set_standing(seller: Seller, *, suspended: bool, reason: str, admin: User | None) -> bool:
    reason = "".join(filter(str.isprintable, " ".join(reason.split())))
    if len(reason) > REASON_LENGTH:
        raise Refused(
            gettext("A reason may have at most %(most)s characters.") % {"most": REASON_LENGTH}
        )
    now = timezone.now()
    otherwise = Seller.objects.filter(pk=seller.pk, suspended_at__isnull=suspended)
    if changed := otherwise.update(suspended_at=now if suspended else None):
        StandingChange.objects.create(
            seller=seller, suspended=suspended, reason=reason, admin=admin, created_at=now
        )
        outbox.publish(topics.SELLER_STANDING_CHANGED, {"seller_id": seller.pk})
    seller.refresh_from_db(fields=["suspended_at"])
    return bool(changed)


def seller_ids(names: Collection[str]) -> dict[str, int]:
    """The key of each of these sellers, creating those that are new."""
    rows = Seller.objects.values_list("name", "pk")
    found = dict(rows_among(rows, "name", names))
    if new := [name for name in names if name not in found]:
        # Issuing a key also creates its seller, and does not wait for an import.
        Seller.objects.bulk_create([Seller(name=name) for name in new], ignore_conflicts=True)
        found |= rows_among(rows, "name", new)
    return found
