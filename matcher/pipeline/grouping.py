"""A run's last step: from the stored scores to products, under a record that can be reverted."""

from collections.abc import Callable, Iterable

import numpy as np
from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from catalog.models import Move, Offer
from catalog.policies import pause
from catalog.products import membership
from catalog.products.membership import Cause
from common.arrays import Ints
from common.bulk import batches, go_by_indexes
from common.messages import Message
from common.progress import Progress
from engines.versions.models import ModelVersion
from jobs.locks import lock
from matcher.automation.earned_automation import earned_automation
from matcher.grouping.frozen import Keeping
from matcher.grouping.regrouping import REGROUPED_AT_ONCE, regroup
from matcher.grouping.rules import Rules
from matcher.grouping.worklist import Worklist
from matcher.models import CatalogState, OfferState, Run
from matcher.review.questions.audits import draw_audits
from matcher.runs.approval import admit, begin_run, matching_settings, sort_arrivals
from matcher.runs.selectors import awaiting_approval
from matcher.store.offers import id_array, ids_of
from matcher.work import new_offers
from reviews.leases import curators_at_work

# Offers regrouped under the lock at a time. Curators' answers wait for that lock.
LONG_RUN_TURN, TURN_BESIDE_CURATORS = 2000, 250

# Regroups some offers. Returns all that it dealt with, and those of them that are now in place.
Batch = Callable[[list[int], Cause], tuple[Ints, Ints]]


def group_offers(
    *, version: ModelVersion | None, progress: Progress, offer_ids: Iterable[int] | None = None
) -> bool:
    """Regroup these offers, with those that could share a product with them, and no others.

    Without `offer_ids`: what was scored, or everything once the policies or the models have
    changed. False if there was nothing to regroup.
    """
    rules, whole = Rules(), offer_ids is None
    everything = CatalogState.load().grouped_under != rules.fingerprint
    remaining = _behind(everything) if offer_ids is None else id_array(offer_ids)
    if not len(remaining) and not (whole and Run.waiting().exists()):
        return False
    if rules.policies.value(pause.POLICY):
        progress.note(pause.PAUSED)
        return True
    # First, so that they do not wait for the count, nor add to it.
    _match_new_offers(remaining, rules, version, progress)
    run = admit(remaining, rules, version, progress, whole=whole)
    if run is None:
        _match_new_offers(remaining, rules, version, progress)
        if waiting := awaiting_approval():
            progress.note(
                Message(
                    "Only new offers are matched: run %(number)s awaits approval.",
                    number=str(waiting.pk),
                )
            )
        return True

    def regroup_some(seeds: list[int], cause: Cause) -> tuple[Ints, Ints]:
        done = regroup(offer_ids=seeds, cause=cause, rules=rules).offer_ids
        return done, done

    if not _carry_out(run, remaining, regroup_some, progress):
        return True
    if whole:
        draw_audits(rules, regrouped=None if everything else remaining)
        if backed_off := earned_automation().backed_off:
            places = ", ".join(each.name or "offers without a category" for each in backed_off[:5])
            progress.note(
                Message(
                    "Audits found wrong merges, so automatic merging has backed off in: "
                    "%(places)s.",
                    places=places,
                )
            )
        CatalogState.note(
            grouped_under=rules.fingerprint,
            accepted_policies=matching_settings(rules.policies),
            accepted_version=version.pk if version else None,
        )
    return True


def _match_new_offers(
    among: Ints, rules: Rules, version: ModelVersion | None, progress: Progress
) -> None:
    """If a run awaits approval. Those that have to wait with it are not tried again."""
    if not (waiting := awaiting_approval()):
        return
    scored = new_offers().values_list("offer", flat=True)
    new = np.intersect1d(id_array(scored), among)
    # An import or a curator has placed the others.
    if len(alone := np.intersect1d(id_array(scored.filter(offer__product__size=1)), new)):
        arrivals = sort_arrivals(alone, rules=rules, version=version, waiting=waiting)

        def regroup_some(seeds: list[int], cause: Cause) -> tuple[Ints, Ints]:
            free = np.intersect1d(seeds, arrivals.admitted)
            keeping = Keeping(everything=True, free=free.tolist())
            regroup(offer_ids=seeds, cause=cause, rules=arrivals.rules, keeping=keeping)
            return id_array(seeds), free

        calm = np.union1d(arrivals.admitted, arrivals.disputed)
        if not _carry_out(begin_run(arrivals.rules, version), calm, regroup_some, progress):
            return
    for batch in batches(new.tolist()):
        with transaction.atomic():
            lock(membership.LOCK)
            OfferState.objects.filter(offer__in=batch).update(is_new=False)


def _behind(everything: bool) -> Ints:
    if everything:
        return ids_of(Offer.objects.values_list("pk"))
    return ids_of(OfferState.objects.filter(grouped=False).values_list("offer"))


def _carry_out(run: Run, offer_ids: Ints, regroup_some: Batch, progress: Progress) -> bool:
    """False if an admin stopped it between two batches, by the switch or by reverting it."""
    applied = Run.objects.filter(pk=run.pk, status=Run.Status.APPLIED)
    try:
        finished = _apply(run, offer_ids, regroup_some, progress)
    finally:
        applied.filter(offers_moved=0, ruled_at=None).delete()
    if finished:
        applied.update(finished_at=timezone.now())
    return finished


def _apply(run: Run, remaining: Ints, regroup_some: Batch, progress: Progress) -> bool:
    started = run.started_at.isoformat(timespec="seconds")
    cause = Cause("run", f"{started}, {run.version}" if run.version else started, run.pk)
    going_on = Run.objects.filter(pk=run.pk, status=Run.Status.APPLIED)
    progress.stage("Grouping offers", len(remaining))
    # Curators and uploads wait for the lock, so a long run takes it for short turns.
    turn = REGROUPED_AT_ONCE if len(remaining) <= REGROUPED_AT_ONCE else LONG_RUN_TURN
    work = Worklist(remaining)
    while work:
        seeds = work.take(TURN_BESIDE_CURATORS if curators_at_work() else turn)
        with transaction.atomic():
            lock(membership.LOCK)
            if pause.is_paused() or not going_on.exists():
                progress.note(
                    Message("An admin stopped run %(number)s before its end.", number=str(run.pk))
                )
                return False
            go_by_indexes()
            last_move = Move.objects.aggregate(pk=Max("pk"))["pk"] or 0
            done, placed = regroup_some(seeds.tolist(), cause)
            states = OfferState.objects.filter(offer__among=placed, grouped=False)
            states.update(grouped=True, is_new=False)
            moves = Move.objects.filter(pk__gt=last_move).values_list("from_product", "to_product")
            going_on.update(
                offers_moved=F("offers_moved") + len(moves),
                products_changed=F("products_changed") + len(set().union(*moves)),
            )
        progress.advance(work.tick_off(done))
    return True
