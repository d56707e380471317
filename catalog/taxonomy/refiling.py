"""Offers follow a change of the tree, a batch at a time, so that no curator waits for long."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet

from catalog.categories.filing import Filing
from catalog.corrections import announce, announce_refiling
from catalog.models import Category, CategoryName, Offer
from catalog.products import membership
from catalog.taxonomy.draft import Draft, Revert
from catalog.taxonomy.followers import follow_offers, follow_retirement
from common.bulk import BATCH_SIZE, update_rows
from common.progress import SILENT, Progress
from jobs.locks import lock


class Placing(NamedTuple):
    offer: int
    title: str
    revision: int
    old: int | None
    new: int | None
    is_corrected: bool


def placings(
    offers: QuerySet[Offer],
    filing: Filing,
    *,
    corrections: Filing,
    limit: int | None = None,
    draft: Draft | None = None,
) -> Iterator[Placing]:
    """Where these offers belong, or would after the `draft`.

    Those that a curator filed heed only `corrections`.
    """
    back = draft.revert if draft else Revert()
    names = CategoryName.objects.values_list("seller", "sent_category", "pk", "category")
    meant = {(seller, sent): back.names.get(pk, category) for seller, sent, pk, category in names}
    rows = offers.order_by("pk").values_list(
        "pk", "title", "revision", "category", "corrected_category", "seller", "sent_category"
    )
    for pk, title, revision, old, corrected, seller, sent in rows[:limit].iterator(BATCH_SIZE):
        sent = back.sent_to.get(pk, sent)
        chosen = corrections.place(back.corrections.get(pk, corrected), title)
        new = chosen or filing.place(meant.get((seller, sent), sent) or old, title)
        yield Placing(pk, title, revision, old, new, is_corrected=chosen is not None)


def unfiled() -> Q:
    """The offers that a retired department may have left without a category."""
    return Q(category=None) & ~Q(sent_category=None, corrected_category=None)


def store(placed: list[Placing]) -> None:
    """Each gets a new revision, which has it scored again. The caller holds `membership.LOCK`."""
    update_rows(
        Offer,
        ("category_id", "corrected_category_id", "revision"),
        [(p.offer, p.new, p.new if p.is_corrected else None, p.revision + 1) for p in placed],
    )
    moves = [(each.offer, each.old, each.new) for each in placed]
    follow_offers(moves)
    announce_refiling(moves)
    announce(each.offer for each in placed)


def unsettled() -> QuerySet[Category]:
    return Category.with_retired.exclude(refiled_up_to=None)


def has_work() -> bool:
    return unsettled().exists()


def refile_offers(*, progress: Progress = SILENT, most_batches: int | None = None) -> None:
    progress.stage("Refiling offers")
    done = 0
    while done != most_batches and (count := _refile_batch()) is not None:
        progress.advance(count)
        done += 1


@transaction.atomic
def _refile_batch() -> int | None:
    lock(membership.LOCK)
    category = unsettled().order_by("pk").first()
    if category is None:
        return None
    filing = Filing.load()
    # A department that is restored takes its offers back from there.
    within = Q(category=category) | (
        Q() if category.parent_id or category.is_retired else unfiled()
    )
    offers = Offer.objects.filter(within, pk__gt=category.refiled_up_to or 0)
    corrections = Filing(filing.successors)
    placed = list(placings(offers, filing, corrections=corrections, limit=BATCH_SIZE))
    store(placed)
    category.refiled_up_to = placed[-1].offer if len(placed) == BATCH_SIZE else None
    category.save(update_fields=["refiled_up_to"])
    if category.is_retired and category.refiled_up_to is None:
        follow_retirement(category.pk, filing.current(category.pk))
    return len(placed)
