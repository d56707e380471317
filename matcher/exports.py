"""The matcher's tables, for `write_table`."""

from collections.abc import Iterator

from django.db.models import F, Max, Q, Value

from catalog.exports import ExportTable
from catalog.models import Offer
from catalog.selectors import offer_names
from common.bulk import BATCH_SIZE, batches
from matcher import names
from matcher.models import Judgement, Pair
from matcher.store.pair_files import COLUMNS
from reviews.selectors import open_items


def queue_table(limit: int | None) -> ExportTable:
    def rows() -> Iterator[tuple[str, ...]]:
        payloads = open_items(names.QUEUE).values_list("payload", flat=True)[:limit]
        for batch in batches(payloads.iterator(BATCH_SIZE)):
            named = offer_names({item[side] for item in batch for side in ("left", "right")})
            yield from ((*named[item["left"]], *named[item["right"]]) for item in batch)

    return COLUMNS, rows()


def match_table() -> ExportTable:
    """An answer or an imported group counts as 1. An offer that is alone has no probability."""

    def rows() -> Iterator[tuple[object, ...]]:
        columns = "pk", "seller__name", "external_id", "product__public_id", "product__size"
        offers = Offer.objects.order_by("pk").values_list(*columns, "imported_product")
        for batch in batches(offers.iterator(BATCH_SIZE)):
            strongest = _strongest_ties([row[0] for row in batch if row[4] > 1])
            for pk, *name, size, imported in batch:
                yield *name, None if size == 1 else 1.0 if imported else strongest.get(pk)

    return ("seller", "id", "product", "probability"), rows()


def _strongest_ties(offer_ids: list[int]) -> dict[int, float]:
    found: dict[int, float] = {}
    for side in ("left", "right"):
        inside = Q((f"{side}__among", offer_ids), left__product=F("right__product"))
        scores = Pair.objects.filter(inside).values_list(side).annotate(Max("probability"))
        answers = Judgement.objects.filter(inside, same=True).values_list(side, Value(1.0))
        for offer, probability in (*scores, *answers):
            found[offer] = max(found.get(offer, 0), round(probability, 4))
    return found
