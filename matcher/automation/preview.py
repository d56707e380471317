"""What other values of `merge_at` and `review_at` would do. Nothing here writes."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
from django.db.models import Avg, Exists, F, OuterRef, Q, QuerySet

from catalog.models import Offer
from catalog.policies.definitions import AUTO
from catalog.policies.services import PolicyBook
from common.arrays import Flags
from matcher.automation.preview_region import touched_offers
from matcher.core.features.conflicts import Conflict
from matcher.core.graph import split_keys
from matcher.grouping.regrouping import plan_products
from matcher.grouping.rules import AppliedRules, Rules
from matcher.models import CatalogState, Judgement, Merge, Pair, Question
from matcher.review.questions.audit_results import answered_audits
from matcher.review.questions.planning import plan_questions
from matcher.runs.impact import Impact
from matcher.store.offers import Offers, keys_of, rows_touching
from reviews import previews
from reviews.previews import Change, Evidence, Preview, between, in_places, tally

MOST_OFFERS_PLANNED = 5_000
Places = Collection[int | None]


def threshold_in(policies: PolicyBook, category: int | None) -> float:
    """Above 1 where `auto` merges nothing."""
    return Rules(policies).threshold(category)


def count_scores(places: Places, edges: Sequence[float]) -> list[int]:
    # Looking up both offers of every pair takes longer than the counting.
    is_everywhere = set(places) >= set(previews.all_places())
    pairs = Pair.objects.all() if is_everywhere else _pairs_in(places)
    return previews.count_in_bins(pairs, "probability", edges)


def preview(policies: PolicyBook, category: int | None, places: Places) -> Preview:
    saved, tried, impact = Rules(), Rules(policies), Impact(policies)
    pending = CatalogState.load().grouped_under != saved.fingerprint
    offer_ids: set[int] | None
    if pending or tried.uses_siamese:
        # The stored probabilities cannot tell which offers are touched.
        offer_ids = set(Offer.objects.values_list("pk", flat=True)[: MOST_OFFERS_PLANNED + 1])
    else:
        offer_ids = touched_offers(saved, tried, most=MOST_OFFERS_PLANNED)
    if offer_ids is None or len(offer_ids) > MOST_OFFERS_PLANNED:
        changes, is_planned = _by_score(saved, tried, category, places, impact), False
    else:
        changes, is_planned = _planned(offer_ids, saved, tried, category, impact), True
    must_wait = not tried.are_the_first and impact.is_too_much()
    return Preview(
        changes,
        by_score_alone=not is_planned,
        includes_pending=is_planned and pending and any(c.count for c in changes.values()),
        to_approve=(len(impact.products), impact.published) if must_wait else None,
    )


def evidence(policies: PolicyBook, category: int | None, places: Places) -> Evidence:
    saved, tried = Rules().threshold(category), threshold_in(policies, category)
    same_pair = {"left": OuterRef("left"), "right": OuterRef("right")}
    judged = Judgement.objects.filter(_either_in(places))
    answers = judged.filter(audited_probability=None).annotate(
        score=Pair.objects.filter(**same_pair).values("probability")
    )
    unanswered = _pairs_in(places).filter(
        ~Exists(Judgement.objects.filter(**same_pair)),
        probability__gte=tried,
        conflict=Conflict.NONE,
    )
    return Evidence(
        answers=tally(answers.filter(score__gte=tried), right=Q(same=True)),
        between=tally(answers.filter(between("score", saved, tried)), right=Q(same=True)),
        audits=tally(
            answered_audits().filter(_either_in(places), audited_probability__gte=tried),
            right=Q(same=True),
        ),
        estimate=unanswered.aggregate(mean=Avg("probability"))["mean"],
    )


def _planned(
    offer_ids: set[int], saved: Rules, rules: Rules, category: int | None, impact: Impact
) -> dict[str, Change]:
    plan = plan_products(offer_ids=offer_ids, rules=rules)
    pairs, ids = plan.pairs, plan.offer_ids.tolist()
    if not len(pairs):
        none = Change(products=0)
        return {"merged": none, "apart": none, "queued": Change(), "unqueued": Change()}
    impact.add(plan.groups, Offers.load(plan.offer_ids))
    offers = Offers.load(pairs.offers())
    graph = offers.graph(pairs.keys)
    were_together, are_together = (
        each.products[graph.left] == each.products[graph.right]
        for each in (offers, offers.grouped_as(plan.groups))
    )
    # Audits are left out of account, so that no count or example gives one away.
    asked = rows_touching(Question.objects.all(), ids, "reopened", "audited_probability")
    reopened = keys_of([row for row in asked if row[2]])
    was_asked = np.isin(pairs.keys, np.setdiff1d(keys_of(asked), reopened))
    audited = np.isin(pairs.keys, keys_of([row for row in asked if row[3] is not None]))
    was_asked &= ~(were_together & audited)
    *_, chosen = plan_questions(ids, pairs, rules, reopened=reopened, groups=plan.groups)
    is_asked = np.isin(np.arange(len(pairs)), chosen.pairs)
    scores = AppliedRules(rules, offers, graph, pairs).scores
    before, after = (
        (each.threshold(category), each.policies.value("review_at", category))
        for each in (saved, rules)
    )
    merge_at = after[0]
    moved = [new for old, new in zip(before, after, strict=True) if new != old] or after

    def change(changed: Flags, *thresholds: float) -> Change:
        at = np.flatnonzero(changed)
        distances = np.abs(scores[at, None] - np.array(thresholds)).min(axis=1)
        nearest = at[np.argsort(distances, kind="stable")[: previews.EXAMPLES]]
        subjects = np.c_[split_keys(pairs.keys[nearest])].tolist()
        scored = list(zip(scores[nearest].tolist(), subjects, strict=True))
        return Change(len(at), previews.offer_examples(scored))

    def regrouping(changed: Flags) -> Change:
        touched = offers.products[np.r_[graph.left[changed], graph.right[changed]]]
        return replace(change(changed, merge_at), products=len(np.unique(touched)))

    return {
        "merged": regrouping(are_together & ~were_together),
        "apart": regrouping(were_together & ~are_together),
        "queued": change(is_asked & ~was_asked, *moved),
        "unqueued": change(was_asked & ~is_asked, *moved),
    }


def _by_score(
    saved: Rules, tried: Rules, category: int | None, places: Places, impact: Impact
) -> dict[str, Change]:
    def merges(rules: Rules) -> Q:
        merge_at = rules.policies.value("merge_at", category)
        holding = Merge.objects.filter(
            merge_at__gte=Merge.AUTOMATIC if merge_at == AUTO else merge_at
        )
        labels = holding.filter(offer=OuterRef(OuterRef("right"))).values("label")
        stands = Exists(holding.filter(offer=OuterRef("left"), label__in=labels))
        return Q(probability__gte=rules.threshold(category)) | (together & Q(stands))

    def asks(rules: Rules) -> Q:
        return Q(probability__gte=rules.policies.value("review_at", category)) & ~merges(rules)

    def change(changed: Q, *, highest_first: bool) -> Change:
        rows = _pairs_in(places).filter(changed)
        order = F("probability").desc() if highest_first else F("probability").asc()
        nearest = rows.order_by(order).values_list("probability", "left", "right")
        scored = [(score, pair) for score, *pair in nearest[: previews.EXAMPLES]]
        return Change(rows.count(), previews.offer_examples(scored))

    def regrouping(changed: Q, *, highest_first: bool) -> Change:
        ends = ("left__product", "right__product", "left__category", "right__category")
        touched, hidden = set[int](), set(impact.shadowed)
        for one, other, *categories in (
            _pairs_in(places).filter(changed).values_list(*ends).iterator()
        ):
            touched |= {one, other}
            if hidden.isdisjoint(each or 0 for each in categories):
                impact.products |= {one, other}
        return replace(change(changed, highest_first=highest_first), products=len(touched))

    together = Q(left__product=F("right__product"))
    raised = tried.threshold(category) > saved.threshold(category)
    lowered = tried.threshold(category) < saved.threshold(category)
    return {
        "merged": regrouping(merges(tried) & ~merges(saved) & ~together, highest_first=False),
        "apart": regrouping(merges(saved) & ~merges(tried) & together, highest_first=True),
        "queued": change(asks(tried) & ~asks(saved), highest_first=raised),
        "unqueued": change(asks(saved) & ~asks(tried), highest_first=not lowered),
    }


def _either_in(places: Places) -> Q:
    return in_places("left__category", places) | in_places("right__category", places)


def _pairs_in(places: Places) -> QuerySet[Pair]:
    return Pair.objects.filter(_either_in(places))
