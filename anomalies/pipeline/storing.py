"""Writes assessments."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from anomalies.models import Assessment
from catalog.products import membership
from common.bulk import insert_rows, update_rows
from jobs.locks import lock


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
