"""Curators join and part families. Each act is a choice on every product that it concerns."""

from collections.abc import Collection
from uuid import uuid4

from django.db import transaction
from django.db.models import Min, QuerySet
from django.utils.translation import gettext as _

from access.models import User
from catalog.families.grouping import MOST_VARIANTS
from catalog.families.selectors import family_of
from catalog.models import Choice, Offer
from catalog.products.choices import FAMILY, announce, end_choices, in_force
from catalog.selectors import shown
from common.errors import Refused

JOINED, STAYED, LEFT = "joined", "stayed", "left"


def join_families(*, one: int, other: int, curator: User) -> None:
    """Those of two products, each of which may be in none."""
    own, theirs = ({key, *family_of(key)} for key in (one, other))
    if other in own:
        raise Refused(_("They are in one family already."))
    if len(own | theirs) > MOST_VARIANTS:
        raise Refused(_("A family can have at most %(most)s variants.") % {"most": MOST_VARIANTS})
    if shown().filter(product__in=(one, other)).values("product").distinct().count() < 2:
        raise Refused(_("Only products that are on sale can be in a family."))
    _record(dict.fromkeys(own | theirs, JOINED), curator)


def part_family(*, product: int, leaving: Collection[int], curator: User) -> None:
    """Those that leave the product's family form one of their own."""
    members = family_of(product).keys()
    if not set(leaving) <= members:
        raise Refused(_("The family has changed meanwhile. Look at it again."))
    if not leaving or set(leaving) == members:
        raise Refused(_("Tick some of the variants, but not all."))
    _record({key: LEFT if key in leaving else STAYED for key in members}, curator)


def acts_on(product: int) -> QuerySet[Choice]:
    """Those in force, the newest first."""
    return in_force().filter(offer__product=product, field__startswith=FAMILY)


def undo_act(*, product: int, act: str, curator: User) -> None:
    if not act.isprintable() or not acts_on(product).filter(field=act).exists():
        raise Refused(_("That has been undone already."))
    end_choices(in_force().filter(field=act), curator)


@transaction.atomic
def _record(sides: dict[int, str], curator: User) -> None:
    oldest = Offer.objects.filter(product__among=sides).values_list("product").annotate(Min("pk"))
    act = FAMILY + uuid4().hex
    Choice.objects.bulk_create(
        Choice(offer_id=offer, field=act, value=sides[product], is_typed=True, curator=curator)
        for product, offer in oldest
    )
    announce(offer for _product, offer in oldest)
