"""A run that would change too much awaits an admin, who approves or discards it.

Meanwhile the products stay as they are. A new offer goes where both the present policies and those
of the last run that went ahead would put it, unless it is part of a flood.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from access.models import User
from catalog.models import Category, Move, Offer
from catalog.policies.definitions import DEFINITIONS, format_value
from catalog.policies.services import PolicyBook
from common.arrays import Ints
from common.errors import Refused
from common.progress import Progress
from engines.versions.models import ModelVersion
from jobs.locks import lock
from jobs.services import request_job
from matcher import names
from matcher.core.automation.thresholds import PRACTICALLY_CERTAIN
from matcher.core.clustering.partitions import in_both, part_sizes
from matcher.core.graph import no_pairs
from matcher.grouping import frozen
from matcher.grouping.frozen import Keeping
from matcher.grouping.regrouping import REGROUPED_AT_ONCE, plan_products
from matcher.grouping.rules import Rules
from matcher.models import CatalogState, Run
from matcher.runs.impact import Impact, survey
from matcher.store.offers import Offers

LOCK = "matcher.approval"
Status = Run.Status

_going_ahead = ContextVar("going_ahead", default=False)


@contextmanager
def going_ahead() -> Iterator[None]:
    """No run of this process awaits approval. Not a payload, which a worker's retry inherits."""
    token = _going_ahead.set(True)
    try:
        yield
    finally:
        _going_ahead.reset(token)


def admit(
    offer_ids: Ints, rules: Rules, version: ModelVersion | None, progress: Progress, *, whole: bool
) -> Run | None:
    """The record to regroup these offers under, or None if they have to wait.

    A run over all the work there is, `whole`, plans what a waiting one would have done as well, and
    so takes its place. Any other waits with it, or it would do the same piece by piece.
    """
    seen = Run.waiting().last()
    if seen and not whole:
        return None
    exempt = _going_ahead.get() or rules.are_the_first or rules.policies.value("hold_above") >= 1
    impact = Impact(rules.policies) if exempt else survey(offer_ids, rules, progress)
    with transaction.atomic():
        lock(LOCK)
        waiting = Run.waiting().last()
        if waiting != seen and not (whole and exempt):
            # What was counted is out of date.
            request_job(kind=names.JOB)
            return None
        same = waiting and waiting.policies_fingerprint == rules.policies.fingerprint
        run = waiting if waiting and same else Run()
        approved = run.status == Status.APPROVED
        must_wait = impact.is_too_much(approved=run.at_stake if approved else 0)
        if not must_wait and not approved:
            run = Run()
        Run.waiting().exclude(pk=run.pk).update(status=Status.OVERTAKEN, offers_at_stake=b"")
        _describe(run, rules, version)
        run.status, run.offers_at_stake = Status.APPLIED, b""
        if must_wait:
            _await_approval(run, impact)
            run.waiting_since = (waiting and waiting.waiting_since) or run.started_at
        run.save()
    return None if must_wait else run


def begin_run(rules: Rules, version: ModelVersion | None) -> Run:
    """The record of a run that needs no approval."""
    run = Run(status=Status.APPLIED)
    _describe(run, rules, version)
    run.save()
    return run


@transaction.atomic
def approve_run(*, run_id: int, admin: User | None, at_stake: int | None = None) -> None:
    """`at_stake` is the number of products that the admin was shown."""
    run = _awaiting(run_id)
    if at_stake is not None and run.at_stake > at_stake:
        raise Refused(_("The run would now change more than you were shown. Look again."))
    rule_on(run, Status.APPROVED, admin)
    request_job(kind=names.JOB)


@transaction.atomic
def discard_run(*, run_id: int, admin: User | None) -> None:
    """Freeze the offers that it would have regrouped. The next run does the rest of its work."""
    run = _awaiting(run_id)
    frozen.freeze(np.frombuffer(run.offers_at_stake, "<i8").tolist(), run)
    Run.objects.filter(pk=run.pk).update(offers_at_stake=b"")
    rule_on(run, Status.DISCARDED, admin)
    request_job(kind=names.JOB)


def find_run(run_id: int) -> Run:
    known = 0 < run_id < 2**63
    run = Run.objects.defer("offers_at_stake").filter(pk=run_id).first() if known else None
    if run is None:
        raise Refused(_("There is no run %(number)s.") % {"number": run_id})
    return run


def rule_on(run: Run, status: Run.Status, admin: User | None) -> None:
    run.status, run.ruled_at = status, timezone.now()
    run.ruled_by = admin.get_username() if admin else ""
    run.save(update_fields=["status", "ruled_at", "ruled_by"])


def _awaiting(run_id: int) -> Run:
    lock(LOCK)
    run = find_run(run_id)
    if run.status != Status.AWAITS_APPROVAL:
        raise Refused(_("Run %(number)s does not await approval.") % {"number": run_id})
    return run


