"""What an appeal is about, as things stand now."""

import hashlib
import json

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy, gettext_noop

from catalog.models import Offer, Product
from partners.models import Appeal
from reviews.registry import APPEALS, Verdict

QUEUE = APPEALS
UPHOLD, DENY, JOIN, NEITHER, MOVE = "uphold", "deny", "join", "neither", "move"
VERDICTS = (
    Verdict(UPHOLD, gettext_lazy("Uphold"), "y"),
    Verdict(DENY, gettext_lazy("Deny"), "n", typed="reason"),
    Verdict(JOIN, gettext_lazy("Both are one product"), ""),
    Verdict(NEITHER, gettext_lazy("It is neither"), ""),
    Verdict(MOVE, gettext_lazy("Move"), ""),
)
# A new price or stock is no new argument.
_ARGUMENTS = ("title", "description", "brand", "gtin", "mpn", "image_link", "attributes")


def with_subjects(appeals: QuerySet[Appeal]) -> QuerySet[Appeal]:
    return appeals.select_related(
        "offer__product", "offer__category", "product__redirect_to", "category"
    )


def wanted_product(appeal: Appeal) -> Product | None:
    return appeal.product and (appeal.product.redirect_to or appeal.product)


def companions(offer: Offer) -> QuerySet[Offer]:
    return members(offer.product_id).exclude(pk=offer.pk)


def members(product_id: int) -> QuerySet[Offer]:
    """The one that gives the product its title comes first."""
    return Offer.objects.filter(product=product_id).order_by("-seller__is_own", "pk")


def fingerprint(offer: Offer, kind: str) -> str:
    place = offer.product_id if kind == Appeal.Kind.MATCH else offer.category_id
    stated = [place, *(getattr(offer, name) for name in _ARGUMENTS)]
    return hashlib.sha256(json.dumps(stated, sort_keys=True).encode()).hexdigest()


def why_moot(appeal: Appeal) -> str:
    """Empty while there is something to decide."""
    offer, wanted = appeal.offer, wanted_product(appeal)
    if offer.withdrawn_at:
        return gettext_noop("The offer was withdrawn.")
    if appeal.kind == Appeal.Kind.CATEGORY:
        return (
            gettext_noop("The offer is in that category now.")
            if offer.category == appeal.category
            else ""
        )
    if wanted:
        return gettext_noop("The offer is in that product now.") if offer.product == wanted else ""
    still_together = companions(offer).filter(pk__in=appeal.companion_ids).exists()
    return "" if still_together else gettext_noop("The offer is no longer with those offers.")
