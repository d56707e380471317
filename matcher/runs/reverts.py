"""Reverting what a run, or every run of a model version, did to the products."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Exists, Min, OuterRef, Q, QuerySet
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
from matcher.core.clustering.following import follow
from matcher.grouping import frozen
from matcher.grouping.moves import Step, made_by
from matcher.grouping.regrouping import plan_products, regroup
from matcher.grouping.rules import Rules
from matcher.models import FrozenOffer, Judgement, OfferState, Pair, Run
from matcher.review.questions.audits import draw_audits
from matcher.runs.approval import find_run, rule_on
from matcher.runs.impact import choose_examples, merges_and_splits
from matcher.store.offers import rows_touching
from reviews.models import Decision

# Moved offers to a transaction, and so the most that a request plans or reverts.
MOVES_AT_ONCE = 2_000
Status = Run.Status
# Above any score.
JUDGED_SAME = 2.0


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


class Homes(NamedTuple):
    # For each offer in reach, a number that it shares with those that it belongs with.
    homes: dict[int, int]
    # The offers of the products that the runs changed, with those that have joined them since.
    concerned: set[int]


class WithoutRuns:
    """Where offers would be had some runs never happened, read from the moves. It writes nothing.

    Offers of the products that the runs changed go back to the products that they had. Offers that
    joined them since follow the part that they are most like. Decisions are left to the grouping,
    which applies them on top.
    """

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = {run.pk for run in runs}
        self._began = min(run.started_at for run in runs)
        starts = _first_moves(self._runs)
        self._start = min(starts.values(), default=0)
        # The state before these runs still had what an older one did, which is reverted by now.
        older = Run.objects.filter(
            Exists(FrozenOffer.objects.filter(run=OuterRef("pk"))),
            status__in=(Run.Status.REVERTED, Run.Status.REVERTING),
            started_at__lt=self._began,
            ruled_at__gt=self._began,
        )
        self._older = {
            run: start
            for run, start in _first_moves(set(older.values_list("pk", flat=True))).items()
            if start < self._start
        }

    def around(self, offer_ids: Collection[int]) -> Homes:
        now, moves = _reach(offer_ids, since=min([self._start, *self._older.values()]))
        touched = {
            product
            for move in moves
            if move.run in self._runs and move.source == "run"
            for product in (move.from_product, move.to_product)
        }
        then = _products_at(dict.fromkeys(now, self._start), now, moves)
        # An import, or an id that came to name another product, says later where it belongs.
        placed = {
            move.offer
            for move in moves
            if move.pk > self._start
            and move.source != "decision"
            and (move.run is None or move.source == "import")
        }
        returning = {offer for offer in now if then[offer] in touched} - placed
        anchors = _products_at(self._moments(returning), now, moves)
        self._leave_out_undone(anchors)

        homes = {offer: -product for offer, product in now.items()} | anchors
        anchored = {now[offer] for offer in anchors}
        followers = {
            offer: (now[offer], 0 if offer in placed else then[offer])
            for offer in now
            if now[offer] in anchored and offer not in anchors
        }
        homes |= _followed(followers, anchors, now)
        moved = {move.offer for move in moves if move.run in self._runs}
        return Homes(homes, {*anchors, *followers, *moved, *offer_ids})

    def _moments(self, offer_ids: Collection[int]) -> dict[int, int]:
        moments = dict.fromkeys(offer_ids, self._start)
        frozen_by = FrozenOffer.objects.filter(run__in=self._older).values_list("offer", "run")
        for batch in batches(offer_ids if self._older else ()):
            for offer, run in frozen_by.filter(offer__in=batch):
                moments[offer] = min(moments[offer], self._older[run])
        return moments

    def _leave_out_undone(self, anchors: dict[int, int]) -> None:
        """The products from before the runs follow decisions that may have been undone since."""
        undoings = Decision.objects.filter(item__kind=names.QUEUE, created_at__gte=self._began)
        undone = sorted(undoings.exclude(supersedes=None).values_list("supersedes", flat=True))
        earlier = Move.objects.filter(source="decision", pk__lt=self._start).order_by("-pk")
        rows = earlier.values_list(*Step._fields)
        for batch in batches(list(anchors) if undone else ()):
            for move in map(Step._make, rows.filter(offer__in=batch)):
                if anchors[move.offer] == move.to_product and made_by(move, undone):
                    anchors[move.offer] = move.from_product


def preview_revert(runs: Sequence[Run]) -> Preview:
    if not runs:
        return Preview(0, 0, 0, 0, 0, [])
    seeds: list[int] = []
    for batch in batches(runs):
        moves = Move.objects.filter(run__in=[run.pk for run in batch], source="run").order_by("pk")
        seeds += moves.values_list("offer", flat=True)[: MOVES_AT_ONCE - len(seeds)]
    homes = WithoutRuns(runs).around(seeds).homes
    keeping = frozen.Keeping(everything=True, homes=homes)
    plan = plan_products(offer_ids=homes, rules=Rules(), keeping=keeping)
    members = membership.memberships(plan.offer_ids.tolist())
    found = list(merges_and_splits(plan.groups, {pk: each.product for pk, each in members.items()}))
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
def unfreeze(*, run_id: int) -> int:
    """Let the scores decide again about the offers that a revert or discard froze."""
    run = find_run(run_id)
    if run.status == Status.REVERTING:
        raise Refused(_("Run %(number)s is still being reverted.") % {"number": run_id})
    OfferState.objects.filter(offer__in=run.frozen_offers.values("offer")).update(grouped=False)
    if not (lifted := run.frozen_offers.all().delete()[0]):
        raise Refused(_("Run %(number)s has frozen no offer.") % {"number": run_id})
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
        without = WithoutRuns([run])
        for batch in batches(list(moved.values_list("pk", flat=True)), MOVES_AT_ONCE):
            _revert_moves(run, moved.filter(pk__in=batch), without)
            progress.advance(len(batch))
        unfinished_reverts().filter(pk=run.pk).update(status=Status.REVERTED)
    if runs:
        # The audits of merges that are gone end here.
        draw_audits(Rules())


@transaction.atomic
def _revert_moves(run: Run, moves: QuerySet[Move], without: WithoutRuns) -> None:
    """Freezing an offer also marks it as done, so a revert can be repeated or shared."""
    lock(membership.LOCK)
    done = FrozenOffer.objects.filter(run=run, offer=OuterRef("offer"))
    offer_ids = set(moves.filter(~Exists(done)).values_list("offer", flat=True))
    if offer_ids and unfinished_reverts().filter(pk=run.pk).exists():
        homes, concerned = without.around(offer_ids)
        keeping = frozen.Keeping(everything=True, homes=homes)
        regroup(offer_ids=homes, cause=Cause("revert", run=run.pk), keeping=keeping)
        whole = membership.related_memberships(membership.memberships(concerned))
        frozen.freeze(sorted(whole), run)


def _first_moves(run_ids: Collection[int]) -> dict[int, int]:
    firsts = Move.objects.filter(source="run").values_list("run").annotate(Min("pk"))
    return {run: pk for batch in batches(run_ids) for run, pk in firsts.filter(run__in=batch)}


def _reach(offer_ids: Collection[int], *, since: int) -> tuple[dict[int, int], list[Step]]:
    """The products now of all offers that have shared one with these, and their moves in order."""
    now: dict[int, int] = {}
    moves: dict[int, Step] = {}
    recent = Move.objects.filter(pk__gte=since).values_list(*Step._fields)
    seen: set[int] = set()
    unseen = {member.product for member in membership.memberships(offer_ids).values()}
    while unseen:
        seen |= unseen
        now |= {pk: member.product for pk, member in membership.offers_of_products(unseen).items()}
        for batch in batches(unseen):
            found = recent.filter(Q(from_product__in=batch) | Q(to_product__in=batch))
            moves |= {row[0]: Step(*row) for row in found}
        passed = {pk for move in moves.values() for pk in (move.from_product, move.to_product)}
        unseen = {*now.values(), *passed} - seen
    return now, sorted(move for move in moves.values() if move.offer in now)


def _products_at(
    moments: Mapping[int, int], now: Mapping[int, int], moves: Sequence[Step]
) -> dict[int, int]:
    """Each offer's product just before the move whose key is given for it."""
    then = {offer: now[offer] for offer in moments}
    for move in reversed(moves):
        if move.offer in moments and move.pk >= moments[move.offer]:
            then[move.offer] = move.from_product
    return then


def _followed(
    followers: Mapping[int, tuple[int, int]], anchors: Mapping[int, int], now: Mapping[int, int]
) -> dict[int, int]:
    """Followers that came together, and so have the same value, stay together."""
    judged = rows_touching(Judgement.objects.filter(same=True), followers)
    rows = [(left, right, JUDGED_SAME) for left, right in judged]
    rows += rows_touching(Pair.objects.all(), followers, "probability")
    links = [row for row in rows if now.get(row[0]) == now.get(row[1])]
    found = follow(followers, anchors, links)
    sizes: dict[int, Counter[int]] = defaultdict(Counter)
    for offer, home in sorted(anchors.items()):
        sizes[now[offer]][home] += 1
    return {
        offer: found.get(offer) or sizes[now[offer]].most_common(1)[0][0] for offer in followers
    }
