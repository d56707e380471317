"""A revert goes a batch at a time, so that curators never wait long, and resumes after a crash.

First every offer gets its values back, and only then do products follow: regrouping must not see
half of the import.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from access.models import User
from catalog import topics
from catalog.models import Category, Import, ImportChunk, Offer
from catalog.products import membership
from catalog.selectors import unfinished_imports
from common.bulk import batches
from common.errors import Refused
from common.messages import Message
from common.progress import SILENT, Progress
from feeds.importing import records
from feeds.importing.storing import import_transaction
from feeds.reverts.changed import Restoration
from feeds.reverts.chunks import plan_chunk, revert_chunk
from feeds.reverts.followers import followers
from feeds.reverts.memberships import History
from feeds.reverts.steps import Fate, Step
from jobs import outbox
from jobs.locks import lock
from jobs.services import request_job

_CHUNKS_DELETED_AT_ONCE = 50


def revert_import(*, import_id: int, admin: User | None, progress: Progress = SILENT) -> Import:
    """Revert it here and now, or finish a revert that was interrupted."""
    record = records.unfinished_reverts().filter(pk=import_id).first() or _order(import_id, admin)
    _carry_out(record, progress)
    return record


def revert_in_transaction(*, import_id: int) -> Import:
    """For a dry run: the caller rolls it back."""
    record = _order(import_id, None)
    _take_steps(record, SILENT)
    return record


@transaction.atomic
def order_revert(*, import_id: int, admin: User) -> Import:
    """Have a worker revert it."""
    record = _order(import_id, admin)
    request_job(kind=records.REVERT_JOB)
    return record


def allow_again(*, import_id: int) -> None:
    """Stop refusing the file of a reverted import. The revert itself stands."""
    record = find_import(import_id)
    if not records.bars_its_file(record):
        raise Refused(_("That file is not being refused."))
    Import.objects.filter(fingerprint=record.fingerprint).update(fingerprint="")


def work(*, progress: Progress) -> None:
    """The job: ordered reverts, newest import first, and forgetting what is too old to revert."""
    revert_abandoned(progress)
    while record := records.unfinished_reverts().order_by("pk").last():
        _carry_out(record, progress)
    expired = list(records.expired_chunks().values_list("pk", flat=True))
    for batch in batches(expired, _CHUNKS_DELETED_AT_ONCE):
        ImportChunk.objects.filter(pk__in=batch).delete()


def revert_abandoned(progress: Progress) -> None:
    """Take back what an interrupted import has stored, which no engine has heard of."""
    for record in records.abandoned_imports():
        unfinished_imports().filter(pk=record.pk, revert_ordered_at=None).update(
            was_interrupted=True, revert_ordered_at=timezone.now(), fingerprint=""
        )
    for record in records.unfinished_reverts().filter(was_interrupted=True).order_by("-pk"):
        progress.note(
            Message("Reverting import %(number)s, which was interrupted.", number=str(record.pk))
        )
        _carry_out(record, progress)


def find_import(import_id: int) -> Import:
    if (record := records.imports().filter(pk=import_id).first()) is None:
        raise Refused(_("There is no import %(number)s.") % {"number": import_id})
    return record


def require_revertible(record: Import) -> None:
    if record.revert_ordered_at:
        raise Refused(_("That import has been reverted already."))
    if record.storing_at:
        raise Refused(_("That import is still being stored. Revert it when it has ended."))
    if records.state_of(record) is records.State.FINAL:
        days = {"days": records.REVERTIBLE_FOR.days}
        raise Refused(
            _("An import can be reverted for %(days)s days, and that one is older.") % days
        )


@transaction.atomic
def _order(import_id: int, admin: User | None) -> Import:
    lock(records.REVERT_JOB)
    record = find_import(import_id)
    require_revertible(record)
    record.revert_ordered_at, record.reverted_by = timezone.now(), admin
    record.save(update_fields=["revert_ordered_at", "reverted_by"])
    return record


def _carry_out(record: Import, progress: Progress) -> None:
    with ExitStack() as stack:
        progress.stage("Waiting for the run under way")
        for follower in followers():
            stack.enter_context(follower.between_runs())
        _take_steps(record, progress)
    with transaction.atomic():
        if records.unfinished_reverts().filter(pk=record.pk).update(reverted_at=timezone.now()):
            if record.storing_at:
                records.end_storing(record)
            news = {"import_id": record.pk, "reference": record.reference}
            outbox.publish(topics.IMPORT_REVERTED, news)
    record.refresh_from_db()


def _take_steps(record: Import, progress: Progress) -> None:
    chunks = list(record.chunks.order_by("pk").values_list("pk", "size"))
    for stage, step in (
        (Message("Restoring offers"), _restore),
        (Message("Restoring products"), _regroup),
    ):
        progress.stage(stage, sum(size for _chunk, size in chunks))
        for chunk, size in chunks:
            with import_transaction():
                lock(membership.LOCK)
                record.refresh_from_db(fields=["outcome"])
                step(record, record.chunks.get(pk=chunk))
            progress.advance(size)


def _restore(record: Import, chunk: ImportChunk) -> None:
    if chunk.restored is not None:
        return
    steps = plan_chunk(record, chunk)
    chunk.restored = [_apply(record, chunk, steps)]
    chunk.restored += _pass_over_reverted(record, steps)
    chunk.save(update_fields=["restored"])
    _count(record, Counter(step.fate.value for step in steps))


def _apply(record: Import, chunk: ImportChunk, steps: Sequence[Step]) -> list[object]:
    """Returns what `_regroup` needs: the import, its offers, and those that were other products."""
    _mark_categories([step.offer for step in steps if step.fate is not Fate.KEPT])
    revert_chunk(chunk, steps)
    renamed = {
        step.offer: (step.detail.change.stored.title, step.detail.change.stored.gtin)
        for step in steps
        if isinstance(step.detail, Restoration) and step.detail.is_renamed
    }
    replaced_offers = {offer for each in followers() for offer in each.note_restored(renamed)}
    return [record.pk, [step.offer for step in steps if step.regroups], sorted(replaced_offers)]


def _mark_categories(offer_ids: list[int]) -> None:
    sent = Offer.objects.filter(pk__among=offer_ids).values("sent_category")
    Category.objects.filter(pk__in=sent, lost_offers=False).update(lost_offers=True)


def _pass_over_reverted(record: Import, steps: Sequence[Step]) -> list[list[object]]:
    """What this import replaced may have come of one that was reverted in the meantime."""
    offer_ids = {step.offer for step in steps if step.fate is not Fate.KEPT}
    earlier = ImportChunk.objects.filter(
        record__lt=record.pk, record__revert_ordered_at__gt=record.created_at
    ).exclude(restored__isnull=True)
    return [
        _apply(chunk.record, chunk, again)
        for chunk in earlier.select_related("record").order_by("-pk").iterator(chunk_size=1)
        if (again := plan_chunk(chunk.record, chunk, among=offer_ids))
    ]


def _regroup(record: Import, chunk: ImportChunk) -> None:
    if chunk.is_regrouped:
        return
    moved, cause = 0, membership.Cause("revert", reverted_import_id=record.pk)
    for import_id, offer_ids, replaced_offers in chunk.restored or ():
        undone = Import.objects.get(pk=import_id)
        for follower in followers():
            follower.restore_decisions(replaced_offers, undone.created_at)
        plan = History(undone, set(replaced_offers)).plan_return(offer_ids)
        if plan.members:
            membership.assign_ids(groups=plan.groups, members=plan.members, cause=cause)
            for follower in followers():
                follower.regroup(list(plan.members), cause)
            now = membership.memberships(plan.members)
            moved += sum(now[offer].product != was.product for offer, was in plan.members.items())
    chunk.is_regrouped = True
    chunk.save(update_fields=["is_regrouped"])
    _count(record, Counter(moved=moved))


def _count(record: Import, counts: Counter[str]) -> None:
    record.outcome = dict(Counter(record.outcome) + counts)
    record.save(update_fields=["outcome"])
