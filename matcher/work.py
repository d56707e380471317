"""Which offers matching has yet to deal with."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from catalog.models import Offer
from jobs.models import Job
from jobs.services import request_job
from jobs.workers import live_workers
from matcher import names
from matcher.models import OfferState

# An upload of more offers than this is a backfill, and waits for its turn.
MOST_FRESH_OFFERS = 2000
# Most runs end sooner, and the next one then takes what has come meanwhile.
LONG_RUN = timedelta(seconds=15)


def unscored(offers: QuerySet[Offer]) -> QuerySet[Offer]:
    return offers.filter(Q(match_state=None) | Q(match_state__revision__lt=F("revision")))


def is_matched(offer: Offer) -> bool:
    """Whether the offer's product follows from its latest revision.

    Select `match_state` with it.
    """
    state = getattr(offer, "match_state", None)
    return state is not None and state.grouped and state.revision == offer.revision


def scored_among(offer_ids: Iterable[int]) -> Iterable[int]:
    return OfferState.objects.filter(offer__among=set(offer_ids)).values_list("offer", flat=True)


def fresh_offers() -> list[int]:
    """The unscored offers of small uploads, the latest uploads first."""
    waiting = unscored(Offer.objects.exclude(set_at=None))
    uploads = waiting.values("set_at").annotate(size=Count("pk"))
    small = uploads.filter(size__lte=MOST_FRESH_OFFERS).order_by("-set_at")[:MOST_FRESH_OFFERS]
    fresh = waiting.filter(set_at__in=[upload["set_at"] for upload in small]).order_by("-set_at")
    return list(fresh.values_list("pk", flat=True)[:MOST_FRESH_OFFERS])


def run_under_way() -> datetime | None:
    """Since when, if there is one."""
    running = Job.objects.filter(kind=names.JOB, status=Job.Status.RUNNING)
    return running.values_list("started_at", flat=True).first()


def request_fresh_run() -> None:
    """Have small uploads matched beside the run under way, should that turn out long."""
    if (since := run_under_way()) and live_workers().exists():
        wait = (since + LONG_RUN - timezone.now()).total_seconds()
        request_job(kind=names.FRESH_JOB, delay_seconds=max(wait, 0))
