"""How products follow from imported groups, decisions, standing merges, scores and policy."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from django.db import transaction

from catalog.products import membership
from catalog.products.membership import Cause
from common.arrays import Ints
from common.bulk import batches
from jobs.locks import lock
from matcher.core.clustering.partitions import in_either
from matcher.core.graph import members_of, split_keys
from matcher.grouping import must_links
from matcher.grouping.cannot_links import kept_apart
from matcher.grouping.frozen import Keeping, planner_for
from matcher.grouping.ids import rightful_ids
from matcher.grouping.imported_groups import knowledge_with_partings
from matcher.grouping.merges import StandingMerges, forget_merges_during
from matcher.grouping.rules import AppliedRules, Rules
from matcher.models import Judgement, OfferState, Question
from matcher.review.questions.planning import refresh_questions
from matcher.store.neighbourhoods import require_locked
from matcher.store.offers import Offers, id_array, keys_of, rows_touching
from matcher.store.pair_table import PairTable

REGROUPED_AT_ONCE = 20_000


@dataclass(frozen=True)
class Answer:
    decision: int  # the first, if it has several
    kept: Collection[int] = ()  # offers of the parts that the curator kept


@dataclass(frozen=True)
class Plan:
    offer_ids: Ints
    groups: list[list[int]]
    pairs: PairTable  # all that touch these offers
    # Writes the products and their merges, given the cause and the answer that it is, if any.
    apply: Callable[[Cause, Answer | None], None]


def plan_products(
    *,
    offer_ids: Iterable[int],
    rules: Rules,
    decided: Collection[int] = (),
    keeping: Keeping | None = None,
) -> Plan:
    """The groups that these offers, and all that could share a product with them, should form."""
    keeping = keeping or Keeping()
    seeds = id_array(offer_ids)
    if keeping.free:
        near = PairTable.touching(id_array(keeping.free))
        seeds = np.union1d(seeds, near.select(rules.may_merge(near)).offers())
    region, touching = _region(seeds, None if keeping.everything else rules)
    offers = Offers.load(region)
    pairs = touching.select(offers.hold_both(touching.keys))
    graph = offers.graph(pairs.keys)
    applied = AppliedRules(rules, offers, graph, pairs)
    waiting = Question.objects.filter(vetoed=True).values_list("left", "right")
    cannot_link = keys_of([*waiting, *kept_apart(region.tolist())])
    homes, unlinked = keeping.apply_to(offers, graph)
    housed = replace(offers, products=np.where(homes, homes, offers.products))
    free = np.setdiff1d(id_array(decided), region[homes != 0])
    known, undone = knowledge_with_partings(offers), decided if keeping.undone else ()
    linked = must_links.linked(offers, undone=undone)
    plan_groups = partial(
        planner_for(housed, decided=free.tolist()),
        graph,
        np.where(unlinked, 0, applied.merge_scores),
        known=known,
        thresholds=applied.thresholds,
        relisting=rules.relisting(offers.sellers),
        cannot_link=offers.local(cannot_link),
        may_join=applied.may_join,
        homes=homes,
        linked=linked,
    )
    merges = StandingMerges(housed, graph, applied, undone=undone)
    groups = merges.plan(plan_groups)
    members = [region[members].tolist() for members in members_of(groups).values()]

    def apply(cause: Cause, answer: Answer | None) -> None:
        claims = rightful_ids(
            members,
            dict(zip(region.tolist(), offers.products.tolist(), strict=True)),
            kept=answer.kept if answer else (),
            undone=keeping.undone,
            homes=keeping.homes,
            lapsed=merges.lapsed_since(),
        )
        membership.leave_ids_with(claims, groups=members)
        membership.apply_groups(groups=members, cause=cause)
        merges.follow(groups)
        # After an undo or a revert, the scores may still rest on what was reversed.
        if answer or cause.source == "run":
            merges.record(
                groups,
                known=in_either(known.groups, linked),
                frozen=homes != 0,
                answer=answer.decision if answer else None,
            )

    return Plan(region, members, touching, apply)


@transaction.atomic(savepoint=False)
def regroup(
    *,
    offer_ids: Iterable[int],
    cause: Cause,
    rules: Rules | None = None,
    answer: Answer | None = None,
    undone: Collection[int] = (),
    keeping: Keeping | None = None,
) -> Plan:
    """Plan, apply the plan, and bring the queue into line with it.

    Only a run applies scores and policies that are withheld. Any other cause then changes just what
    the decisions demand, and reverses the moves of the `undone` ones.
    """
    lock(membership.LOCK)
    rules, offer_ids = rules or Rules(), [*offer_ids, *forget_merges_during(undone)]
    withheld = keeping is None and cause.source != "run" and rules.are_withheld
    plan = plan_products(
        offer_ids=offer_ids,
        rules=rules,
        decided=offer_ids if cause.source == "decision" else (),
        keeping=keeping or Keeping(everything=withheld, undone=undone),
    )
    require_locked(plan.offer_ids, plan.pairs)
    plan.apply(cause, answer)
    refresh_questions(offer_ids=plan.offer_ids, pairs=plan.pairs, rules=rules)
    for batch in batches(plan.offer_ids.tolist() if withheld else ()):
        OfferState.objects.filter(offer__in=batch).update(grouped=False)
    return plan


def _region(seeds: Ints, rules: Rules | None) -> tuple[Ints, PairTable]:
    """Without rules, scores tie nothing."""
    region, pairs = seeds[:0], PairTable.empty()
    while len(seeds):
        seeds = np.setdiff1d(
            id_array(membership.related_memberships(membership.memberships(seeds.tolist()))), region
        )
        region = np.union1d(region, seeds)
        found = PairTable.touching(seeds)
        pairs.merge(found)
        confirmed = keys_of(rows_touching(Judgement.objects.filter(same=True), seeds.tolist()))
        ties = np.r_[found.keys[rules.may_merge(found)], confirmed] if rules else confirmed
        seeds = np.setdiff1d(np.union1d(*split_keys(ties)), region)
    return region, pairs
