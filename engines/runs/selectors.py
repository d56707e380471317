from typing import Any

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from catalog.models import Offer
from engines.runs.models import SetAside

_OFFER_ITSELF = Q(photo=None, revision=F("offer__revision"))


def in_force() -> QuerySet[SetAside]:
    """Newest first. An offer that has changed since gets another chance."""
    return SetAside.objects.filter(_OFFER_ITSELF | Q(photo=F("offer__photo"))).order_by("-pk")


def aside_ids(engine: str) -> QuerySet[SetAside, Any]:
    """The offers that the engine must not read."""
    rows = SetAside.objects.filter(_OFFER_ITSELF, engine=engine)
    return rows.order_by("offer").values_list("offer", flat=True)


def is_aside(engine: str) -> Exists:
    """For a query of offers."""
    rows = SetAside.objects.filter(engine=engine, photo=None)
    return Exists(rows.filter(offer=OuterRef("pk"), revision=OuterRef("revision")))


def workable(offers: QuerySet[Offer], engine: str) -> QuerySet[Offer]:
    return offers.filter(~is_aside(engine))
