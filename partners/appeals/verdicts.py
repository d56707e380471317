"""What a curator's answer to an appeal does, and how it is undone."""

from typing import cast
from uuid import uuid4

from django.utils.translation import gettext, gettext_noop

from access.models import User
from anomalies.review import placing as categories
from common.errors import Refused
from common.messages import Message, sentences
from matcher.review.answers import placing as matches
from matcher.review.answers.placing import Placement
from partners.appeals import cases, outcomes
from partners.appeals.cases import DENY, JOIN, MOVE, NEITHER, UPHOLD
from partners.models import Appeal
from reviews.models import Decision, ReviewItem
from reviews.services import AlreadyDecided

REASON_LENGTH = 300
# Stored in English, as the API gives them. The portal translates them.
_OUTCOMES = {
    UPHOLD: gettext_noop("A curator agreed, and moved the offer."),
    JOIN: gettext_noop("A curator found that the two products are one, and merged them."),
    NEITHER: gettext_noop(
        "A curator took the offer out of its product, but found that it is not the other."
    ),
    MOVE: gettext_noop("A curator moved the offer, to another category than the one you named."),
}


def appeal_of(item: ReviewItem) -> Appeal:
    return cases.with_subjects(Appeal.objects.all()).get(pk=int(item.key))


def placements(appeal: Appeal) -> dict[str, Placement]:
    """Of a match appeal: each answer that it can have, with what that says of the offer."""
    offer, wanted = appeal.offer_id, cases.wanted_product(appeal)
    here = list(cases.companions(appeal.offer).values_list("pk", flat=True))
    there = list(cases.members(wanted.pk).values_list("pk", flat=True)) if wanted else []
    possible = {UPHOLD: Placement(offer, [there], here), DENY: Placement(offer, [here], there)}
    if here and there:
        possible[JOIN] = Placement(offer, [here, there])
        possible[NEITHER] = Placement(offer, [], here + there)
    return possible


def apply_decision(decision: Decision) -> None:
    appeal, verdict = appeal_of(decision.item), decision.verdict
    curator = cast("User", decision.curator)
    if appeal.status != Appeal.Status.OPEN:
        raise AlreadyDecided(gettext("The appeal had been withdrawn meanwhile."))
    if reason := cases.why_moot(appeal):
        raise AlreadyDecided(gettext(reason))

    appeal.batch = batch = uuid4()
    if appeal.kind == Appeal.Kind.MATCH:
        possible = placements(appeal)
        if verdict not in possible:
            raise Refused(gettext("That is no answer to this appeal. Reload the page."))
        appeal.displaced = matches.place(possible[verdict], appeal=decision, batch=batch)
        appeal.placed.set(possible[verdict].offer_ids)
    else:
        category = _chosen_category(appeal, decision)
        # A search can end at either of the two that are on screen.
        known = {appeal.category_id: UPHOLD, appeal.offer.category_id: DENY}
        verdict = known.get(category, MOVE)
        appeal.was_flagged = categories.place(
            appeal.offer, category_id=category, curator=curator, batch=batch
        )
    appeal.offer.refresh_from_db()
    appeal.grounds = cases.fingerprint(appeal.offer, appeal.kind)
    status = Appeal.Status.DENIED if verdict == DENY else Appeal.Status.UPHELD
    outcomes.set_status(
        appeal, status, _denial(appeal, decision) if verdict == DENY else _OUTCOMES[verdict]
    )
    outcomes.announce(appeal)


def _denial(appeal: Appeal, decision: Decision) -> str:
    """What the curator found, and why if they said."""
    if appeal.category and appeal.offer.category:
        paths = {"path": appeal.offer.category.path, "wanted": appeal.category.path}
        found = Message(
            "A curator found that the offer fits %(path)s better than %(wanted)s.", **paths
        )
    elif appeal.category:
        found = Message(
            "A curator found that the offer does not fit %(wanted)s.", wanted=appeal.category.path
        )
    elif appeal.product:
        found = Message("A curator found that the offer differs from the product that you named.")
    else:
        found = Message("A curator found that the offer is the same product as the other offers.")
    if len(reason := decision.detail.get("reason", "")) > REASON_LENGTH:
        raise Refused(gettext("The reason is too long."))
    return sentences(found, reason and Message("The reason: “%(reason)s”", reason=reason))


def revert_decision(decision: Decision) -> None:
    appeal, undo = appeal_of(decision.item), decision.superseded_by
    if appeal.batch and appeal.kind == Appeal.Kind.MATCH:
        offer_ids = set(appeal.placed.values_list("pk", flat=True))
        matches.unplace(offer_ids, undo=undo, batch=appeal.batch, displaced_id=appeal.displaced_id)
    elif appeal.batch:
        curator = cast("User", undo.curator)
        categories.unplace(batch=appeal.batch, was_flagged=appeal.was_flagged, curator=curator)
    appeal.placed.clear()
    appeal.batch, appeal.displaced, appeal.was_flagged, appeal.grounds = None, None, False, ""
    if appeal.offer.appeals.filter(kind=appeal.kind, status=Appeal.Status.OPEN).exists():
        outcomes.close_undecided(
            appeal, gettext_noop("The answer was taken back. Your later appeal stands.")
        )
    else:
        outcomes.set_status(appeal, Appeal.Status.OPEN, "")
    outcomes.announce(appeal)


def _chosen_category(appeal: Appeal, decision: Decision) -> int | None:
    chosen = {UPHOLD: appeal.category_id, DENY: appeal.offer.category_id}
    if "category" in decision.detail:
        chosen[MOVE] = decision.detail["category"]
    if decision.verdict not in chosen:
        raise Refused(gettext("That is no answer to this appeal. Reload the page."))
    return chosen[decision.verdict]
