"""A run that would change too much waits for an admin, who approves or discards it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from access.models import User
from catalog.models import Category, Offer
from catalog.policies.services import DEFINITIONS, PolicyBook, format_value
from common.errors import Refused
from common.progress import Progress
from engines.versions.models import ModelVersion
from jobs.locks import lock
from jobs.services import request_job
from matcher import names
from matcher.core.offer import Ints
from matcher.grouping import frozen
from matcher.grouping.rules import Rules
from matcher.models import Run
from matcher.runs.impact import Stake, survey
from matcher.runs.withholding import waiting_runs

LOCK = "matcher.approval"
Status = Run.Status

_going_ahead = ContextVar("going_ahead", default=False)


@contextmanager
def going_ahead() -> Iterator[None]:
    """No run of this process is held meanwhile. Not a payload, which a worker's retry inherits."""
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
    seen = waiting_runs().last()
    if seen and not whole:
        return None
    exempt = _going_ahead.get() or rules.are_the_first or rules.policies.value("hold_above") >= 1
    stake = Stake(rules.policies) if exempt else survey(offer_ids, rules, progress)
    with transaction.atomic():
        lock(LOCK)
        waiting = waiting_runs().last()
        if waiting != seen and not (whole and exempt):
            # What was counted is out of date.
            request_job(kind=names.JOB)
            return None
        same = waiting and waiting.policies_fingerprint == rules.policies.fingerprint
        run = waiting if waiting and same else Run()
        approved = run.status == Status.APPROVED
        held = stake.is_too_much(approved=run.at_stake if approved else 0)
        if not held and not approved:
            run = Run()
        waiting_runs().exclude(pk=run.pk).update(status=Status.OVERTAKEN, offers_at_stake=b"")
        _describe(run, rules, version)
        run.status, run.offers_at_stake = Status.APPLIED, b""
        if held:
            _hold(run, stake)
            run.waiting_since = (waiting and waiting.waiting_since) or run.started_at
        run.save()
    return None if held else run


def begin_run(rules: Rules, version: ModelVersion | None) -> Run:
    """The record of a run that needs no approval."""
    run = Run(status=Status.APPLIED)
    _describe(run, rules, version)
    run.save()
    return run


@transaction.atomic
def approve_run(*, run_id: int, admin: User | None, at_stake: int | None = None) -> None:
    """`at_stake` is the number of products that the admin was shown."""
    run = _held(run_id)
    if at_stake is not None and run.at_stake > at_stake:
        raise Refused(_("The run would now change more than you were shown. Look again."))
    rule_on(run, Status.APPROVED, admin)
    request_job(kind=names.JOB)


@transaction.atomic
def discard_run(*, run_id: int, admin: User | None) -> None:
    """Pin the offers that it would have regrouped. The next run does the rest of its work."""
    run = _held(run_id)
    frozen.pin(np.frombuffer(run.offers_at_stake, "<i8").tolist(), run)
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


def _held(run_id: int) -> Run:
    lock(LOCK)
    run = find_run(run_id)
    if run.status != Status.HELD:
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


def _hold(run: Run, stake: Stake) -> None:
    run.status, run.ruled_by, run.ruled_at = Status.HELD, "", None
    run.at_stake, run.published = len(stake.products), stake.published
    run.examples = [each.as_example() for each in stake.examples]
    run.offers_at_stake = np.array(sorted(stake.offer_ids), "<i8").tobytes()
