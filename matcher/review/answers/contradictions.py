"""The earlier decisions that an answer on the desk would go against."""

from dataclasses import dataclass
from typing import Any

from catalog.models import Offer
from matcher import names
from matcher.core.clustering.consistency import Ledger
from matcher.review.answers.displacing import clashes_with, decisions_about, seal
from reviews.models import Decision

EARLIER_SHOWN = 8


@dataclass(frozen=True)
class Contradiction:
    verdict: str
    clashes: list[Any]
    decisions: list[Decision]

    @property
    def seal(self) -> int:
        return seal([decision.pk for decision in self.decisions])


@dataclass(frozen=True)
class Earlier:
    decision: Decision
    left: Offer
    right: Offer


def contradiction_of(left: int, right: int) -> Contradiction | None:
    """Two products can be contradicted only by "same", and one only by "different"."""
    members = Offer.objects.filter(product__offers__in=(left, right))
    products = dict(members.values_list("pk", "product"))
    same, ledger = products[left] != products[right], Ledger()
    for other in products if same else [right]:
        ledger.record(left, other, same=same)
    if clashes := clashes_with(ledger, products, disputed=right):
        verdict = names.SAME if same else names.DIFFERENT
        return Contradiction(verdict, clashes, decisions_about(clashes))
    return None


def with_offers(decisions: list[Decision]) -> list[Earlier]:
    pairs = [(each.item.payload["left"], each.item.payload["right"]) for each in decisions]
    offers = Offer.objects.select_related("seller").in_bulk({pk for two in pairs for pk in two})
    return [
        Earlier(decision, offers[left], offers[right])
        for decision, (left, right) in zip(decisions, pairs, strict=True)
    ]
