"""Taking back what a run, or every run of a model version, did to the products."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from access.models import User
from catalog.models import Move
from catalog.products import membership
from catalog.products.membership import Cause
from common.bulk import batches
from common.errors import Refused
from common.progress import SILENT, Progress
from engines.versions import services as models
from engines.versions.models import ModelVersion
from jobs.locks import lock
from jobs.services import request_job
from matcher import names
from matcher.grouping import frozen
from matcher.grouping.regrouping import plan_products, regroup
from matcher.grouping.rules import Rules
from matcher.models import OfferState, Pin, Run
from matcher.review.questions.audits import draw_audits
from matcher.runs.approval import find_run, rule_on
from matcher.runs.reshuffles import choose_examples, reshuffles
from matcher.runs.rewinding import Rewinder

# Moved offers to a transaction, and so the most that a request plans or reverts.
MOVES_AT_ONCE = 2_000
Status = Run.Status


@dataclass(frozen=True)
class Preview:
    runs: int
    moves: int
    # The rest is of the first MOVES_AT_ONCE moves, and what is bound up with them.
    products: int
    splits: int
    merges: int
    examples: list[dict[str, Any]]

    @property
    def is_partial(self) -> bool:
        return self.moves > MOVES_AT_ONCE


def preview_revert(runs: Sequence[Run]) -> Preview:
    if not runs:
        return Preview(0, 0, 0, 0, 0, [])
    seeds: list[int] = []
    for batch in batches(runs):
        moves = Move.objects.filter(run__in=[run.pk for run in batch], source="run").order_by("pk")
        seeds += moves.values_list("offer", flat=True)[: MOVES_AT_ONCE - len(seeds)]
    homes = Rewinder(runs).around(seeds).homes
    keeping = frozen.Keeping(everything=True, homes=homes)
    plan = plan_products(offer_ids=homes, rules=Rules(), keeping=keeping)
    members = membership.memberships(plan.offer_ids.tolist())
    found = list(reshuffles(plan.groups, {pk: each.product for pk, each in members.items()}))
    merges = sum(change.merges for change in found)
    return Preview(
        runs=len(runs),
        moves=sum(run.offers_moved for run in runs),
        products=len({members[offer].product for change in found for offer in change.offer_ids}),
        splits=len(found) - merges,
        merges=merges,
        examples=[change.as_example() for change in choose_examples(found)],
    )


def revertible_run(run_id: int) -> Run:
    run = find_run(run_id)
    if run.status in (Status.REVERTED, Status.REVERTING):
        raise Refused(_("Run %(number)s has been reverted already.") % {"number": run_id})
    if run.status != Status.APPLIED or not run.offers_moved:
        raise Refused(_("Run %(number)s has moved no offer.") % {"number": run_id})
    return run


def runs_of(version: ModelVersion) -> list[Run]:
    """Those that can be reverted."""
    applied = Run.objects.filter(version=version, status=Status.APPLIED, offers_moved__gt=0)
    return list(applied.only("started_at", "offers_moved").order_by("pk"))


def fallback_of(version: ModelVersion) -> ModelVersion | None:
    """The version that a revert of this one makes active."""
    return version.replaced if version.status == ModelVersion.Status.ACTIVE else None


def revert_run(
    *, run_id: int, admin: User | None, progress: Progress = SILENT, wait: bool = True
) -> bool:
    """Without `wait`, a large revert is left to a worker, and the answer is False."""
    with transaction.atomic():
        lock(membership.LOCK)
        run = revertible_run(run_id)
        rule_on(run, Status.REVERTING, admin)
    return _carry_out([run], progress, wait=wait)


def revert_version(
    *, version: ModelVersion, admin: User | None, progress: Progress = SILENT, wait: bool = True
) -> bool:
    """Revert its runs and, if it is active, roll it back. `wait` is as for a run."""
    with transaction.atomic():
        lock(membership.LOCK)
        lock(models.LOCK)
        version.refresh_from_db()
        runs = runs_of(version)
        if fallback_of(version):
            models.roll_back(kind=version.kind, user=admin)
        elif not runs:
            raise Refused(_("No run of this version is left to revert."))
        for batch in batches(run.pk for run in runs):
            Run.objects.filter(pk__in=batch).update(
                status=Status.REVERTING,
                ruled_at=timezone.now(),
                ruled_by=admin.get_username() if admin else "",
            )
    return _carry_out(runs, progress, wait=wait)


def finish_reverts(*, progress: Progress) -> None:
    """The job, which also takes up a revert that was interrupted."""
    _revert(list(unfinished_reverts()), progress)


def unfinished_reverts() -> QuerySet[Run]:
    return Run.objects.filter(status=Status.REVERTING).defer("offers_at_stake")


@transaction.atomic
def lift_pins(*, run_id: int) -> int:
    """Let the scores decide again about the offers that a revert or discard pinned."""
    run = find_run(run_id)
    if run.status == Status.REVERTING:
        raise Refused(_("Run %(number)s is still being reverted.") % {"number": run_id})
    OfferState.objects.filter(offer__in=run.pins.values("offer")).update(grouped=False)
    if not (lifted := run.pins.all().delete()[0]):
        raise Refused(_("Run %(number)s has pinned no offer.") % {"number": run_id})
    request_job(kind=names.JOB)
    return lifted


def _carry_out(runs: Sequence[Run], progress: Progress, *, wait: bool) -> bool:
    # Each run costs some queries, however little it moved.
    if wait or (len(runs) <= 10 and sum(run.offers_moved for run in runs) <= MOVES_AT_ONCE):
        _revert(runs, progress)
        return True
    request_job(kind=names.REVERT_JOB)
    return False


def _revert(runs: Sequence[Run], progress: Progress) -> None:
    progress.stage("Reverting", sum(run.offers_moved for run in runs))
    for run in sorted(runs, key=lambda run: run.started_at, reverse=True):
        moved = Move.objects.filter(run=run.pk, source="run").order_by("pk")
        rewinder = Rewinder([run])
        for batch in batches(list(moved.values_list("pk", flat=True)), MOVES_AT_ONCE):
            _revert_moves(run, moved.filter(pk__in=batch), rewinder)
            progress.advance(len(batch))
        unfinished_reverts().filter(pk=run.pk).update(status=Status.REVERTED)
    if runs:
        # The audits of merges that are gone end here.
        draw_audits(Rules())


@transaction.atomic
def _revert_moves(run: Run, moves: QuerySet[Move], rewinder: Rewinder) -> None:
    """An offer's pin also marks it as done, so a revert can be repeated or shared."""
    lock(membership.LOCK)
    done = Pin.objects.filter(run=run, offer=OuterRef("offer"))
    offer_ids = set(moves.filter(~Exists(done)).values_list("offer", flat=True))
    if offer_ids and unfinished_reverts().filter(pk=run.pk).exists():
        homes, concerned = rewinder.around(offer_ids)
        keeping = frozen.Keeping(everything=True, homes=homes)
        regroup(offer_ids=homes, cause=Cause("revert", run=run.pk), keeping=keeping)
        whole = membership.related_memberships(membership.memberships(concerned))
        frozen.pin(sorted(whole), run)
