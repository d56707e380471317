"""How products follow from imported groups, decisions, stored scores and policy."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from django.db import transaction

from catalog import products
from catalog.products import Cause
from jobs.locks import lock
from matcher.bystanders import kept_apart
from matcher.core.graph import members_of, split_keys
from matcher.core.listing import Ints
from matcher.imported_groups import knowledge_with_partings
from matcher.listings import Offers, id_array, keys_of, rows_touching
from matcher.models import Judgement, Question
from matcher.pair_table import PairTable
from matcher.passengers import planner_for
from matcher.questions import refresh_questions
from matcher.rules import AppliedRules, Rules


@dataclass(frozen=True)
class Plan:
    offer_ids: Ints
    groups: list[list[int]]
    pairs: PairTable  # all that touch these offers


def plan_products(*, offer_ids: Iterable[int], rules: Rules, by_decision: bool = False) -> Plan:
    """The groups that these offers, and all that could share a product with them, should form."""
    seeds = id_array(offer_ids)
    region, touching = _region(seeds, rules)
    offers = Offers.load(region)
    pairs = touching.select(offers.hold_both(touching.keys))
    graph = offers.graph(pairs.keys)
    applied = AppliedRules(rules, offers, graph, pairs)
    waiting = Question.objects.filter(held=True).values_list("left", "right")
    held = keys_of([*waiting, *kept_apart(region.tolist())])
    plan_groups = planner_for(offers, decided=seeds.tolist() if by_decision else ())
    groups = plan_groups(
        graph,
        applied.merge_scores,
        known=knowledge_with_partings(offers),
        thresholds=applied.thresholds,
        relisting=rules.relisting(offers.sellers),
        held=offers.local(held),
        may_join=applied.may_join,
    )
    return Plan(
        region, [region[members].tolist() for members in members_of(groups).values()], touching
    )


@transaction.atomic
def regroup(*, offer_ids: Iterable[int], cause: Cause, rules: Rules | None = None) -> Plan:
    """Plan, apply the plan, and bring the queue into line with it."""
    lock(products.LOCK)
    rules = rules or Rules()
    plan = plan_products(offer_ids=offer_ids, rules=rules, by_decision=cause.source == "decision")
    products.apply_groups(groups=plan.groups, cause=cause)
    refresh_questions(offer_ids=plan.offer_ids, pairs=plan.pairs, rules=rules)
    return plan


def _region(seeds: Ints, rules: Rules) -> tuple[Ints, PairTable]:
    region, pairs = seeds[:0], PairTable.of([])
    while len(seeds):
        seeds = np.setdiff1d(
            id_array(products.related_memberships(products.memberships(seeds.tolist()))), region
        )
        region = np.union1d(region, seeds)
        found = PairTable.touching(seeds)
        pairs.merge(found)
        confirmed = keys_of(rows_touching(Judgement.objects.filter(same=True), seeds.tolist()))
        ties = np.r_[found.keys[rules.may_merge(found)], confirmed]
        seeds = np.setdiff1d(np.union1d(*split_keys(ties)), region)
    return region, pairs
