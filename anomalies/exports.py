"""The engine's tables, for `write_table`."""

from collections.abc import Iterator
from typing import Any

from anomalies import names
from anomalies.selectors import WORTH_SUGGESTING, flagged
from catalog.exports import ExportTable
from catalog.models import Offer
from catalog.taxonomy.selectors import in_sight
from common.bulk import BATCH_SIZE, batches
from reviews.selectors import open_items

DECIMALS = 6


def anomaly_table() -> ExportTable:
    """Every offer, oldest first. One that has yet to be assessed has no scores."""

    def rows() -> Iterator[tuple[Any, ...]]:
        paths = dict(in_sight().values_list("pk", "path"))
        flags = set(flagged(Offer.objects.all()).values_list("pk", flat=True))
        offers = Offer.objects.order_by("pk").values_list(
            *("pk", "seller__name", "external_id", "category"),
            *("assessment__suspicion", "assessment__suggestions", "assessment__ensemble"),
        )
        for pk, *name, category, suspicion, suggestions, ensemble in offers.iterator(BATCH_SIZE):
            suggested = paths.get(_first_other(suggestions, category))
            yield *name, _rounded(suspicion), int(pk in flags), suggested, _rounded(ensemble)

    return ("seller", "id", "suspicion", "flagged", "suggested_product_type", "ensemble"), rows()


def queue_table(limit: int | None) -> ExportTable:
    def rows() -> Iterator[tuple[Any, ...]]:
        paths = dict(in_sight().values_list("pk", "path"))
        items = open_items(names.QUEUE).values_list("payload", "score")[:limit]
        offers = Offer.objects.values_list(
            *("pk", "seller__name", "external_id", "assessment__reason"),
            *("category", "assessment__suggestions"),
        )
        for batch in batches(items.iterator(BATCH_SIZE)):
            asked = offers.filter(pk__in=[payload["offer"] for payload, _ in batch])
            found = {row[0]: row[1:] for row in asked}
            for payload, suspicion in batch:
                seller, name, reason, category, suggestions = found[payload["offer"]]
                suggested = paths.get(_first_other(suggestions, category))
                yield seller, name, _rounded(suspicion), reason, paths.get(category), suggested

    return ("seller", "id", "suspicion", "reason", "product_type", "suggested_product_type"), rows()


def _first_other(suggestions: list[list[Any]] | None, category: int | None) -> Any:
    # An offer that was moved since it was assessed may be in its first suggestion.
    least = 0 if category else WORTH_SUGGESTING
    return next((pk for pk, share in suggestions or () if pk != category and share >= least), None)


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, DECIMALS)
