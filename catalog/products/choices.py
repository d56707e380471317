"""The title and the photo that curators choose for a product. What sellers sent stays as it is."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from access.models import User
from catalog import limits, topics
from catalog.models import Choice, Offer, Photo, Product
from catalog.text import has_control_character, one_line, searchable
from common.bulk import batches, update_rows
from common.errors import Refused
from jobs import outbox

TITLES, PHOTOS = Q(photo=None), Q(photo__isnull=False)


@dataclass
class Chosen:
    """The choices that count for one product."""

    title: Choice | None = None
    photo: Choice | None = None

    def title_or(self, sent: str) -> str:
        return self.title.title if self.title else sent

    def photo_or(self, sent: Photo | None) -> Photo | None:
        return self.photo.photo if self.photo else sent


def in_force() -> QuerySet[Choice]:
    return Choice.objects.filter(ended_at=None).order_by("-pk")


def chosen_for(product_ids: Iterable[int]) -> defaultdict[int, Chosen]:
    rejected = Offer.objects.filter(pk=OuterRef("offer"), rejected_photo=OuterRef("photo"))
    choices = in_force().filter(~Exists(rejected)).annotate(product=F("offer__product"))
    choices = choices.select_related("photo", "curator")
    found: defaultdict[int, Chosen] = defaultdict(Chosen)
    for choice in choices.filter(offer__product__among=product_ids):
        chosen = found[choice.product]
        if choice.photo_id:
            chosen.photo = chosen.photo or choice
        else:
            chosen.title = chosen.title or choice
    return found


@transaction.atomic
def choose_title(*, product: Product, title: str, curator: User) -> None:
    """An offer's own title goes where that offer goes; a typed one stays with the oldest offer."""
    title = one_line(title)
    if not title:
        raise Refused(_("Type a title, or choose one of the offers’."))
    if has_control_character(title):
        raise Refused(_("The title holds an invisible control character. Type it again."))
    if len(title) > limits.TITLE_LENGTH:
        most = {"most": limits.TITLE_LENGTH}
        raise Refused(_("A title can have at most %(most)s characters.") % most)
    offers = product.offers.order_by("pk")
    if (carrier := offers.filter(title=title).first() or offers.first()) is None:
        raise Refused(_("The product was merged into another meanwhile."))
    if chosen_for([product.pk])[product.pk].title_or("") != title:
        carrier.choices.create(title=title, search_text=searchable(title), curator=curator)
        _announce([carrier.pk])


@transaction.atomic
def choose_photo(*, product: Product, photo_id: int, curator: User) -> None:
    offers = product.offers.exclude(rejected_photo=photo_id).order_by("pk")
    showing = Q(photo=photo_id, photo_is_wrong=False) | Q(
        photo_links__position__gt=0, photo_links__source__photo=photo_id
    )
    if (carrier := offers.filter(showing).first()) is None:
        raise Refused(_("No offer in this product has that photo."))
    now = chosen_for([product.pk])[product.pk].photo
    if now is None or now.photo_id != photo_id:
        carrier.choices.create(photo_id=photo_id, curator=curator)
        _announce([carrier.pk])


@transaction.atomic
def reset_choices(*, product: Product, which: Q, curator: User) -> None:
    """Back to what the sellers sent, for TITLES or PHOTOS."""
    choices = in_force().filter(which, offer__product=product)
    _announce(choices.values_list("offer", flat=True))
    choices.update(ended_at=timezone.now(), ended_by=curator)


def leave_typed_titles(*, leaving: Collection[int], heir: int) -> None:
    """A typed title was meant for the product, and not for the offers that are split off."""
    typed = in_force().filter(TITLES, offer__in=leaving).exclude(title=F("offer__title"))
    if Choice.objects.filter(pk__in=list(typed.values_list("pk", flat=True))).update(offer=heir):
        _announce([*leaving, heir])


def hand_over(offer_ids: Iterable[int], heirs: Mapping[int, int]) -> None:
    """These offers have become other products. Their choices stay with the old one."""
    replaced = set(offer_ids)
    for batch in batches(replaced):
        carried = list(in_force().filter(offer__in=batch).values_list("pk", "offer"))
        kept = {pk: heirs[o] for pk, o in carried if o in heirs and heirs[o] not in replaced}
        update_rows(Choice, ["offer_id"], kept.items())
        if ended := [pk for pk, _offer in carried if pk not in kept]:
            Choice.objects.filter(pk__in=ended).update(ended_at=timezone.now())
        _announce([*(offer for _pk, offer in carried), *kept.values()])


def _announce(offer_ids: Iterable[int]) -> None:
    if changed := sorted(set(offer_ids)):
        outbox.publish(topics.CHOICES_CHANGED, {"offer_ids": changed})
