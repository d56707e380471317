"""Items that were passed to the admins. They stay open, but are served to no one."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext

from access.models import User
from catalog.text import has_control_character, one_line
from common.errors import Refused
from reviews.leases import bring_back
from reviews.models import UNLEASED, Referral, ReviewItem, Status
from reviews.services import AlreadyDecided, lock_queue

LONGEST_NOTE = 1000


def waiting() -> QuerySet[Referral]:
    """Oldest first."""
    return Referral.objects.filter(returned_at=None, item__status=Status.OPEN).order_by("pk")


@transaction.atomic
def pass_on(*, item: ReviewItem, curator: User, note: str) -> None:
    """Sent twice, it is recorded once."""
    if not (note := _checked(note)):
        raise Refused(gettext("Write a note that tells the admin what is in doubt."))
    lock_queue(item.kind)
    if earlier := waiting().filter(item=item).first():
        if (earlier.curator_id, earlier.note) == (curator.pk, note):
            return
        raise AlreadyDecided(gettext("It had already been passed to the admins."))
    still_open = ReviewItem.objects.filter(pk=item.pk, status=Status.OPEN)
    if not still_open.update(is_passed_on=True, **UNLEASED):
        raise AlreadyDecided(gettext("It has been settled meanwhile."))
    Referral.objects.create(item=item, curator=curator, note=note)


@transaction.atomic
def undo_referral(*, item: ReviewItem, curator: User) -> bool:
    """Undo the curator's passing on, and hand them the item. False when an admin was quicker."""
    lock_queue(item.kind)
    if waiting().filter(item=item, curator=curator).delete()[0]:
        ReviewItem.objects.filter(pk=item.pk).update(is_passed_on=False)
    return bring_back(item=item, curator=curator)


@transaction.atomic
def take_up(*, referral_id: int, admin: User) -> ReviewItem:
    """Put it on the admin's desk. If they leave it there, it keeps waiting."""
    item = _lock_waiting(referral_id)
    if not bring_back(item=item, curator=admin):
        raise Refused(
            gettext("Another admin has it on their desk, or it asks to check your own answer.")
        )
    return item


@transaction.atomic
def send_back(*, referral_id: int, admin: User, reply: str) -> None:
    reply, item = _checked(reply), _lock_waiting(referral_id)
    waiting().filter(item=item).update(returned_by=admin, returned_at=timezone.now(), reply=reply)
    stored = ReviewItem.objects.filter(pk=item.pk)
    stored.update(is_passed_on=False, **UNLEASED)


def _lock_waiting(referral_id: int) -> ReviewItem:
    found = waiting().filter(pk=referral_id)
    if referral := found.first():
        lock_queue(referral.item.kind)
    if referral is None or not found.exists():
        raise Refused(gettext("It has been settled or sent back meanwhile."))
    return referral.item


def _checked(text: str) -> str:
    line = one_line(text)
    if len(line) > LONGEST_NOTE:
        raise Refused(gettext("A note may have %(limit)s characters.") % {"limit": LONGEST_NOTE})
    if has_control_character(line):
        raise Refused(gettext("The text holds an invisible control character. Type it again."))
    return line
