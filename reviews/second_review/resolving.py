"""An admin's ruling on a disagreement."""

from django.db import transaction
from django.utils.translation import gettext as _

from access.models import User
from common.errors import Refused
from reviews import services
from reviews.models import Decision, Resolution
from reviews.second_review.agreement import disagreements


@transaction.atomic
def resolve(*, second: Decision, admin: User, keep_first: bool) -> Resolution:
    """Keep the first answer, or give the second in its place, as the admin's own."""
    queue = services.lock_queue(second.item.kind)
    if earlier := Resolution.objects.filter(second=second, admin=admin, kept_first=keep_first):
        return earlier[0]
    if not disagreements().filter(pk=second.pk).exists():
        raise Refused(_("That disagreement was settled, or one of its answers undone, meanwhile."))
    first = Decision.objects.select_related("item").get(twin=second.item)
    if not keep_first:
        services.overrule(queue, first, admin=admin)
        answer = Decision(
            item=first.item, curator=admin, verdict=second.verdict, detail=second.detail
        )
        services.settle(queue, [answer], is_final=True)
    return Resolution.objects.create(first=first, second=second, admin=admin, kept_first=keep_first)
