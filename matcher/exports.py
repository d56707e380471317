"""The matcher's tables, for `write_table`."""

from collections.abc import Iterable, Iterator

from catalog.exports import ExportTable
from catalog.models import Offer
from common.bulk import BATCH_SIZE, batches
from matcher import names
from matcher.store.pair_files import COLUMNS
from reviews.selectors import open_items


def offer_names(offer_ids: Iterable[int]) -> dict[int, tuple[str, str]]:
    columns = Offer.objects.values_list("pk", "seller__name", "external_id")
    return {row[0]: row[1:] for batch in batches(offer_ids) for row in columns.filter(pk__in=batch)}


def queue_table(limit: int | None) -> ExportTable:
    def rows() -> Iterator[tuple[str, ...]]:
        payloads = open_items(names.QUEUE).values_list("payload", flat=True)[:limit]
        for batch in batches(payloads.iterator(BATCH_SIZE)):
            named = offer_names({item[side] for item in batch for side in ("left", "right")})
            yield from ((*named[item["left"]], *named[item["right"]]) for item in batch)

    return COLUMNS, rows()
