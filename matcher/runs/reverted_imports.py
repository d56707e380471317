"""The matcher's part in reverting an import: a `feeds.reverts.followers.Follower`."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime

from django.db.models import F, Q

from catalog.models import Offer
from catalog.products.membership import Cause
from common.bulk import batches, update_rows
from jobs.locks import process_lock, wait_for_process_lock
from matcher import names
from matcher.core.text.identity import is_other_product
from matcher.grouping import regrouping
from matcher.models import DisplacedJudgement, OfferState, Question
from matcher.review.answers import displacing
from matcher.review.answers.judgements import reopen_outdated
from matcher.review.questions.items import item_key
from matcher.store.offers import ledger_around, rows_touching
from reviews.models import Decision, Source, Status


def between_runs() -> AbstractContextManager[object]:
    return wait_for_process_lock(f"job.{names.JOB}")


def if_between_runs() -> AbstractContextManager[bool]:
    return process_lock(f"job.{names.JOB}")


def note_restored(renamed: Mapping[int, Sequence[str]]) -> Collection[int]:
    """The next run must not take the return of the old product for another reuse of their ids."""
    identity = _identity(renamed)
    states = OfferState.objects.filter(offer__in=list(renamed)).values_list("pk", "offer")
    update_rows(OfferState, ["identity"], [(pk, identity[offer]) for pk, offer in states])
    return [offer for offer, lost in renamed.items() if is_other_product(identity[offer], lost)]


def restore_decisions(replaced_offers: Collection[int], since: datetime) -> None:
    """Answers about what the import put in their place lapse, and the earlier ones stand again."""
    if not replaced_offers:
        return
    identity = _identity(replaced_offers)
    reopen_outdated(identity)

    waiting = rows_touching(Question.objects.filter(reopened=True), identity)
    lapsed = Decision.objects.filter(
        item__kind=names.QUEUE,
        item__status=Status.OPEN,
        created_at__lt=since,
        superseded_by__source=Source.SYSTEM,
        superseded_by__created_at__gte=since,
    ).exclude(Q(source=Source.SECOND) | Q(verdict=names.UNCLEAR))
    answers = {
        (payload["left"], payload["right"]): (pk, verdict == names.SAME)
        for batch in batches(item_key(*pair) for pair in waiting)
        for pk, payload, verdict in lapsed.filter(item__key__in=batch)
        .order_by("pk")
        .values_list("pk", "item__payload", "verdict")
    }
    identity = _identity({offer for pair in answers for offer in pair})
    judgements = [
        DisplacedJudgement(
            decision_id=pk,
            left_id=left,
            right_id=right,
            same=same,
            identity=[identity[left], identity[right]],
            were_together=False,
        )
        for (left, right), (pk, same) in answers.items()
    ]
    if judgements:
        displacing.reinstate(judgements, ledger_around(identity))


def regroup(offer_ids: Collection[int], cause: Cause) -> None:
    # Their scores are those of the reverted values, until the next run.
    for batch in batches(offer_ids):
        behind = OfferState.objects.filter(offer__in=batch, revision__lt=F("offer__revision"))
        behind.update(text_digest=names.REVERTED)
    regrouping.regroup(offer_ids=offer_ids, cause=cause)


def _identity(offer_ids: Collection[int]) -> dict[int, list[str]]:
    rows = Offer.objects.filter(pk__among=offer_ids).values_list("pk", "title", "gtin")
    return {pk: [title, gtin] for pk, title, gtin in rows}
