"""The earlier decisions that an answer would go against."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from catalog.models import Offer
from common.bulk import batches
from matcher import names
from matcher.core.clustering.consistency import Ledger
from matcher.models import Judgement
from matcher.review.questions.items import item_key, pair_of
from matcher.store.offers import rows_touching
from reviews.models import Decision
from reviews.selectors import standing_decisions

EARLIER_SHOWN = 8


class Judged(NamedTuple):
    """A `Judgement`, under the names of its columns."""

    left_id: int
    right_id: int
    same: bool
    identity: list[list[str]]
    were_together: bool
    audited_probability: float | None
    displaced_id: int | None

    @property
    def pair(self) -> tuple[int, int]:
        return self.left_id, self.right_id


@dataclass(frozen=True)
class Contradiction:
    verdict: str
    clashes: list[Judged]
    decisions: list[Decision]

    @property
    def seal(self) -> int:
        return seal([decision.pk for decision in self.decisions])


@dataclass(frozen=True)
class Earlier:
    decision: Decision
    left: Offer
    right: Offer


def clashes_with(ledger: Ledger, offer_ids: Collection[int], *, disputed: int = 0) -> list[Judged]:
    """The judgements about these offers that cannot stand beside what the ledger says."""
    rows, clashes = rows_touching(Judgement.objects.all(), offer_ids, *Judged._fields[2:]), []
    # Where a chain of decisions must break, it breaks at the offer that is in dispute.
    for each in sorted(
        map(Judged._make, rows), key=lambda each: (disputed in each.pair, each.pair)
    ):
        if ledger.contradiction(*each.pair, same=each.same):
            clashes.append(each)
        else:
            ledger.record(*each.pair, same=each.same)
    return clashes


def in_force() -> QuerySet[Decision]:
    return standing_decisions(names.QUEUE).select_related("item", "curator").order_by("pk")


def decisions_about(judged: Iterable[Judged]) -> list[Decision]:
    keys = (item_key(*each.pair) for each in judged)
    return [each for batch in batches(keys) for each in in_force().filter(item__key__in=batch)]


def seal(*seen: object) -> int:
    """A number for what a curator was shown, to notice that it has changed since."""
    return crc32(repr(seen).encode())


def explain_contradiction(one: str, other: str, *, same: bool) -> str:
    """Why the verdict `same` cannot stand, given the names of the two offers that rule it out."""
    if same:
        said = _(
            "This contradicts earlier decisions, by which %(one)s and %(other)s are "
            "different products."
        )
    else:
        said = _(
            "This contradicts earlier decisions, by which %(one)s and %(other)s are one product."
        )
    return said % {"one": one, "other": other}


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
    pairs = [pair_of(each.item) for each in decisions]
    offers = Offer.objects.select_related("seller").in_bulk({pk for two in pairs for pk in two})
    return [
        Earlier(decision, offers[left], offers[right])
        for decision, (left, right) in zip(decisions, pairs, strict=True)
    ]
