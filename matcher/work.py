"""Which offers matching has yet to deal with."""

from django.db.models import QuerySet

from catalog.models import Offer
from matcher.models import OfferState


def is_matched(offer: Offer) -> bool:
    """Whether the offer's product follows from its latest revision.

    Select `match_state` with it.
    """
    state = getattr(offer, "match_state", None)
    return state is not None and state.grouped and state.revision == offer.revision


def new_offers() -> QuerySet[OfferState]:
    """Scored, and neither placed nor counted into a run that awaits approval."""
    return OfferState.objects.filter(grouped=False, is_new=True)
