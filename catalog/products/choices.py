"""The values that curators choose for a product's fields. What sellers sent stays as it is."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from access.models import User
from catalog import limits, topics
from catalog.attributes.values import LONGEST_VALUE
from catalog.models import Choice, Offer, Product
from catalog.text import UNSTORABLE, has_control_character, one_line, searchable
from common.bulk import batches, update_rows
from common.errors import Refused
from jobs import outbox

TITLE, DESCRIPTION, BRAND, CATEGORY = "title", "description", "brand", "category"
BARCODES, PHOTO = "gtins", "photo"
# These two are followed by the attribute's name, and by what names one join or parting.
ATTRIBUTE, FAMILY = "attribute:", "family:"
_LENGTHS = {TITLE: limits.TITLE_LENGTH, DESCRIPTION: limits.DESCRIPTION_LENGTH}


@dataclass
class Chosen:
    """For one product, by field."""

    in_force: dict[str, Choice] = field(default_factory=dict)
    # The last that was taken back.
    ended: dict[str, Choice] = field(default_factory=dict)


def in_force() -> QuerySet[Choice]:
    return Choice.objects.filter(ended_at=None).order_by("-pk")


def chosen_for(product_ids: Iterable[int]) -> defaultdict[int, Chosen]:
    rejected = Offer.objects.filter(pk=OuterRef("offer"), rejected_photo=OuterRef("photo"))
    choices = Choice.objects.filter(~Exists(rejected)).annotate(product=F("offer__product"))
    choices = choices.select_related("photo", "curator").order_by("pk")
    found: defaultdict[int, Chosen] = defaultdict(Chosen)
    for choice in choices.filter(offer__product__among=product_ids):
        chosen = found[choice.product]
        (chosen.ended if choice.ended_at else chosen.in_force)[choice.field] = choice
    return found


@transaction.atomic
def choose(
    *,
    product: Product,
    field: str,
    value: str,
    curator: User,
    replaced: str = "",
    stated_by: int | None = None,
) -> None:
    """The value of an offer goes where that offer goes; a typed one stays with the oldest offer.

    An empty value leaves the field out.
    """
    value, most = one_line(value), _LENGTHS.get(field, LONGEST_VALUE)
    if field == TITLE and not value:
        raise Refused(_("Type a title, or choose one of the offers’."))
    if has_control_character(value) or UNSTORABLE.search(value):
        raise Refused(_("The text holds an invisible control character. Type it again."))
    if len(value) > most:
        raise Refused(_("This field can have at most %(most)s characters.") % {"most": most})
    offers = product.offers.order_by("pk")
    stating = offers.filter(Q(title=value) if field == TITLE else Q(pk=stated_by or 0)).first()
    if (carrier := stating or offers.first()) is None:
        raise Refused(_("The product was merged into another meanwhile."))
    now = chosen_for([product.pk])[product.pk].in_force.get(field)
    if now is None or now.value != value:
        carrier.choices.create(
            field=field,
            value=value,
            replaced=now.replaced if now else replaced,
            is_typed=stating is None,
            search_text=searchable(value) if field == TITLE else "",
            curator=curator,
        )
        announce([carrier.pk])


@transaction.atomic
def choose_photo(*, product: Product, photo_id: int, curator: User) -> None:
    offers = product.offers.exclude(rejected_photo=photo_id).order_by("pk")
    showing = Q(photo=photo_id, photo_is_wrong=False) | Q(
        photo_links__position__gt=0, photo_links__source__photo=photo_id
    )
    if (carrier := offers.filter(showing).first()) is None:
        raise Refused(_("No offer in this product has that photo."))
    now = chosen_for([product.pk])[product.pk].in_force.get(PHOTO)
    if now is None or now.photo_id != photo_id:
        carrier.choices.create(field=PHOTO, photo_id=photo_id, curator=curator)
        announce([carrier.pk])


def reset_choices(*, product: Product, field: str, curator: User) -> None:
    """Back to what the sellers sent."""
    end_choices(in_force().filter(field=field, offer__product=product), curator)


@transaction.atomic
def end_choices(choices: QuerySet[Choice], curator: User) -> None:
    announce(choices.values_list("offer", flat=True))
    choices.update(ended_at=timezone.now(), ended_by=curator)


def leave_typed_choices(*, leaving: Collection[int], heir: int) -> None:
    """They were meant for the product, and not for the offers that are split off."""
    retitled = Q(field=TITLE) & ~Q(value=F("offer__title"))
    typed = in_force().filter(Q(is_typed=True) | retitled, offer__in=leaving)
    if Choice.objects.filter(pk__in=list(typed.values_list("pk", flat=True))).update(offer=heir):
        announce([*leaving, heir])


def hand_over(offer_ids: Iterable[int], heirs: Mapping[int, int]) -> None:
    """These offers have become other products. Their choices stay with the old one."""
    replaced = set(offer_ids)
    for batch in batches(replaced):
        carried = list(in_force().filter(offer__in=batch).values_list("pk", "offer"))
        kept = {pk: heirs[o] for pk, o in carried if o in heirs and heirs[o] not in replaced}
        update_rows(Choice, ["offer_id"], kept.items())
        if ended := [pk for pk, _offer in carried if pk not in kept]:
            Choice.objects.filter(pk__in=ended).update(ended_at=timezone.now())
        announce([*(offer for _pk, offer in carried), *kept.values()])


def announce(offer_ids: Iterable[int]) -> None:
    """That the records or families of these offers' products may have changed."""
    for batch in batches(sorted(set(offer_ids))):
        outbox.publish(topics.RECORDS_OUTDATED, {"offer_ids": batch})
