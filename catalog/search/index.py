"""The text index of a large catalog on PostgreSQL.

It is on a copy of the offers' texts, which a job extends. On the offers' own table, every import,
new price and merge would pay for its upkeep. Offers that the copy lacks are searched directly.
"""

from collections.abc import Callable, Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import Max, Q, QuerySet

from catalog.extent import last_offer
from catalog.models import Offer, SearchText
from catalog.photos.linking import IMPORT_LOCK
from catalog.selectors import unfinished_imports
from common.bulk import BATCH_SIZE, insert_rows, refresh_statistics, update_rows
from common.progress import SILENT, Progress
from jobs.locks import lock

JOB = "search-index"
MOST_UNINDEXED = 5_000
# Some of the texts are those of offers that are filtered out.
_SPARE = 4


def matching(
    offers: QuerySet[Offer], condition: Callable[[str], Q], *, field: str, most: int
) -> list[Any]:
    """That field of so many that match, at most. The condition takes the text's field name."""
    values = offers.values_list(field, flat=True)
    found: list[Any] = []
    if last := _last_indexed():
        texts = SearchText.objects.filter(condition("text")).values_list("pk", flat=True)
        # A join would first read all the texts that hold a common word.
        first = list(texts[: _SPARE * most])
        found = list(values.filter(pk__among=first)[:most])
        if len(found) < most and len(first) == _SPARE * most:
            found = list(values.filter(pk__in=texts)[:most])
        values = values.filter(pk__gt=last)
    return [*found, *values.filter(condition("search_text"))[: most - len(found)]]


def note_rewritten(texts: Sequence[tuple[int, str]]) -> None:
    """Each is an offer and its new text. The caller holds IMPORT_LOCK."""
    update_rows(SearchText, ["text"], texts)


def has_work() -> bool:
    if connection.vendor != "postgresql" or unfinished_imports().exists():
        return False
    return last_offer() - _last_indexed() > MOST_UNINDEXED


def extend_index(*, progress: Progress = SILENT) -> None:
    progress.stage("Indexing offers")
    while count := _index_batch():
        progress.advance(count)
    refresh_statistics(SearchText)


@transaction.atomic
def _index_batch() -> int:
    # Offers are created under this lock, so none with a lower key can appear afterwards.
    lock(IMPORT_LOCK)
    new = Offer.objects.filter(pk__gt=_last_indexed()).order_by("pk")
    rows = list(new.values_list("pk", "search_text")[:BATCH_SIZE])
    insert_rows(SearchText, ["id", "text"], rows)
    return len(rows)


def _last_indexed() -> int:
    return SearchText.objects.aggregate(last=Max("pk"))["last"] or 0
