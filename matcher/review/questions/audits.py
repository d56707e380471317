"""Random checks, mixed into the queue: of automatic merges, and of pairs that nobody asks about."""

from itertools import groupby, islice
from math import floor
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import F, Q, QuerySet
from numpy.typing import NDArray

from catalog.policies.definitions import AUTO
from catalog.products import membership
from catalog.selectors import suspended_sellers
from common.arrays import Flags, Floats, Ints
from common.bulk import BATCH_SIZE
from common.bulk_numbers import read_numbers
from jobs.locks import lock
from matcher import names
from matcher.core.asking import PRIORITY_STEP, shuffled
from matcher.core.automation.cells import Cell, cell_numbers
from matcher.core.automation.thresholds import LOWEST_THRESHOLD
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import distinct, no_pairs, pair_keys, split_keys
from matcher.grouping.regrouping import plan_products
from matcher.grouping.rules import Rules
from matcher.models import CatalogState, Pair, Question
from matcher.review.questions.askable import unanswered
from matcher.review.questions.audit_results import SAMPLED_FROM, answered_audits, answered_samples
from matcher.review.questions.items import item_key, proposal_for
from matcher.review.questions.planning import drop_questions, refresh_questions
from matcher.store.offers import Offers, id_array, ids_of, keys_of
from matcher.store.pair_table import OFFERS_AT_ONCE
from reviews.selectors import open_items
from reviews.services import propose

OPEN_AT_ONCE, NOTED_AUDITS = 25, 250
# Enough to prove 99%; after that, audits keep pace with new merges.
FIRST_AUDITS = 300
LATER_SHARE = 0.02
# Unasked pairs are sampled only where they may hide so many matches, and up to so many in all.
SAMPLES_AT_ONCE, WORTH_SAMPLING, MOST_SAMPLES = 5, 10, 200

Drawn = list[tuple[int, int, float]]  # two offers and their probability
_APART = ~Q(left__product=F("right__product"))
_SAMPLE = _APART & Q(audited_probability__lt=LOWEST_THRESHOLD)
_COLUMNS = {"left": int, "right": int, "probability": float}


def draw_audits(rules: Rules, *, regrouped: Ints | None = None) -> None:
    """Keep a few open, each placed among the ordinary questions.

    `regrouped` are the offers whose products may have changed since the last draw, if known.
    """
    nothing: tuple[Ints, Floats, int] = no_pairs(), np.empty(0), 0
    merges = samples = nothing
    if rules.policies.value("audit_share"):
        merges, samples = _merges_to_audit(rules, regrouped), _unasked(anew=regrouped is None)
    with transaction.atomic():
        lock(membership.LOCK)
        _open(_spread(_draw(*merges), _draw(*samples)), rules)


def _open_audits() -> QuerySet[Question]:
    return Question.objects.exclude(audited_probability=None).filter(reopened=False)


def _merges_to_audit(rules: Rules, regrouped: Ints | None) -> tuple[Ints, Floats, int]:
    """The pairs to draw from, their probabilities, and how many to draw.

    The first merges in the order of `_draw` are noted, so that until most of them are answered,
    only they and new merges have to be read.
    """
    noted, answered = CatalogState.load().next_audits, answered_audits().count()
    drawn, is_enough = [], False
    if noted and regrouped is not None and len(regrouped) <= OFFERS_AT_ONCE:
        keys, probabilities = _merges(rules, among=np.r_[regrouped, id_array(noted["offers"])])
        early = shuffled(keys) <= noted["until"]
        drawn = _draw(keys[early], probabilities[early], NOTED_AUDITS)
        merges = max(noted["merges"], len(keys))
        is_enough = noted["until"] == 1 or len(drawn) >= OPEN_AT_ONCE
    if not is_enough:
        keys, probabilities = _merges(rules)
        drawn, merges = _draw(keys, probabilities, NOTED_AUDITS), len(keys)
    keys = keys_of(drawn)
    until = shuffled(keys)[-1] if len(drawn) == NOTED_AUDITS else noted["until"] if is_enough else 1
    offers = sorted({row[0] for row in drawn})
    CatalogState.note(next_audits={"offers": offers, "until": until, "merges": merges})
    due = FIRST_AUDITS + int(LATER_SHARE * merges) - answered
    return keys, np.array([row[2] for row in drawn]), min(OPEN_AT_ONCE, due)


def _merges(rules: Rules, *, among: Ints | None = None) -> tuple[Ints, Floats]:
    """The pairs that automation has put together, or would have, had it not backed off."""
    pairs, automation = _auditable(), rules.automation
    merge_at, target = map(rules.policies.value, ("merge_at", "target_precision"))
    may_back_off = merge_at == AUTO and not all(row[1] for row in automation.audits)
    if among is not None:
        # Only these few are then joined to their offers.
        members = membership.offers_of_products(set(Offers.load(distinct(among)).products.tolist()))
        inside = Q(left__among=members, right__among=members)
        own = Pair.objects.filter(Q(left__among=among) | Q(right__among=among))
        own = own.filter(inside | Q(probability__gte=LOWEST_THRESHOLD) if may_back_off else inside)
        pairs = pairs.filter(pk__among=ids_of(own.values_list("pk")))
    found = _read(pairs.exclude(_APART))
    if may_back_off:
        likely = pairs.filter(_APART, probability__gte=LOWEST_THRESHOLD, conflict=Conflict.NONE)
        rows = _read(likely, left__category=int, findings=int)
        cells = cell_numbers(rules.departments.of_each(rows["left__category"]), rows["findings"])
        stopped = np.zeros(len(rows), bool)
        for number in np.unique(cells).tolist():
            cell, scores = Cell.numbered(number), rows["probability"]
            earned = automation.earned_threshold(target, cell) or np.inf
            allowed = automation.threshold(target, cell) or np.inf
            stopped |= (cells == number) & (earned <= scores) & (scores < allowed)
        found = np.r_[found, rows[stopped][list(_COLUMNS)].astype(found.dtype)]
    return pair_keys(found["left"], found["right"]), found["probability"]


