"""What happened to some offers: who or which model did it, when and why."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet, Value
from django.utils.translation import gettext

from access.models import User
from catalog.models import Category, Choice, Move, Offer, Product
from catalog.products.choices import CATEGORY, FAMILY
from console.products.wording import field_label
from matcher.models import Pair
from reviews.history.acts import MOVES_SHOWN, acts_among, load_acts
from reviews.history.words import summarise
from reviews.models import Decision, Referral, ReviewItem
from reviews.registry import APPEALS, queue_for

# Among events of one moment, each of these is a cause of the next.
QUESTION, REFERRAL, ACT, MOVE, RETURN, CHOICE, CHOICE_END = range(7)

_MODEL_VERSION = re.compile(r", \S+ version ([0-9]+)")


class Row(NamedTuple):
    at: datetime
    sort: int
    keys: list[int]


@dataclass(frozen=True)
class Event:
    at: datetime
    template: str
    # The template reads these.
    facts: dict[str, Any] = field(default_factory=dict)


class Timeline:
    """That of some offers, newest first, with one row for each act."""

    def __init__(self, offers: QuerySet[Offer], moves: Q) -> None:
        self._moves = Move.objects.filter(moves)
        self._offers = set(offers.values_list("pk", flat=True))
        about = Q(first_offer__among=self._offers) | Q(second_offer__among=self._offers)
        self._items = ReviewItem.objects.filter(about)

    @classmethod
    def of_offer(cls, offer: Offer) -> "Timeline":
        return cls(Offer.objects.filter(pk=offer.pk), Q(offer=offer))

    @classmethod
    def of_product(cls, product: Product) -> "Timeline":
        """That of its offers, with the comings and goings of those that have left."""
        offers = product.offers.all()
        return cls(offers, Q(offer__in=offers) | Q(from_product=product) | Q(to_product=product))

    def rows(self) -> list[Row]:
        def dated(found: QuerySet[Any], sort: int, at: str = "created_at") -> QuerySet[Any, Any]:
            return found.annotate(sort=Value(sort)).values_list(at, "sort", "id").order_by()

        # An item that was made only to hold an answer was never a question.
        was_asked = Q(decisions=None) | ~Q(priority=0) | Q(kind=APPEALS)
        referrals = Referral.objects.filter(item__in=self._items)
        choices = Choice.objects.filter(offer__among=self._offers)
        # A union drops the repeats that the join with decisions makes.
        merged = dated(self._items.filter(was_asked, first_answer=None), QUESTION).union(
            dated(referrals, REFERRAL),
            dated(referrals.exclude(returned_at=None), RETURN, "returned_at"),
            dated(self._moves.exclude(source="decision"), MOVE),
            dated(choices, CHOICE),
            dated(choices.exclude(ended_at=None), CHOICE_END, "ended_at"),
        )
        # What one run asks or moves shares its moment.
        together = defaultdict(list)
        for at, sort, pk in sorted(merged):
            together[at, sort, 0 if sort in (QUESTION, MOVE) else pk].append(pk)
        rows = [Row(at, sort, keys) for (at, sort, _), keys in together.items()]
        acts = acts_among(Decision.objects.filter(item__in=self._items), self._moves)
        return sorted([*rows, *(Row(at, ACT, [pk]) for at, pk in acts)], reverse=True)

    def events(self, rows: Sequence[Row], reader: User) -> list[Event]:
        def keys(*sorts: int) -> list[int]:
            return [pk for row in rows if row.sort in sorts for pk in row.keys[:MOVES_SHOWN]]

        acts = load_acts(keys(ACT), reader=reader, about=self._offers) if keys(ACT) else []
        act_of = dict(zip(keys(ACT), acts, strict=True))
        moves = Move.objects.select_related("offer__seller", "from_product", "to_product")
        moved = moves.in_bulk(keys(MOVE))
        referred = Referral.objects.select_related("item", "curator", "returned_by")
        referrals = referred.in_bulk(keys(REFERRAL, RETURN))
        chosen = Choice.objects.select_related("curator", "ended_by", "photo")
        choices = chosen.in_bulk(keys(CHOICE, CHOICE_END))
        questions = ReviewItem.objects.in_bulk(keys(QUESTION))
        summaries = summarise([*questions.values(), *(each.item for each in referrals.values())])
        rivals = _closest_pairs([move for move in moved.values() if move.source == "run"])

        def about(item: ReviewItem) -> dict[str, Any]:
            return {"item": item, "queue": queue_for(item.kind), "summary": summaries[item.pk]}

        def event(at: datetime, sort: int, pks: list[int]) -> Event:
            pk, shown = pks[0], pks[:MOVES_SHOWN]
            facts: dict[str, Any] = {"unshown": len(pks) - len(shown)}
            if sort == QUESTION:
                facts["others"] = [summaries[each] for each in shown[1:]]
                facts["more"] = len(pks) - 1
                facts["statuses"] = {questions[each].status for each in shown}
                return Event(at, "history/question.html", facts | about(questions[pk]))
            if sort == ACT:
                return Event(at, "history/decision.html", {"act": act_of[pk]})
            if sort in (CHOICE, CHOICE_END):
                facts = _about_choice(choices[pk]) | {"ended": sort == CHOICE_END}
                return Event(at, "history/choice.html", facts)
            if sort == MOVE:
                facts["moves"] = [(moved[each], rivals.get(each)) for each in shown]
                return Event(at, "history/move.html", facts | {"why": _why(moved[pk])})
            facts = {"referral": referrals[pk], "is_return": sort == RETURN}
            return Event(at, "history/referral.html", facts | about(referrals[pk].item))

        return [event(*row) for row in rows]


def _about_choice(choice: Choice) -> dict[str, Any]:
    text = choice.value
    if choice.field == CATEGORY:
        text = Category.with_retired.get(pk=int(text)).path
    is_of_family = choice.field.startswith(FAMILY)
    return {
        "choice": choice,
        "label": field_label(choice.field),
        "text": text,
        "is_of_family": is_of_family,
    }


def _why(move: Move) -> str:
    if move.source == "run":
        if version := _MODEL_VERSION.search(move.reference):
            text = gettext("Matching did this, with version %(number)s of the model.")
            return text % {"number": version[1]}
        return gettext("Matching did this, because an offer had changed.")
    if move.source == "revert" and move.run:
        return gettext("An admin reverted run %(number)s.") % {"number": move.run}
    if move.source == "revert":
        return gettext("An admin reverted an import.")
    if move.reference == "decisions kept":
        return gettext("After an import, curators’ decisions were kept.")
    return gettext("It was imported from “%(file)s”.") % {"file": move.reference}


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
