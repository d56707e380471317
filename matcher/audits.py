"""Random checks of automatic merges, mixed into the queue."""

import numpy as np
from django.db import transaction
from django.db.models import F, Q

from catalog import products
from catalog.bulk import BATCH_SIZE
from catalog.bulk_numbers import read_numbers
from catalog.policies import AUTO
from catalog.selectors import suspended_sellers
from jobs.locks import lock
from matcher import names
from matcher.core.conflicts import Conflict
from matcher.core.graph import no_pairs, pair_keys, split_keys
from matcher.core.listing import Floats, Ints
from matcher.judgements import ledger_around
from matcher.listings import Offers, keys_of
from matcher.models import Judgement, Pair, Question
from matcher.pair_table import OFFERS_AT_ONCE
from matcher.questions import drop_questions, item_key, proposal_for, refresh_questions
from matcher.regrouping import plan_products
from matcher.rules import Rules
from reviews.selectors import open_items
from reviews.services import propose

OPEN_AT_ONCE = 25
# Enough to prove 99%; after that, audits keep pace with new merges.
FIRST_AUDITS = 300
LATER_SHARE = 0.02
# Only the latest count, so that a model that has improved is not held to its predecessors' errors.
AUDITS_THAT_COUNT = 500


def audit_results() -> list[tuple[float, bool]]:
    """The probability that each audited pair had, and whether its merge was right."""
    audited = Judgement.objects.exclude(audited_probability=None).order_by("-pk")
    rows = audited.values_list("audited_probability", "same")[:AUDITS_THAT_COUNT]
    return [(probability or 0, same) for probability, same in rows]


def draw_audits(rules: Rules, *, regrouped: Ints | None = None) -> None:
    """Keep a few audits open, each placed among the ordinary questions.

    `regrouped` are the offers whose products may have changed since the last draw, if known.
    """
    share = rules.policies.value("audit_share")
    if share and regrouped is not None and len(regrouped) <= OFFERS_AT_ONCE:
        # A full set of open audits leads the order of `_draw`, so only new merges can displace one.
        audits = Question.objects.exclude(audited_probability=None).filter(reopened=False)
        leading = keys_of(audits.values_list("left", "right"))
        if len(leading) == OPEN_AT_ONCE:
            keys, probabilities = _merges(rules, among=np.r_[regrouped, split_keys(leading)[0]])
            if np.isin(leading, keys).all():
                return _open_audits(keys, probabilities, OPEN_AT_ONCE, rules)
    keys, probabilities = _merges(rules) if share else (no_pairs(), np.empty(0))
    done = Judgement.objects.exclude(audited_probability=None).count()
    room = min(OPEN_AT_ONCE, FIRST_AUDITS + int(LATER_SHARE * len(keys)) - done)
    return _open_audits(keys, probabilities, room, rules)


@transaction.atomic
def _open_audits(keys: Ints, probabilities: Floats, room: int, rules: Rules) -> None:
    lock(products.LOCK)
    share = rules.policies.value("audit_share")
    asked = list(
        Question.objects.exclude(audited_probability=None).values_list(
            "left", "right", "id", "reopened"
        )
    )
    # As an audit, a doubted merge would lose its place in the queue.
    doubted = Q(audited_probability=None, left__product=F("right__product"))
    barred = Question.objects.filter(Q(reopened=True) | doubted).values_list("left", "right")
    drawn = _draw(keys, max(room, 0), barred=keys_of(barred))
    pairs = list(zip(*(side.tolist() for side in split_keys(keys[drawn])), strict=True))

    _end_audits([row[:3] for row in asked if not row[3] and row[:2] not in pairs], rules)
    ordinary = open_items(names.QUEUE).exclude(key__in=[item_key(*pair) for pair in pairs])
    between = (1 - share) / share if share else 0
    priorities = list(ordinary.values_list("priority", flat=True)[: int(between * len(pairs)) + 1])
    offers = Offers.load(np.unique(split_keys(keys[drawn])[0]))
    categories = dict(zip(offers.ids.tolist(), offers.categories.tolist(), strict=True))
    proposals = []
    for number, (pair, probability) in enumerate(
        zip(pairs, probabilities[drawn].tolist(), strict=True)
    ):
        place = int(between * (number + 1))
        priority = priorities[place] + 1e-5 if place < len(priorities) else 0
        proposals.append(
            proposal_for(
                *pair,
                priority=priority,
                score=probability,
                category=categories[pair[0]],
                audit=True,
            )
        )
        Question.objects.update_or_create(
            left_id=pair[0], right_id=pair[1], defaults={"audited_probability": probability}
        )
    propose(kind=names.QUEUE, proposals=proposals)


def _end_audits(questions: list[tuple[int, int, int]], rules: Rules) -> None:
    """A pair that is no longer merged may now be worth an ordinary question."""
    if questions:
        drop_questions(questions)
        plan = plan_products(offer_ids=[o for row in questions for o in row[:2]], rules=rules)
        refresh_questions(offer_ids=plan.offer_ids, pairs=plan.pairs, rules=rules)


def _merges(rules: Rules, *, among: Ints | None = None) -> tuple[Ints, Floats]:
    """The pairs that automation has put together, or would have, had it not backed off."""
    merged = Q(left__product=F("right__product"))
    target = rules.policies.value("target_precision")
    earned = rules.automation.earned_threshold(target)
    if rules.policies.value("merge_at") == AUTO and earned != rules.automation.threshold(target):
        merged |= Q(probability__gte=earned, conflict=Conflict.NONE)
    new = Q(left__imported_product=None) | Q(right__imported_product=None)
    suspended = Q(left__seller__in=suspended_sellers()) | Q(right__seller__in=suspended_sellers())
    rows = Pair.objects.filter(merged, new, ~suspended).values_list("left", "right", "probability")
    if among is not None:
        rows = rows.filter(Q(left__among=among) | Q(right__among=among))
    found = read_numbers(rows, np.dtype([("left", int), ("right", int), ("probability", float)]))
    return pair_keys(found["left"], found["right"]), found["probability"]


def _draw(keys: Ints, count: int, *, barred: Ints) -> Ints:
    """The first undecided pairs in an order that is random but fixed, so that open
    audits stay open.
    """
    mixed = keys.astype(np.uint64)
    for _ in range(2):
        mixed = (mixed ^ mixed >> np.uint64(31)) * np.uint64(0x9E3779B97F4A7C15)
    order = np.argsort(mixed)
    order = order[~np.isin(keys[order], barred)]
    drawn: list[int] = []
    for start in range(0, len(order), BATCH_SIZE):
        if len(drawn) >= count:
            break
        batch = order[start : start + BATCH_SIZE]
        left, right = (side.tolist() for side in split_keys(keys[batch]))
        ledger = ledger_around({*left, *right})
        drawn += [
            at
            for at, *pair in zip(batch.tolist(), left, right, strict=True)
            if not ledger.settles(*pair)
        ]
    return np.array(drawn[:count], np.int64)
