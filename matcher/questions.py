"""Keeps the review queue to the pairs that are still worth asking about."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from zlib import crc32

import numpy as np

from catalog.bulk import batches, insert_rows
from catalog.models import Offer
from matcher import names
from matcher.answers.unclear import unclear_pairs
from matcher.core.asking import Questions, choose_questions
from matcher.core.graph import Graph, no_pairs, pair_keys, positions, split_keys
from matcher.core.import_checks import Check, with_checks_first
from matcher.core.listing import Ints
from matcher.grouping.doubts import plan_doubts
from matcher.imported_groups import plan_checks
from matcher.listings import Offers, keys_of, rows_touching
from matcher.models import Judgement, Question
from matcher.pair_table import PairTable
from matcher.passengers import passengers_among
from matcher.rules import AppliedRules, Rules
from reviews.services import Proposal, propose, withdraw

# This share of ordinary pairs is shown without its score too, or audits would stand out.
ONE_BLIND_IN = 5


def item_key(left: int, right: int) -> str:
    return f"{left}-{right}"


def proposal_for(
    left: int,
    right: int,
    *,
    priority: float,
    score: float,
    category: int | None,
    audit: bool = False,
) -> Proposal:
    key = item_key(left, right)
    payload = {
        "left": left,
        "right": right,
        "blind": audit or crc32(key.encode()) % ONE_BLIND_IN == 0,
    }
    return Proposal(
        key, round(priority, 5), round(score, 5), category or None, payload, (left, right)
    )


def refresh_questions(*, offer_ids: Ints, pairs: PairTable, rules: Rules) -> None:
    """For whole products and every pair that touches them.

    Reopened pairs stay as they are. So do audits, unless the model now doubts that very pair.
    """
    ids = offer_ids.tolist()
    asked = rows_touching(Question.objects.all(), ids, "id", "reopened", "audited_probability")
    reopened = keys_of([row for row in asked if row[3]])
    audits = {row[:2]: row[2] for row in asked if not row[3] and row[4] is not None}
    offers, graph, checks, chosen = plan_questions(
        ids, pairs, rules, reopened=reopened, audits=keys_of(audits)
    )

    wanted = list(
        zip(*(side.tolist() for side in split_keys(pairs.keys[chosen.pairs])), strict=True)
    )
    categories = offers.categories[graph.left[chosen.pairs]].tolist()
    details = zip(
        wanted, chosen.priorities.tolist(), chosen.scores.tolist(), categories, strict=True
    )
    proposals = [
        proposal_for(*pair, priority=priority, score=score, category=category)
        for pair, priority, score, category in details
    ]
    for at, check in enumerate(checks):
        proposals[at] = _as_check(proposals[at], check, offers)
    propose(kind=names.QUEUE, proposals=proposals)
    ordinary = {row[:2]: row[2] for row in asked if not row[3] and row[4] is None}
    for batch in batches(audits[pair] for pair in wanted if pair in audits):
        Question.objects.filter(pk__in=batch).delete()
    new = [(*pair, False, False) for pair in wanted if ordinary.pop(pair, None) is None]
    insert_rows(Question, ["left_id", "right_id", "reopened", "held"], new)
    drop_questions([(*pair, pk) for pair, pk in ordinary.items()])


def _as_check(proposal: Proposal, check: Check, offers: Offers) -> Proposal:
    """Never blind: the curator has to know that the answer changes a product that stands."""
    payload = proposal.payload | {"blind": False}
    if check.sides:
        payload[names.SIDES] = [offers.ids[side].tolist() for side in check.sides]
    return replace(proposal, payload=payload, reason=check.reason)


def plan_questions(
    ids: list[int],
    pairs: PairTable,
    rules: Rules,
    *,
    reopened: Ints,
    audits: Ints | None = None,
    groups: Sequence[list[int]] = (),
) -> tuple[Offers, Graph, list[Check], Questions]:
    """What to ask beside the pairs given, with `groups` in place of their offers' products.

    The questions begin with those of the checks of imported and merged products.
    """
    kept = np.r_[reopened, no_pairs() if audits is None else audits]
    apart = keys_of(rows_touching(Judgement.objects.filter(same=False), ids))
    closed = np.r_[kept, apart, unclear_pairs(ids)]
    offers = Offers.load(np.union1d(pairs.offers(), np.r_[split_keys(closed)]))
    offers = offers.grouped_as(groups)
    graph = offers.graph(pairs.keys)
    applied = AppliedRules(rules, offers, graph, pairs)

    left, right = offers.products[graph.left], offers.products[graph.right]
    closed_products = pair_keys(
        *(offers.products[positions(offers.ids, side)] for side in split_keys(closed))
    )
    imported = np.unique(offers.products[offers.imported > 0])
    withdrawn = np.isin(offers.ids, _withdrawn(offers.ids.tolist())) | passengers_among(offers)
    visible = ~(withdrawn[graph.left] | withdrawn[graph.right])
    may_be_one = visible & ~(np.isin(pair_keys(left, right), closed_products) | applied.discarded)
    floors = applied.review_floors
    askable = may_be_one & ~(np.isin(left, imported) & np.isin(right, imported))
    chosen = choose_questions(left, right, applied.scores, floors=floors, askable=askable)
    checks = plan_checks(
        offers, graph, pairs, floors=floors, visible=visible, may_be_one=may_be_one, waiting=kept
    )
    waiting = np.r_[offers.local(reopened), graph.keys[[c.pair for c in checks if c.sides]]]
    checks += plan_doubts(offers, graph, applied, visible=visible, waiting=waiting)
    return offers, graph, checks, with_checks_first(chosen, checks)


def _withdrawn(offer_ids: list[int]) -> list[int]:
    withdrawn = Offer.objects.exclude(withdrawn_at=None).values_list("pk", flat=True)
    return [pk for batch in batches(offer_ids) for pk in withdrawn.filter(pk__in=batch)]


def drop_questions(rows: Collection[tuple[int, ...]]) -> None:
    """Each row begins with the left offer, the right offer and the question's id."""
    withdraw(kind=names.QUEUE, keys=[item_key(row[0], row[1]) for row in rows])
    for batch in batches(rows):
        Question.objects.filter(pk__in=[row[2] for row in batch]).delete()
