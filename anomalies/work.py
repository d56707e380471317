"""Which offers the search for anomalies has yet to deal with."""

from django.db.models import F, Q, QuerySet

from anomalies import names
from catalog.models import Offer
from engines.runs.culprits.selectors import workable
from engines.runs.fast_lane import of_small_uploads, request_beside


def unscored(offers: QuerySet[Offer]) -> QuerySet[Offer]:
    behind = Q(assessment=None) | Q(assessment__revision__lt=F("revision"))
    return workable(offers.filter(behind), names.JOB)


def fresh_offers() -> list[int]:
    return of_small_uploads(unscored(Offer.objects.all()))


def request_fresh_run() -> None:
    """Have small uploads checked beside the run under way, should that turn out long."""
    request_beside(kind=names.JOB, fresh_kind=names.FRESH_JOB)
