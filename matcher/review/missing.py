"""What an offer lacks when a curator cannot tell, and how its seller is told."""

from collections.abc import Collection, Mapping
from typing import Any

from django.db.models import IntegerChoices, Q, QuerySet
from django.utils.translation import gettext, gettext_lazy

from common.errors import Refused
from matcher import names
from reviews.models import Decision
from reviews.selectors import standing_decisions

# Details of the decision: what is missing, and from which offer. Without one, from both.
MISSING, LACKING = "missing", "offer"


class Missing(IntegerChoices):
    """The values are the keys on the desk, and the names are the API's."""

    TITLE = 1, gettext_lazy("A full title")
    SIZE = 2, gettext_lazy("Size or quantity")
    VARIANT = 3, gettext_lazy("Colour, flavour or version")
    BRAND = 4, gettext_lazy("The brand")
    MPN = 5, gettext_lazy("The model code")
    GTIN = 6, gettext_lazy("The barcode")
    PHOTO = 7, gettext_lazy("A clear photo")


ADVICE = {
    Missing.TITLE: gettext_lazy("Send a full title, without abbreviations."),
    Missing.SIZE: gettext_lazy("State its size, its capacity or the number in the pack."),
    Missing.VARIANT: gettext_lazy("State its colour, flavour or version."),
    Missing.BRAND: gettext_lazy("State its brand."),
    Missing.MPN: gettext_lazy("State its model code or part number."),
    Missing.GTIN: gettext_lazy("Send its barcode."),
    Missing.PHOTO: gettext_lazy("Send a photo that shows it clearly."),
}


def check_detail(detail: Mapping[str, Any], pair: tuple[int, int]) -> None:
    if detail.get(MISSING) not in Missing.values or detail.get(LACKING, pair[0]) not in pair:
        raise Refused(gettext("Say what is missing, and from which of the two offers."))


def unclear_decisions() -> QuerySet[Decision]:
    return standing_decisions(names.QUEUE).filter(verdict=names.UNCLEAR)


def unclear_about(offer_ids: Collection[int]) -> QuerySet[Decision]:
    about = Q(item__first_offer__among=offer_ids) | Q(item__second_offer__among=offer_ids)
    return unclear_decisions().filter(about)


def missing_from(decisions: QuerySet[Decision]) -> dict[int, set[Missing]]:
    """By offer."""
    found: dict[int, set[Missing]] = {}
    for detail, *pair in decisions.values_list("detail", "item__first_offer", "item__second_offer"):
        for offer in [detail[LACKING]] if LACKING in detail else pair:
            found.setdefault(offer, set()).add(Missing(detail[MISSING]))
    return found