def matching_settings(policies: PolicyBook) -> list[tuple[str, int | None, str]]:
    """The name, category and value of each that bears on matching and is not simply the default."""
    return [
        (name, place, format_value(policies.value(name, place)))
        for place in policies.places
        for name, each in DEFINITIONS.items()
        if each.bears_on_matching
        and policies.source(name, place) == place
        and (place or policies.value(name) != each.default)
    ]


def _describe(run: Run, rules: Rules, version: ModelVersion | None) -> None:
    run.version, run.started_at = version, timezone.now()
    run.policies_fingerprint = rules.policies.fingerprint
    settings = matching_settings(rules.policies)
    places = Category.with_retired.in_bulk([place for place in rules.policies.places if place])
    rows = [[name, places[at].path if at in places else "", value] for name, at, value in settings]
    run.policies = sorted(rows, key=lambda row: row[1])
    run.newest_offer = Offer.objects.aggregate(pk=Max("pk"))["pk"] or 0


def _await_approval(run: Run, impact: Impact) -> None:
    run.status, run.ruled_by, run.ruled_at = Status.AWAITS_APPROVAL, "", None
    run.at_stake, run.published = len(impact.products), impact.published
    run.examples = [each.as_example() for each in impact.examples]
    run.offers_at_stake = np.array(sorted(impact.offer_ids), "<i8").tobytes()


@dataclass(frozen=True)
class Arrivals:
    rules: Rules  # to match them under
    admitted: Ints
    # Only the accepted policies would merge these, so curators are asked. A flood is in neither.
    disputed: Ints


def sort_arrivals(
    offer_ids: Ints, *, rules: Rules, version: ModelVersion | None, waiting: Run
) -> Arrivals:
    state = CatalogState.load()
    accepted, others = Rules(_accepted(state.accepted_policies, rules.policies)), [rules]
    if version and version.pk != state.accepted_version:
        # The scores are those of a model that has not been accepted either.
        others.append(Rules(rules.policies.overridden({"merge_at": str(PRACTICALLY_CERTAIN)})))

    impact, disputed = Impact(rules.policies), no_pairs()
    changed: dict[int, set[int]] = defaultdict(set)
    for start in range(0, len(offer_ids), REGROUPED_AT_ONCE):
        free = offer_ids[start : start + REGROUPED_AT_ONCE].tolist()
        offers = _planned(free, accepted)
        agreed = offers.products
        for other in others:
            agreed = in_both(agreed, _planned(free, other, among=offers.ids).products)
        new, sizes = np.isin(offers.ids, free), part_sizes(offers.products)
        undisputed = part_sizes(agreed) == sizes
        disputed = np.r_[disputed, offers.ids[new & ~undisputed]]

        present = Offers.load(offers.ids).products
        touched = defaultdict(set)
        for group, product in zip(offers.products.tolist(), present.tolist(), strict=True):
            touched[group].add(product)
        hidden = offers.products[np.isin(offers.categories, impact.shadowed)]
        moving = new & undisputed & (sizes > 1) & ~np.isin(offers.products, hidden)
        for seller, group in np.unique(np.c_[offers.sellers, offers.products][moving], axis=0):
            changed[int(seller)] |= touched[int(group)]

    calm = ~np.isin(Offers.load(offer_ids).sellers, _flooding(changed, impact, waiting))
    is_disputed = np.isin(offer_ids, disputed)
    return Arrivals(accepted, offer_ids[calm & ~is_disputed], offer_ids[calm & is_disputed])


def _planned(free: list[int], rules: Rules, *, among: Ints | None = None) -> Offers:
    """The offers, with the groups that they would form in place of their products."""
    seeds = free if among is None else among.tolist()
    plan = plan_products(offer_ids=seeds, rules=rules, keeping=Keeping(everything=True, free=free))
    return Offers.load(plan.offer_ids if among is None else among).grouped_as(plan.groups)


def _flooding(changed: dict[int, set[int]], impact: Impact, waiting: Run) -> list[int]:
    """The sellers whose offers change too many products, counting all since the wait began."""
    moves = Move.objects.filter(source="run", run__gt=waiting.pk)
    earlier = defaultdict(set)
    for seller, *products in moves.values_list("offer__seller", "from_product", "to_product"):
        earlier[seller].update(products)
    flooding = [s for s, products in changed.items() if impact.exceeds(len(products | earlier[s]))]
    rest = set().union(*(changed[seller] for seller in changed.keys() - set(flooding)))
    return list(changed) if impact.exceeds(len(rest)) else flooding


def _accepted(stored: list[tuple[str, int | None, str]], present: PolicyBook) -> PolicyBook:
    """Policies that do not bear on matching need no approval."""
    known = {name: each for name, each in DEFINITIONS.items() if each.bears_on_matching}
    values = {(name, at): known[name].parse(text) for name, at, text in stored if name in known}
    for name in DEFINITIONS.keys() - known.keys():
        values |= {(name, place): present.value(name, place) for place in present.places}
    parents = dict(Category.with_retired.values_list("pk", "parent_id"))
    return PolicyBook(values=values, parents=parents)
