"""Undoing an answer long after it was given."""

from django.db import transaction
from django.utils.translation import gettext

from access.models import User
from catalog.models import Offer
from common.errors import Refused
from reviews import services
from reviews.history.blind import hidden_from
from reviews.history.words import tell
from reviews.models import Decision, ReviewItem, Source
from reviews.selectors import given_with, standing_answers


@transaction.atomic
def undo_answer(*, decision: Decision, user: User) -> int:
    """Take back what is in force of the decision's batch, and return how many that was.

    An admin may undo anyone's.
    """
    if decision.curator_id != user.pk and not user.is_admin:
        raise Refused(gettext("You can undo only your own decisions."))
    if decision.source == Source.APPEAL:
        raise Refused(gettext("That answer came from an appeal. Undo it among the appeals."))
    queue = services.lock_queue(decision.item.kind)
    in_force = standing_answers(queue.kind).filter(pk__in=given_with(decision))
    standing = list(in_force.select_related("item").order_by("-pk"))
    if not standing:
        raise Refused(_what_became_of(decision, user))
    if decision.curator_id == user.pk:
        services.undo_decision(decision_id=decision.pk, curator=user)
    else:
        for each in standing:
            services.overrule(queue, each, admin=user)
    return len(standing)


def share_a_product(item: ReviewItem) -> bool:
    products = Offer.objects.filter(pk__in=item.offers).values("product").distinct()
    return len(item.offers) == 2 and products.count() == 1


def _what_became_of(decision: Decision, reader: User) -> str:
    later = standing_answers(decision.item.kind).filter(item=decision.item)
    if not (told := tell(later)):
        return gettext("That answer had already been taken back.")
    if hidden_from(reader).filter(pk=told[0].decision.pk).exists():
        return gettext("That answer is no longer in force: someone has since answered again.")
    return gettext(
        "That answer is no longer in force: %(name)s has since answered “%(answer)s”. "
        "Only the later answer can be undone."
    ) % {"name": told[0].author, "answer": told[0].answer}