def _unasked(*, anew: bool) -> tuple[Ints, Floats, int]:
    """As `_merges_to_audit`. Drawing reads many pairs, so it waits for a run that does too."""
    room = min(SAMPLES_AT_ONCE, MOST_SAMPLES - answered_samples().count())
    if not anew:
        rows = list(
            _open_audits().filter(_SAMPLE).values_list("left", "right", "audited_probability")
        )
        return keys_of(rows), np.array([row[2] for row in rows]), room
    unlikely = Q(probability__gte=SAMPLED_FROM, probability__lt=LOWEST_THRESHOLD)
    found = _read(_auditable().filter(_APART, unlikely).exclude(left__seller=F("right__seller")))
    keys = pair_keys(found["left"], found["right"])
    asked = Question.objects.filter(is_open=True, audited_probability=None)
    hidden = found["probability"][~np.isin(keys, keys_of(asked.values_list("left", "right")))].sum()
    return keys, found["probability"], room * (hidden >= WORTH_SAMPLING)


def _auditable() -> QuerySet[Pair]:
    new = Q(left__imported_product=None) | Q(right__imported_product=None)
    suspended = Q(left__seller__in=suspended_sellers()) | Q(right__seller__in=suspended_sellers())
    return Pair.objects.filter(new, ~suspended, left__withdrawn_at=None, right__withdrawn_at=None)


def _read(pairs: QuerySet[Pair], **more: type) -> NDArray[Any]:
    columns = _COLUMNS | more
    return read_numbers(pairs.values_list(*columns), np.dtype([*columns.items()]))


def _draw(keys: Ints, probabilities: Floats, count: int) -> Drawn:
    """The first undecided pairs in an order that is random but fixed, so that open
    audits stay open.
    """
    order = np.argsort(shuffled(keys))
    drawn: Drawn = []
    for start in range(0, len(order), BATCH_SIZE):
        if len(drawn) >= count:
            break
        batch = order[start : start + BATCH_SIZE]
        batch = batch[unanswered(keys[batch]) & ~_are_barred(keys[batch])]
        left, right = (side.tolist() for side in split_keys(keys[batch]))
        drawn += zip(left, right, probabilities[batch].tolist(), strict=True)
    return drawn[: max(count, 0)]


def _are_barred(keys: Ints) -> Flags:
    # As an audit, a doubted merge would lose its place in the queue.
    asked = Q(audited_probability=None) & (~_APART | Q(is_open=True, score__lt=LOWEST_THRESHOLD))
    barred = Question.objects.filter(Q(reopened=True) | asked, left__among=split_keys(keys)[0])
    return np.isin(keys, keys_of(barred.values_list("left", "right")))


def _spread(merges: Drawn, samples: Drawn) -> Drawn:
    """The samples, evenly among the audits of merges."""
    every = OPEN_AT_ONCE / SAMPLES_AT_ONCE
    places = [*range(len(merges)), *(every * (at + 0.5) for at in range(len(samples)))]
    return [row for _, row in sorted(zip(places, [*merges, *samples], strict=True))]


def _open(drawn: Drawn, rules: Rules) -> None:
    pairs = {row[:2] for row in drawn}
    asked = _open_audits().values_list("left", "right", "id")
    _end([row for row in asked if row[:2] not in pairs], rules)
    share = rules.policies.value("audit_share")
    between = (1 - share) / share if share else 0
    ordinary = open_items(names.QUEUE).exclude(key__in=[item_key(*pair) for pair in pairs])
    # A product's screen is one question, however many pairs it has.
    screens = groupby(
        ordinary.values_list("priority", flat=True), lambda p: floor(p / PRIORITY_STEP)
    )
    priorities = [next(own) for _, own in islice(screens, int(between * len(drawn)) + 1)]
    offers = Offers.load(np.unique([row[0] for row in drawn]).astype(np.int64))
    categories = dict(zip(offers.ids.tolist(), offers.categories.tolist(), strict=True))
    proposals = []
    for number, (left, right, probability) in enumerate(drawn, start=1):
        place = int(between * number)
        priority = priorities[place] + PRIORITY_STEP / 20 if place < len(priorities) else 0
        category = categories[left]
        proposals.append(
            proposal_for(
                left, right, priority=priority, score=probability, category=category, audit=True
            )
        )
        Question.objects.update_or_create(
            left_id=left,
            right_id=right,
            defaults={"audited_probability": probability, "is_open": True},
        )
    propose(kind=names.QUEUE, proposals=proposals)


def _end(questions: list[tuple[int, int, int]], rules: Rules) -> None:
    """A pair that is no longer merged may now be worth an ordinary question."""
    if questions:
        drop_questions(questions)
        plan = plan_products(offer_ids=[o for row in questions for o in row[:2]], rules=rules)
        refresh_questions(offer_ids=plan.offer_ids, pairs=plan.pairs, rules=rules)
