"""What a curator's answer does to an offer, and how it is undone."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils.translation import gettext

from access.models import User
from anomalies import names
from anomalies.models import Assessment, Finding, Ruling
from anomalies.review.flags import Keys, key_of, refresh_flags
from anomalies.selectors import reference_offer_ids, standing_rulings
from catalog.categories.filing import Filing
from catalog.corrections import Marks, is_rejected_price, price_as_rejected, save_marks
from catalog.models import Category, Offer
from catalog.products import membership
from catalog.taxonomy.category_names import own_category_ids, require_in_tree
from catalog.text import quoted
from common.bulk import batches, update_rows
from common.errors import Refused
from jobs.locks import lock
from reviews.models import Decision
from reviews.selectors import given_with, open_items
from reviews.services import Proposal, propose, record_decision, reopen, withdraw

_CORRECTIONS = (Finding.MOVE, Finding.STAYS)
_ASSESSED = [field.attname for field in Assessment._meta.concrete_fields if not field.primary_key]


def apply_decisions(decisions: Sequence[Decision]) -> None:
    destinations = _destinations([each for each in decisions if each.verdict == Finding.MOVE])
    has_references = any(each.verdict == Finding.REFERENCE for each in decisions)
    unfiled = {None, *(own_category_ids() if has_references else ())}
    for batch in batches(decisions):
        ids = [decision.item.payload["offer"] for decision in batch]
        offers = Offer.objects.in_bulk(ids)
        assessed = Assessment.objects.filter(offer__in=ids).values(*_ASSESSED)
        assessments = {row["offer_id"]: dict(row) for row in assessed}
        rulings, changed = [], {}
        for decision, pk in zip(batch, ids, strict=True):
            offer, before = offers[pk], Marks.of(offers[pk])
            if decision.verdict == Finding.REFERENCE and offer.category_id in unfiled:
                raise Refused(gettext("An offer needs a category before it can be a reference."))
            _mark(offer, decision, destinations)
            if Marks.of(offer) != before:
                changed[pk] = offer
            rulings.append(_ruling(offer, decision, before, assessments.get(pk, {})))
        Ruling.objects.bulk_create(rulings)
        save_marks(list(changed.values()))


def revert_decision(decision: Decision) -> None:
    """Leave the offer as if the answer had never been given, but for what its seller sent since.

    A batch is superseded as one, so the first call undoes all of it.
    """
    if Ruling.objects.filter(decision=decision).exists():
        undone = Ruling.objects.filter(
            decision__in=given_with(decision).exclude(superseded_by=None)
        )
        for batch in batches(list(undone.select_related("offer", "decision__item"))):
            _revert(batch)


def _revert(rulings: Sequence[Ruling]) -> None:
    offer_ids = [ruling.offer_id for ruling in rulings]
    Ruling.objects.filter(pk__in=[ruling.pk for ruling in rulings]).delete()
    others = defaultdict(list)
    for other in Ruling.objects.filter(offer__in=offer_ids).order_by("pk"):
        others[other.offer_id].append(other)
    assessments = dict(Assessment.objects.filter(offer__in=offer_ids).values_list("offer", "pk"))
    changed, restored, superfluous = [], [], set()
    for ruling in rulings:
        offer, marks = ruling.offer, Marks.of(ruling.offer)
        later = [other for other in others[offer.pk] if other.pk > ruling.pk]
        alike = _CORRECTIONS if ruling.finding in _CORRECTIONS else (ruling.finding,)
        _unmark(offer, ruling, later=[other for other in later if other.finding in alike])
        if Marks.of(offer) != marks:
            changed.append(offer)
            # The question comes back as it was asked. Its old revision has it assessed anew.
            asked = ruling.before["assessment"]
            if asked and offer.pk in assessments and offer.title == ruling.title and not later:
                restored.append((assessments[offer.pk], *(asked[name] for name in _ASSESSED)))
        # Each answer can have made way for one further question.
        superfluous |= {key_of(offer.pk, asked) for asked in range(len(others[offer.pk]) + 2)}
    save_marks(changed)
    update_rows(Assessment, _ASSESSED, restored)
    reopened = {ruling.decision.item.key for ruling in rulings if ruling.decision}
    withdraw(kind=names.QUEUE, keys=superfluous - reopened)


@transaction.atomic
def set_reference(*, offer_id: int, curator: User, on: bool) -> None:
    """Make an offer a reference of its category, flagged or not, or undo that."""
    lock(membership.LOCK)
    offer = Offer.objects.select_related("assessment").filter(pk=offer_id).first()
    if offer is None:
        raise Refused(gettext("There is no such offer."))
    if not on:
        references = standing_rulings().filter(offer=offer, finding=Finding.REFERENCE)
        reopen(
            kind=names.QUEUE, keys=list(references.values_list("decision__item__key", flat=True))
        )
        refresh_flags([offer_id])
    elif offer_id not in reference_offer_ids():
        key = Keys([offer_id]).next_for(offer_id)
        suspicion = offer.assessment.suspicion if hasattr(offer, "assessment") else 0.0
        proposal = Proposal(
            key, suspicion, suspicion, offer.category_id, {"offer": offer_id}, (offer_id,)
        )
        propose(kind=names.QUEUE, proposals=[proposal])
        item = open_items(names.QUEUE).get(key=key)
        record_decision(
            item_id=item.pk, curator=curator, verdict=Finding.REFERENCE.value, at_desk=False
        )


def _destinations(moves: Sequence[Decision]) -> dict[int, int]:
    """For each category itself or, if it has been merged meanwhile, its successor."""
    if not moves:
        return {}
    rows = list(Category.with_retired.values_list("pk", "parent", "is_retired"))
    filing = Filing({pk: parent for pk, parent, is_retired in rows if is_retired})
    known = {pk: heir for pk, _, _ in rows if (heir := filing.current(pk))}
    chosen = [move.detail.get("category") for move in moves]
    if not all(type(category) is int and category in known for category in chosen):
        raise Refused(gettext("Choose the category to move it to."))
    require_in_tree(known[category] for category in chosen)
    return known


def _mark(offer: Offer, decision: Decision, destinations: dict[int, int]) -> None:
    named = quoted(offer.title)
    match decision.verdict:
        case Finding.MOVE:
            # It may be there already: its seller can have moved it while it was on the screen.
            if offer.category_id != (chosen := destinations[decision.detail["category"]]):
                offer.category_id = offer.corrected_category_id = chosen
        case Finding.STAYS:
            offer.corrected_category_id = offer.category_id
        case Finding.WRONG_PHOTO:
            if offer.photo_id is None:
                raise Refused(gettext("%(title)s has no photo.") % {"title": named})
            offer.photo_is_wrong, offer.rejected_photo_id = True, offer.photo_id
        case Finding.WRONG_PRICE:
            if offer.price is None:
                raise Refused(gettext("%(title)s has no price.") % {"title": named})
            offer.price_is_wrong, offer.rejected_price = True, price_as_rejected(offer)
        case Finding.REFERENCE if offer.photo_is_wrong:
            raise Refused(
                gettext("%(title)s cannot be a reference while its photo is wrong.")
                % {"title": named}
            )


def _unmark(offer: Offer, ruling: Ruling, *, later: Sequence[Ruling]) -> None:
    """`later` are the offer's later rulings on the same mark, which outrank this one."""
    before = Marks(**ruling.before["marks"])
    if later:
        # Undoing the next one must now lead back to before this one.
        later[0].before["marks"] = ruling.before["marks"]
        later[0].save(update_fields=["before"])
    elif ruling.finding in _CORRECTIONS and offer.corrected_category_id == ruling.category_id:
        offer.corrected_category_id = before.corrected_category_id
    elif ruling.finding == Finding.WRONG_PHOTO and offer.rejected_photo_id == ruling.photo_id:
        offer.rejected_photo_id = before.rejected_photo_id
        offer.photo_is_wrong = bool(offer.photo_id) and offer.photo_id == offer.rejected_photo_id
    elif ruling.finding == Finding.WRONG_PRICE and offer.rejected_price:
        offer.rejected_price = before.rejected_price
        offer.price_is_wrong = is_rejected_price(before.rejected_price, offer)


def _ruling(offer: Offer, decision: Decision, before: Marks, assessment: dict[str, Any]) -> Ruling:
    return Ruling(
        offer=offer,
        finding=decision.verdict,
        category_id=offer.category_id,
        evidence=assessment.get("evidence", {}),
        reason=assessment.get("reason", ""),
        title=offer.title,
        photo_id=offer.photo_id,
        price=offer.price,
        decision=decision,
        before={"marks": before._asdict(), "assessment": assessment},
    )
