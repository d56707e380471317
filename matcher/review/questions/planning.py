"""Keeps the review queue to the pairs that are still worth asking about."""

from collections.abc import Collection, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np

from catalog.products import membership
from common.arrays import Ints
from common.bulk import batches, insert_rows, update_rows
from matcher import names
from matcher.core.asking import Questions, choose_pairs, prioritise
from matcher.core.clustering.import_checks import Check, with_checks_first
from matcher.core.graph import Graph, no_pairs, split_keys
from matcher.grouping.doubts import plan_doubts
from matcher.grouping.imported_groups import plan_checks
from matcher.grouping.rules import AppliedRules, Rules
from matcher.models import Question
from matcher.review.questions.askable import closed_pairs, find_askable
from matcher.review.questions.items import is_blind, item_key, proposal_of
from matcher.review.questions.top_up import top_up
from matcher.store.offers import Offers, id_array, keys_of, rows_touching
from matcher.store.pair_table import PairTable
from reviews.services import propose, withdraw
from reviews.traffic import traffic_of

_ASKED = ("priority", "score", "category_id", "department", "reason", "sides")


def refresh_questions(*, offer_ids: Ints, pairs: PairTable, rules: Rules) -> None:
    """For whole products and every pair that touches them.

    Reopened pairs stay as they are. So do audits, unless the model now doubts that very pair.
    """
    ids, columns = offer_ids.tolist(), ("id", "reopened", "audited_probability", "is_open")
    asked = rows_touching(Question.objects.all(), ids, *columns, *_ASKED)
    reopened = keys_of([row for row in asked if row[3]])
    audits = {row[:2]: row[2] for row in asked if not row[3] and row[4] is not None}
    offers, graph, checks, chosen = plan_questions(
        ids, pairs, rules, reopened=reopened, audits=keys_of(audits)
    )

    categories = offers.categories[graph.left[chosen.pairs]]
    details = [
        (check.reason, check.sides and [offers.ids[side].tolist() for side in check.sides])
        for check in checks
    ]
    planned = zip(
        zip(*(side.tolist() for side in split_keys(pairs.keys[chosen.pairs])), strict=True),
        chosen.priorities.round(9).tolist(),
        chosen.scores.round(5).tolist(),
        (category or None for category in categories.tolist()),
        rules.departments.of_each(categories).tolist(),
        chain(details, repeat(("", None))),
        strict=False,
    )
    wanted = {pair: (*values, *detail) for pair, *values, detail in planned}
    ordinary = {row[:2]: row for row in asked if not row[3] and row[4] is None}
    drop_questions([(*pair, pk) for pair, pk in audits.items() if pair in wanted])
    drop_questions([row for pair, row in ordinary.items() if pair not in wanted])
    changed = [row for pair, row in ordinary.items() if wanted.get(pair, row[6:]) != row[6:]]
    update_rows(Question, _ASKED, ((row[2], *wanted[row[:2]]) for row in changed))
    insert_rows(
        Question,
        ["left_id", "right_id", "reopened", "vetoed", "is_open", *_ASKED],
        (
            (*pair, False, False, False, *row)
            for pair, row in wanted.items()
            if pair not in ordinary
        ),
    )
    still_open = (row[2] for pair, row in ordinary.items() if row[5] and pair in wanted)
    for batch in batches(still_open):
        propose(kind=names.QUEUE, proposals=map(proposal_of, Question.objects.filter(pk__in=batch)))
    touched = rules.departments.of_each(offers.categories)
    top_up(departments=set(touched.tolist()), of=len(rules.departments))


def follow_families(
    *, settled: Collection[tuple[int, int, int]], loosened: Collection[int]
) -> None:
    """Drop the `settled` questions, and ask anew about the products that are `loosened`."""
    drop_questions(settled)
    offer_ids = id_array(membership.related_memberships(membership.offers_of_products(loosened)))
    refresh_questions(offer_ids=offer_ids, pairs=PairTable.touching(offer_ids), rules=Rules())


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
    closed = np.r_[kept, closed_pairs(ids)]
    offers = Offers.load(np.union1d(pairs.offers(), np.r_[split_keys(closed)]))
    offers = offers.grouped_as(groups)
    graph = offers.graph(pairs.keys)
    applied = AppliedRules(rules, offers, graph, pairs)

    left, right = offers.products[graph.left], offers.products[graph.right]
    visible, may_be_one, askable = find_askable(
        offers, graph, applied, closed=offers.product_keys(closed)
    )
    floors = applied.review_floors
    at, means = choose_pairs(left, right, applied.scores, floors=floors, askable=askable)
    ends = [side.tolist() for side in split_keys(pairs.keys[at])]
    traffic = traffic_of(chain(*ends))
    priorities = prioritise(
        left[at],
        right[at],
        means,
        barred=applied.merge_scores[at] == 0,
        traffic=np.array([[traffic.get(offer, 0) for offer in side] for side in ends]).sum(axis=0),
        alone=np.array([*map(is_blind, *ends)], bool),
        automation=rules.automation,
    )
    chosen = Questions(at, means, priorities)
    checks = plan_checks(
        offers, graph, pairs, floors=floors, visible=visible, may_be_one=may_be_one, waiting=kept
    )
    waiting = np.r_[offers.local(reopened), graph.keys[[c.pair for c in checks if c.sides]]]
    checks += plan_doubts(offers, graph, applied, visible=visible, waiting=waiting)
    return offers, graph, checks, with_checks_first(chosen, checks)


def drop_questions(rows: Collection[tuple[Any, ...]]) -> None:
    """Each row begins with the left offer, the right offer and the question's id."""
    withdraw(kind=names.QUEUE, keys=[item_key(row[0], row[1]) for row in rows])
    for batch in batches(rows):
        Question.objects.filter(pk__in=[row[2] for row in batch]).delete()
