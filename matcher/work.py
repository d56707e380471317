"""Which offers matching has yet to deal with."""

from django.db.models import F, Q, QuerySet

from catalog.models import Offer


def unscored(offers: QuerySet[Offer]) -> QuerySet[Offer]:
    return offers.filter(Q(match_state=None) | Q(match_state__revision__lt=F("revision")))


def is_matched(offer: Offer) -> bool:
    """Whether the offer's product follows from its latest revision.

    Select `match_state` with it.
    """
    state = getattr(offer, "match_state", None)
    return state is not None and state.grouped and state.revision == offer.revision
