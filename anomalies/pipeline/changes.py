"""Which offers' assessments are behind, and the writing of new ones."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Case, F, Q, QuerySet, When
from numpy.typing import NDArray

from anomalies import names
from anomalies.models import Assessment, Reason
from anomalies.pipeline.reading import tree_edits
from anomalies.pipeline.stored_models import Models
from catalog.models import Offer
from catalog.products import membership
from catalog.taxonomy.selectors import left_by_reverts
from common.bulk import insert_rows, update_rows
from common.bulk_numbers import read_numbers
from engines.runs.selectors import workable
from engines.versions.training import fingerprint_of
from jobs.locks import lock

CHANGE = np.dtype(
    [(name, np.int64) for name in ("offer", "revision", "content", "category", "only_repriced")]
)


def scoring_fingerprint(models: Models | None) -> str:
    return fingerprint_of(models and models.version.pk, sorted(left_by_reverts()), *tree_edits())


def behind(
    offers: QuerySet[Offer], models: Models | None, outside_tree: Collection[int], fingerprint: str
) -> QuerySet[Offer]:
    """With `same_content`, where only the price has to be judged again."""
    same = Q(
        assessment__scored_under=fingerprint,
        assessment__content_revision=F("revision") - F("repricings"),
    )
    if models:
        # A seller's own name for a category can join the tree, or leave it.
        unfiled = Q(category=None) | Q(category__among=outside_tree)
        judged_unfiled = Q(assessment__reason=Reason.UNFILED)
        same &= (unfiled & judged_unfiled) | (~unfiled & ~judged_unfiled)
    return (
        workable(offers, names.JOB)
        .annotate(same_content=Case(When(same, then=1), default=0))
        .filter(Q(same_content=0) | ~Q(assessment__revision=F("revision")))
    )


def notice_changes(waiting: QuerySet[Offer]) -> NDArray[Any]:
    """Rows of CHANGE for offers that are `behind`, by category, for a batch to meet few."""
    content = F("revision") - F("repricings")
    rows = waiting.values_list("pk", "revision", content, "category", F("same_content"))
    return np.sort(read_numbers(rows.order_by(), CHANGE), order=["category", "offer"])


@transaction.atomic
def store_assessments(scored: Sequence[str], rows: Mapping[int, Sequence[object]]) -> None:
    """An offer's row has its two revisions, its fingerprint, and the `scored` fields' values."""
    lock(membership.LOCK)
    stored = dict(Assessment.objects.filter(offer__in=rows).values_list("offer", "pk"))
    fields = ["revision", "content_revision", "scored_under", *scored]
    update_rows(Assessment, fields, ((stored[offer], *rows[offer]) for offer in stored))
    insert_rows(
        Assessment,
        ["offer_id", *fields],
        ((offer, *rows[offer]) for offer in rows if offer not in stored),
    )
