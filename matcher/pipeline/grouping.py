"""A run's last step: from the stored scores to products, under a record that can be reverted."""

from collections.abc import Iterable

import numpy as np
from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from catalog import pause, products
from catalog.models import Move, Offer
from catalog.products import Cause
from jobs.locks import lock
from jobs.progress import Progress
from matcher.core.listing import Ints
from matcher.earned_automation import earned_automation
from matcher.holds import admit
from matcher.listings import id_array
from matcher.models import CatalogState, OfferState, Run
from matcher.queue.audits import draw_audits
from matcher.regrouping import REGROUPED_AT_ONCE, regroup
from matcher.rules import Rules
from matcher.withholding import waiting_runs
from modelstore.models import ModelVersion
from reviews.leases import curators_at_work

LONG_RUN_TURN, TURN_BESIDE_CURATORS = 2000, 250
HELD = "The products stay as they are: {run} waits for an admin."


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
    if not len(remaining) and not (whole and waiting_runs().exists()):
        return False
    if rules.policies.value(pause.POLICY):
        progress.note(pause.PAUSED)
        return True
    run = admit(remaining, rules, version, progress, whole=whole)
    if run is None:
        if waiting := waiting_runs().last():
            progress.note(HELD.format(run=waiting))
        return True
    try:
        finished = _apply(run, remaining, rules, progress)
    finally:
        applied = Run.objects.filter(pk=run.pk, status=Run.Status.APPLIED)
        applied.filter(offers_moved=0, ruled_at=None).delete()
    if not finished:
        return True
    applied.update(finished_at=timezone.now())
    if whole:
        draw_audits(rules, regrouped=None if everything else remaining)
        if earned_automation().backed_off:
            progress.note("Audits contradict target_precision, so merge_at=auto has backed off.")
        CatalogState.note(grouped_under=rules.fingerprint)
    return True


def _behind(everything: bool) -> Ints:
    if everything:
        return id_array(Offer.objects.values_list("pk", flat=True))
    return id_array(OfferState.objects.filter(grouped=False).values_list("offer", flat=True))


def _apply(run: Run, remaining: Ints, rules: Rules, progress: Progress) -> bool:
    """False if an admin stopped it between two batches, by the switch or by reverting it."""
    started = run.started_at.isoformat(timespec="seconds")
    cause = Cause("run", f"{started}, {run.version}" if run.version else started, run.pk)
    going_on = Run.objects.filter(pk=run.pk, status=Run.Status.APPLIED)
    progress.stage("Grouping offers", len(remaining))
    # Curators and uploads wait for the lock, so a long run takes it for short turns.
    turn = REGROUPED_AT_ONCE if len(remaining) <= REGROUPED_AT_ONCE else LONG_RUN_TURN
    while len(remaining):
        seeds = remaining[: TURN_BESIDE_CURATORS if curators_at_work() else turn]
        with transaction.atomic():
            lock(products.LOCK)
            if pause.is_paused() or not going_on.exists():
                progress.note(f"An admin stopped {run} before its end.")
                return False
            last_move = Move.objects.aggregate(pk=Max("pk"))["pk"] or 0
            done = regroup(offer_ids=seeds.tolist(), cause=cause, rules=rules).offer_ids
            OfferState.objects.filter(offer__among=done, grouped=False).update(grouped=True)
            moves = Move.objects.filter(pk__gt=last_move).values_list("from_product", "to_product")
            going_on.update(
                offers_moved=F("offers_moved") + len(moves),
                products_changed=F("products_changed") + len(set().union(*moves)),
            )
        left = remaining[~np.isin(remaining, done)]
        progress.advance(len(remaining) - len(remaining := left))
    return True
