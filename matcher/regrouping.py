"""How products follow from imported groups, decisions, standing merges, scores and policy."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from django.db import transaction

from catalog import products
from catalog.bulk import batches
from catalog.products import Cause
from jobs.locks import lock
from matcher.bystanders import kept_apart
from matcher.core.graph import members_of, split_keys
from matcher.core.listing import Ints
from matcher.grouping.merges import StandingMerges
from matcher.imported_groups import knowledge_with_partings
from matcher.listings import Offers, id_array, keys_of, rows_touching
from matcher.models import Judgement, OfferState, Question
from matcher.pair_table import PairTable
from matcher.passengers import planner_for
from matcher.pins import Keeping
from matcher.queue.questions import refresh_questions
from matcher.rules import AppliedRules, Rules
from matcher.withholding import is_withheld

REGROUPED_AT_ONCE = 20_000


@dataclass(frozen=True)
class Plan:
    offer_ids: Ints
    groups: list[list[int]]
    pairs: PairTable  # all that touch these offers
    # Brings the stored merges into line with the groups, for this cause.
    store_merges: Callable[[Cause], None]


def plan_products(
    *,
    offer_ids: Iterable[int],
    rules: Rules,
    decided: Collection[int] = (),
    keeping: Keeping | None = None,
) -> Plan:
    """The groups that these offers, and all that could share a product with them, should form."""
    keeping = keeping or Keeping()
    region, touching = _region(id_array(offer_ids), None if keeping.everything else rules)
    offers = Offers.load(region)
    pairs = touching.select(offers.hold_both(touching.keys))
    graph = offers.graph(pairs.keys)
    applied = AppliedRules(rules, offers, graph, pairs)
    waiting = Question.objects.filter(held=True).values_list("left", "right")
    held = keys_of([*waiting, *kept_apart(region.tolist())])
    homes, unlinked = keeping.apply_to(offers, graph)
    housed = replace(offers, products=np.where(homes, homes, offers.products))
    free = np.setdiff1d(id_array(decided), region[homes != 0])
    known = knowledge_with_partings(offers)
    plan_groups = partial(
        planner_for(housed, decided=free.tolist()),
        graph,
        np.where(unlinked, 0, applied.merge_scores),
        known=known,
        thresholds=applied.thresholds,
        relisting=rules.relisting(offers.sellers),
        held=offers.local(held),
        may_join=applied.may_join,
        homes=homes,
    )
    merges = StandingMerges(housed, graph, applied, undone=decided if keeping.undone else ())
    groups = merges.plan(plan_groups)

    def store_merges(cause: Cause) -> None:
        merges.follow(groups)
        # Only a run has scores that follow the answers in force. Others may rest on an undone one.
        if cause.source == "run":
            merges.record(groups, known=known.groups, frozen=homes != 0)

    members = [region[members].tolist() for members in members_of(groups).values()]
    return Plan(region, members, touching, store_merges)


@transaction.atomic
def regroup(
    *,
    offer_ids: Iterable[int],
    cause: Cause,
    rules: Rules | None = None,
    undone: Collection[int] = (),
    keeping: Keeping | None = None,
) -> Plan:
    """Plan, apply the plan, and bring the queue into line with it.

    Only a run applies scores and policies that are withheld. Any other cause then changes just what
    the decisions demand, and reverses the moves of the `undone` ones.
    """
    lock(products.LOCK)
    rules, offer_ids = rules or Rules(), list(offer_ids)
    withheld = keeping is None and cause.source != "run" and is_withheld(rules)
    plan = plan_products(
        offer_ids=offer_ids,
        rules=rules,
        decided=offer_ids if cause.source == "decision" else (),
        keeping=keeping or Keeping(everything=withheld, undone=undone),
    )
    products.apply_groups(groups=plan.groups, cause=cause)
    plan.store_merges(cause)
    refresh_questions(offer_ids=plan.offer_ids, pairs=plan.pairs, rules=rules)
    for batch in batches(plan.offer_ids.tolist() if withheld else ()):
        OfferState.objects.filter(offer__in=batch).update(grouped=False)
    return plan


def _region(seeds: Ints, rules: Rules | None) -> tuple[Ints, PairTable]:
    """Without rules, scores tie nothing."""
    region, pairs = seeds[:0], PairTable.empty()
    while len(seeds):
        seeds = np.setdiff1d(
            id_array(products.related_memberships(products.memberships(seeds.tolist()))), region
        )
        region = np.union1d(region, seeds)
        found = PairTable.touching(seeds)
        pairs.merge(found)
        confirmed = keys_of(rows_touching(Judgement.objects.filter(same=True), seeds.tolist()))
        ties = np.r_[found.keys[rules.may_merge(found)], confirmed] if rules else confirmed
        seeds = np.setdiff1d(np.union1d(*split_keys(ties)), region)
    return region, pairs
