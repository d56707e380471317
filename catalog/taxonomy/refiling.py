"""Offers follow a change of the tree, a batch at a time, so that no curator waits for long."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db import transaction
from django.db.models import BigIntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from catalog.categories.filing import Filing
from catalog.corrections import announce, announce_refiling
from catalog.models import Category, CategoryName, Offer
from catalog.products import membership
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
    offers: QuerySet[Offer], filing: Filing, *, corrections: Filing, limit: int | None = None
) -> Iterator[Placing]:
    """Where these offers belong. Those that a curator filed heed only `corrections`."""
    mapped = CategoryName.objects.filter(
        seller=OuterRef("seller"), sent_category=OuterRef("sent_category")
    )
    meant = Coalesce(
        Subquery(mapped.values("category")),
        "sent_category",
        "category",
        output_field=BigIntegerField(),
    )
    rows = offers.order_by("pk").values_list(
        "pk", "title", "revision", "category", "corrected_category", meant
    )
    for pk, title, revision, old, corrected, sent in rows[:limit].iterator(BATCH_SIZE):
        chosen = corrections.place(corrected, title)
        new = chosen or filing.place(sent, title)
        yield Placing(pk, title, revision, old, new, is_corrected=chosen is not None)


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
    offers = Offer.objects.filter(category=category, pk__gt=category.refiled_up_to or 0)
    corrections = Filing(filing.successors)
    placed = list(placings(offers, filing, corrections=corrections, limit=BATCH_SIZE))
    store(placed)
    category.refiled_up_to = placed[-1].offer if len(placed) == BATCH_SIZE else None
    category.save(update_fields=["refiled_up_to"])
    if category.is_retired and category.refiled_up_to is None:
        follow_retirement(category.pk, filing.current(category.pk))
    return len(placed)
