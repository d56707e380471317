"""The matcher's tables, for `write_table`."""

from collections.abc import Iterator

from catalog.exports import ExportTable
from catalog.selectors import offer_names
from common.bulk import BATCH_SIZE, batches
from matcher import names
from matcher.store.pair_files import COLUMNS
from reviews.selectors import open_items


def queue_table(limit: int | None) -> ExportTable:
    def rows() -> Iterator[tuple[str, ...]]:
        payloads = open_items(names.QUEUE).values_list("payload", flat=True)[:limit]
        for batch in batches(payloads.iterator(BATCH_SIZE)):
            named = offer_names({item[side] for item in batch for side in ("left", "right")})
            yield from ((*named[item["left"]], *named[item["right"]]) for item in batch)

    return COLUMNS, rows()
