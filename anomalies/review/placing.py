"""A curator's word on an offer's category, flagged or not; and undoing that.

Whoever writes holds `membership.LOCK`.
"""

from uuid import UUID

from access.models import User
from anomalies import names
from anomalies.models import Finding, Reason, Ruling
from anomalies.review import rulings
from anomalies.review.flags import Keys
from catalog.models import Offer
from catalog.taxonomy.category_names import own_category_ids
from reviews import amendments
from reviews.selectors import standing_decisions
from reviews.services import Proposal, propose


def place(offer: Offer, *, category_id: int | None, curator: User, batch: UUID) -> bool:
    """Move the offer there, or keep it if it is there. Returns whether it was flagged."""
    stays = category_id == offer.category_id
    # To keep it under a seller's own name would take that name into the tree.
    if stays and category_id in {None, *own_category_ids()}:
        return False
    keys = Keys([offer.pk])
    key = keys.next_for(offer.pk)
    question = Proposal(key, 0, 0, offer.category_id, {"offer": offer.pk}, (offer.pk,))
    verdict = Finding.STAYS if stays else Finding.MOVE
    answer = (question, verdict.value, {"category": category_id})
    [decision] = amendments.give(kind=names.QUEUE, answers=[answer], curator=curator, batch=batch)
    # Whatever it was flagged for, this answer teaches of its category alone.
    Ruling.objects.filter(decision=decision).exclude(reason="").update(reason=Reason.CATEGORY)
    return key in keys.open


def unplace(*, batch: UUID, was_flagged: bool, curator: User) -> None:
    given = standing_decisions(names.QUEUE).select_related("item")
    for decision in given.filter(batch=batch):
        amendments.set_aside(kind=names.QUEUE, decisions=[decision], curator=curator)
        rulings.revert_decision(decision)
        if was_flagged:
            propose(kind=names.QUEUE, proposals=[Proposal.of(decision.item)])
