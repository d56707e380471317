"""What happened to some offers: who or which model did it, when and why."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet, Value
from django.utils.translation import gettext

from catalog.models import Choice, Move, Offer, Product
from matcher.models import Pair
from reviews.history import Told, summarise, tell
from reviews.models import Decision, Referral, ReviewItem
from reviews.registry import queue_for

# Among events of one moment, each of these is a cause of the next.
QUESTION, REFERRAL, DECISION, MOVE, RETURN, CHOICE, CHOICE_END = range(7)

Row = tuple[datetime, int, int]  # when, the sort of event, and its key

_DECISION_KEY = re.compile(r"[0-9]{1,18}")
_MODEL_VERSION = re.compile(r", \S+ version ([0-9]+)")


@dataclass(frozen=True)
class Event:
    at: datetime
    template: str
    # The template reads these.
    facts: dict[str, Any] = field(default_factory=dict)


def offer_history(offer: Offer) -> "QuerySet[Any, Row]":
    return _timeline(Offer.objects.filter(pk=offer.pk), Q(offer=offer))


def product_history(product: Product) -> "QuerySet[Any, Row]":
    """That of its offers, with the comings and goings of those that have left."""
    offers = product.offers.all()
    moves = Q(offer__in=offers) | Q(from_product=product) | Q(to_product=product)
    return _timeline(offers, moves)


def events(rows: Sequence[Row]) -> list[Event]:
    def keys(*sorts: int) -> list[int]:
        return [pk for _, sort, pk in rows if sort in sorts]

    moves = Move.objects.select_related("offer__seller", "from_product", "to_product")
    moved = moves.in_bulk(keys(MOVE))
    causes = {pk: key for pk, move in moved.items() if (key := _deciding_key(move))}
    decisions = Decision.objects.filter(pk__in=[*keys(DECISION), *causes.values()])
    told = {each.decision.pk: each for each in tell(decisions)}
    referred = Referral.objects.select_related("item", "curator", "returned_by")
    referrals = referred.in_bulk(keys(REFERRAL, RETURN))
    chosen = Choice.objects.select_related("curator", "ended_by", "photo")
    choices = chosen.in_bulk(keys(CHOICE, CHOICE_END))
    questions = ReviewItem.objects.in_bulk(keys(QUESTION))
    summaries = summarise([*questions.values(), *(each.item for each in referrals.values())])
    rivals = _closest_pairs([move for move in moved.values() if move.source == "run"])

    def about(item: ReviewItem) -> dict[str, Any]:
        return {"item": item, "queue": queue_for(item.kind), "summary": summaries[item.pk]}

    def event(at: datetime, sort: int, pk: int) -> Event:
        if sort == QUESTION:
            return Event(at, "history/question.html", about(questions[pk]))
        if sort == DECISION:
            return Event(at, "history/decision.html", {"told": told[pk]})
        if sort in (CHOICE, CHOICE_END):
            ended = sort == CHOICE_END
            return Event(at, "history/choice.html", {"choice": choices[pk], "ended": ended})
        if sort == MOVE:
            why = _why(moved[pk], told.get(causes.get(pk, 0)))
            facts = {"move": moved[pk], "why": why, "closest": rivals.get(pk)}
            return Event(at, "history/move.html", facts)
        facts = {"referral": referrals[pk], "is_return": sort == RETURN}
        return Event(at, "history/referral.html", facts | about(referrals[pk].item))

    return [event(*row) for row in rows]


def _timeline(offers: QuerySet[Offer], moves: Q) -> "QuerySet[Any, Row]":
    def rows(found: QuerySet[Any], sort: int, at: str = "created_at") -> "QuerySet[Any, Row]":
        return found.annotate(sort=Value(sort)).values_list(at, "sort", "id").order_by()

    items = ReviewItem.objects.filter(Q(first_offer__in=offers) | Q(second_offer__in=offers))
    # An item that was made only to hold an answer was never a question.
    asked = items.filter(Q(decisions=None) | ~Q(priority=0) | Q(kind="appeals"), first_answer=None)
    referrals = Referral.objects.filter(item__in=items)
    choices = Choice.objects.filter(offer__in=offers)
    # A union drops the repeats that the join with decisions makes.
    merged = rows(asked, QUESTION).union(
        rows(referrals, REFERRAL),
        rows(referrals.exclude(returned_at=None), RETURN, "returned_at"),
        rows(Decision.objects.filter(item__in=items), DECISION),
        rows(Move.objects.filter(moves), MOVE),
        rows(choices, CHOICE),
        rows(choices.exclude(ended_at=None), CHOICE_END, "ended_at"),
    )
    return merged.order_by("-created_at", "-sort", "-id")


def _deciding_key(move: Move) -> int | None:
    """Of the decision that moved it, or the first of a batch."""
    found = _DECISION_KEY.match(move.reference) if move.source == "decision" else None
    return int(found[0]) if found else None


def _why(move: Move, cause: Told | None) -> str:
    if cause:
        said = {"name": cause.author, "answer": cause.answer}
        if cause.decision.supersedes_id:
            return gettext("%(name)s undid the answer “%(answer)s”.") % said
        return gettext("%(name)s answered “%(answer)s”.") % said
    if move.source == "run":
        if version := _MODEL_VERSION.search(move.reference):
            text = gettext("Matching did this, with version %(number)s of the model.")
            return text % {"number": version[1]}
        return gettext("Matching did this, because an offer had changed.")
    if move.source == "revert" and move.run:
        return gettext("An admin reverted run %(number)s.") % {"number": move.run}
    if move.source == "revert":
        return gettext("An admin reverted an import.")
    known = {
        ("decision", "appeal"): gettext("A curator decided a seller’s appeal."),
        ("decision", "appeal undone"): gettext("The decision on a seller’s appeal was undone."),
        ("import", "decisions kept"): gettext("After an import, curators’ decisions were kept."),
    }
    if move.source == "import":
        otherwise = gettext("It was imported from “%(file)s”.") % {"file": move.reference}
    else:
        otherwise = gettext("A curator decided it.")
    return known.get((move.source, move.reference), otherwise)


def _closest_pairs(moves: Sequence[Move]) -> dict[int, tuple[str, float]]:
    """For each move, the title and probability of the offer's best match where it went.

    Failing that, where it came from. The score is today's: earlier ones are not kept.
    """
    offers = [move.offer_id for move in moves]
    compared: dict[tuple[int, int], tuple[str, float]] = {}
    for own, other in (("left", "right"), ("right", "left")):
        pairs = Pair.objects.filter(**{f"{own}__in": offers})
        for offer, product, title, probability in pairs.values_list(
            own, f"{other}__product", f"{other}__title", "probability"
        ):
            if probability > compared.get((offer, product), ("", -1))[1]:
                compared[offer, product] = title, probability
    return {
        move.pk: found
        for move in moves
        if (
            found := compared.get((move.offer_id, _live(move.to_product)))
            or compared.get((move.offer_id, _live(move.from_product)))
        )
    }


def _live(product: Product) -> int:
    return product.redirect_to_id or product.pk
