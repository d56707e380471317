"""Which offers' assessments are behind, and the writing of new ones."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Exists, F, IntegerField, OuterRef, QuerySet
from django.db.models.functions import Cast
from numpy.typing import NDArray

from anomalies import names
from anomalies.models import Assessment
from anomalies.pipeline.reading import tree_edits
from anomalies.pipeline.stored_models import Models
from catalog.models import Offer
from catalog.products import membership
from common.bulk import insert_rows, update_rows
from common.bulk_numbers import read_numbers
from engines.runs.selectors import workable
from engines.versions.training import fingerprint_of
from jobs.locks import lock

CHANGE = np.dtype(
    [(name, np.int64) for name in ("offer", "revision", "content", "category", "only_repriced")]
)


def scoring_fingerprint(models: Models | None, outside_tree: Collection[int]) -> str:
    return fingerprint_of(models and models.version.pk, sorted(outside_tree), *tree_edits())


def behind(offers: QuerySet[Offer], fingerprint: str) -> QuerySet[Offer]:
    current = _assessment(fingerprint).filter(revision=OuterRef("revision"))
    return workable(offers.filter(~Exists(current)), names.JOB)


def notice_changes(offers: QuerySet[Offer], fingerprint: str) -> NDArray[Any]:
    """Rows of CHANGE. By category, so that a batch meets few categories' detectors."""
    same_content = _assessment(fingerprint).filter(content_revision=OuterRef("content"))
    rows = (
        behind(offers, fingerprint)
        .annotate(content=F("revision") - F("repricings"))
        .annotate(repriced=Cast(Exists(same_content), IntegerField()))
        .values_list("pk", "revision", "content", "category", "repriced")
    )
    return np.sort(read_numbers(rows.order_by(), CHANGE), order=["category", "offer"])


def _assessment(fingerprint: str) -> QuerySet[Assessment]:
    return Assessment.objects.filter(offer=OuterRef("pk"), scored_under=fingerprint)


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
