"""Merges and splits by hand, as one batch of decisions about pairs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from uuid import uuid4

from django.db import transaction
from django.utils.translation import gettext as _

from access.models import User
from catalog.models import Offer
from catalog.products import membership
from catalog.products.choices import leave_typed_choices
from common.errors import Refused
from jobs.locks import lock
from matcher import names
from matcher.core.clustering.consistency import Ledger
from matcher.grouping.ids import KEPT
from matcher.models import Judgement, Pair
from matcher.review.answers import contradictions, displacing
from matcher.review.questions.items import proposal_for
from matcher.review.questions.planning import drop_questions
from matcher.store.offers import ledger_around, rows_touching
from reviews import amendments
from reviews.models import Decision, Source

MERGE, SPLIT = "merge", "split"
MOST_DECISIONS = 10_000


@dataclass(frozen=True)
class Arrangement:
    """Whole products, dealt into groups. Each is to be one product; the first is what stays."""

    act: str
    groups: list[list[int]]

    @classmethod
    def merge(cls, one: int, other: int) -> "Arrangement":
        if one == other:
            raise Refused(_("These are one product already."))
        return cls(MERGE, [_offers_of(one, other)])

    @classmethod
    def split(cls, product: int, leaving: Collection[int], *, singly: bool) -> "Arrangement":
        offers, ticked = _offers_of(product), sorted(set(leaving))
        if not ticked:
            raise Refused(_("Tick the offers that do not belong in this product."))
        if not set(ticked) <= set(offers):
            raise Refused(_("A ticked offer is no longer in this product."))
        parts = [[offer] for offer in ticked] if singly else [ticked]
        groups = [group for group in (sorted(set(offers) - set(ticked)), *parts) if group]
        if len(groups) == 1:
            raise Refused(_("At least one offer has to stay in the product."))
        if len(offers) * (len(groups) - 1) > MOST_DECISIONS:
            raise Refused(_("That is too many offers to split at once. Tick fewer."))
        return cls(SPLIT, groups)

    @property
    def offer_ids(self) -> list[int]:
        return [offer for group in self.groups for offer in group]

    def ledger(self) -> Ledger:
        ledger = Ledger()
        for first, *others in self.groups:
            for other in others:
                ledger.record(first, other, same=True)
        for one, another in combinations(self.groups, 2):
            ledger.record(one[0], another[0], same=False)
        return ledger

    @cached_property
    def clashes(self) -> list[contradictions.Judged]:
        return contradictions.clashes_with(self.ledger(), self.offer_ids)

    @cached_property
    def contradicted(self) -> list[Decision]:
        return contradictions.decisions_about(self.clashes)

    @property
    def seal(self) -> int:
        return contradictions.seal(self.groups, [decision.pk for decision in self.contradicted])


@transaction.atomic
def merge_products(*, one: int, other: int, curator: User, seal: int) -> list[Decision]:
    lock(membership.LOCK)
    return _arrange(Arrangement.merge(one, other), curator, seal)


@transaction.atomic
def split_offers(
    *, product: int, leaving: Collection[int], singly: bool, curator: User, seal: int
) -> list[Decision]:
    lock(membership.LOCK)
    plan = Arrangement.split(product, leaving, singly=singly)
    leave_typed_choices(leaving=leaving, heir=plan.groups[0][0])
    return _arrange(plan, curator, seal)


def _arrange(plan: Arrangement, curator: User, seal: int) -> list[Decision]:
    """`seal` is that of the arrangement that the curator saw, with what it would replace."""
    if seal != plan.seal:
        raise Refused(_("The offers or the decisions about them changed meanwhile. Look again."))
    wanted, before = plan.ledger(), membership.memberships(plan.offer_ids)
    # Audits of what was together and stays so are still to be answered.
    asked = [
        each
        for each in displacing.questions_about(plan.offer_ids)
        if wanted.settles(*each.pair)
        and (plan.act == SPLIT or before[each.left_id].product != before[each.right_id].product)
    ]
    earlier = displacing.set_aside(
        plan.clashes, plan.contradicted, curator=curator, source=Source.CURATOR
    )
    displaced = displacing.record(earlier, asked)
    drop_questions([each for each in asked if each.vetoed])

    batch, given = uuid4(), list[Decision]()
    detail = {names.BY_HAND: plan.act, **({KEPT: plan.groups[0][0]} if plan.act == SPLIT else {})}
    verdicts = _partings(plan) or _ties(plan)
    while verdicts:
        answers: list[amendments.Answer] = [
            (proposal_for(*pair, priority=0, score=0, category=None), verdict, detail)
            for pair, verdict in verdicts.items()
        ]
        given += amendments.give(
            kind=names.QUEUE, answers=answers, curator=curator, batch=batch, source=Source.CURATOR
        )
        # The scores may sort a product's other offers differently once these have moved.
        verdicts = _ties(plan)
    if not given:
        raise Refused(_("That has been decided already, and takes effect with the next run."))
    pair = given[0].item.payload
    Judgement.objects.filter(left=pair["left"], right=pair["right"]).update(displaced=displaced)
    return given


def _partings(plan: Arrangement) -> dict[tuple[int, int], str]:
    """Those that leave are tied to their first offer, which differs from every offer left."""
    said: dict[tuple[int, int], str] = {}
    for staying, leaving in combinations(plan.groups, 2):
        said |= {_pair(offer, leaving[0]): names.DIFFERENT for offer in staying}
    for first, *others in plan.groups[1:]:
        said |= {_pair(first, offer): names.SAME for offer in others}
    judged = set(rows_touching(Judgement.objects.all(), plan.offer_ids))
    return {pair: verdict for pair, verdict in said.items() if pair not in judged}


def _ties(plan: Arrangement) -> dict[tuple[int, int], str]:
    """One "same" for each product that a group still lies in, between its most alike offers."""
    members, ledger = membership.memberships(plan.offer_ids), ledger_around(plan.offer_ids)
    said = {}
    for group in plan.groups:
        first, *others = membership.by_product({pk: members[pk] for pk in group}).values()
        for other in others:
            if not ledger.settles(*(pair := _most_alike(first, other))):
                said[pair] = names.SAME
    return said


def _most_alike(one: Sequence[int], other: Sequence[int]) -> tuple[int, int]:
    ours = set(one)
    rows = rows_touching(Pair.objects.all(), other, "probability")
    between = [row for row in rows if row[0] in ours or row[1] in ours]
    best = max(between, key=lambda row: (row[2], row[:2]), default=(one[0], other[0]))
    return _pair(*best[:2])


def _pair(one: int, other: int) -> tuple[int, int]:
    return min(one, other), max(one, other)


def _offers_of(*product_ids: int) -> list[int]:
    offers = [
        list(Offer.objects.filter(product=product).values_list("pk", flat=True))
        for product in product_ids
    ]
    if not all(offers):
        raise Refused(_("The offers or the decisions about them changed meanwhile. Look again."))
    return sorted(offer for each in offers for offer in each)
