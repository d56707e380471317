"""Which offers matching has yet to deal with."""

from collections.abc import Iterable

from django.db.models import F, Q, QuerySet

from catalog.models import Offer
from engines.runs.culprits.selectors import workable
from engines.runs.fast_lane import of_small_uploads, request_beside
from matcher import names
from matcher.models import OfferState


def unscored(offers: QuerySet[Offer]) -> QuerySet[Offer]:
    behind = Q(match_state=None) | Q(match_state__revision__lt=F("revision"))
    return workable(offers.filter(behind), names.JOB)


def is_matched(offer: Offer) -> bool:
    """Whether the offer's product follows from its latest revision.

    Select `match_state` with it.
    """
    state = getattr(offer, "match_state", None)
    return state is not None and state.grouped and state.revision == offer.revision


def new_offers() -> QuerySet[OfferState]:
    """Scored, and neither placed nor counted into a run that awaits approval."""
    return OfferState.objects.filter(grouped=False, is_new=True)


def scored_among(offer_ids: Iterable[int]) -> Iterable[int]:
    return OfferState.objects.filter(offer__among=set(offer_ids)).values_list("offer", flat=True)


def fresh_offers() -> list[int]:
    return of_small_uploads(unscored(Offer.objects.all()))


def request_fresh_run() -> None:
    """Have small uploads matched beside the run under way, should that turn out long."""
    request_beside(kind=names.JOB, fresh_kind=names.FRESH_JOB)
