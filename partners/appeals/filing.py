"""What a seller does with appeals."""

import re

from django.db import transaction
from django.db.models import QuerySet
from django.utils.formats import number_format
from django.utils.translation import gettext, gettext_noop

from catalog.categories.paths import CategoryTree, tidy_path
from catalog.models import Category, Offer, Product
from catalog.products import membership
from catalog.selectors import resolve_product
from catalog.taxonomy.category_names import own_category_ids
from catalog.text import quoted
from common.errors import Refused
from jobs.locks import lock
from partners.appeals import cases, outcomes
from partners.models import Appeal
from partners.offers.unpublished import is_withheld
from publishing.withheld import Shadow
from reviews.services import Proposal, propose

NOTE_LENGTH = 2_000
MOST_OPEN = 100
_UNSTORABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff]")


def appeals_of(seller_id: int) -> QuerySet[Appeal]:
    """Newest first."""
    return cases.with_subjects(Appeal.objects.filter(seller=seller_id)).order_by("-pk")


@transaction.atomic
def file_appeal(
    *, offer: Offer, kind: str, note: str, product: str | None = None, category: str | None = None
) -> Appeal:
    """`product` is a public id and `category` a path: where the seller wants the offer."""
    if kind not in Appeal.Kind.values:
        raise Refused(gettext("An appeal is about the offer’s match or its category."))
    note, product, category = _checked_note(note), _trimmed(product), _trimmed(category)
    lock(membership.LOCK)
    offer = Offer.objects.get(pk=offer.pk)
    if offer.withdrawn_at:
        raise Refused(gettext("This offer is withdrawn. Send it again before you appeal."))
    if offer.seller.suspended_at:
        raise Refused(gettext("You cannot appeal while your account is suspended."))
    if Shadow().offers([offer.pk]):
        raise Refused(gettext("Nothing is published about this offer yet. Appeal once it is."))
    appeal = Appeal(seller_id=offer.seller_id, offer=offer, kind=kind, note=note)
    if kind == Appeal.Kind.MATCH:
        if category:
            raise Refused(
                gettext("A match appeal names no category. Appeal the category by itself.")
            )
        appeal.companion_ids = list(cases.companions(offer).values_list("pk", flat=True))
        appeal.product = _wanted_product(offer, product) if product else None
        if not (appeal.product or appeal.companion_ids):
            raise Refused(
                gettext("This offer is alone in its product. Name the product it belongs in.")
            )
    else:
        if product:
            raise Refused(
                gettext("A category appeal names no product. Appeal the match by itself.")
            )
        appeal.category = _wanted_category(offer, category)
    _require_standing(appeal)
    appeal.save()
    # Items of equal priority are served oldest first.
    proposal = Proposal(
        str(appeal.pk), 0, 0, offer.category_id, offers=(offer.pk,), reason=appeal.kind
    )
    propose(kind=cases.QUEUE, proposals=[proposal])
    return appeal


@transaction.atomic
def withdraw_appeal(appeal: Appeal) -> Appeal:
    lock(membership.LOCK)
    appeal.refresh_from_db()
    if appeal.is_withheld:
        raise Refused(gettext("A curator has this appeal in hand. It cannot be taken back now."))
    if appeal.status == Appeal.Status.OPEN:
        outcomes.close_undecided(appeal, gettext_noop("You withdrew it."))
    elif appeal.status != Appeal.Status.WITHDRAWN:
        raise Refused(
            gettext("This appeal has already been %(status)s.")
            % {"status": appeal.get_status_display().lower()}
        )
    return appeal


def _trimmed(text: str | None) -> str:
    return _UNSTORABLE.sub("\ufffd", (text or "").strip())


def _checked_note(note: str) -> str:
    note = note.replace("\r\n", "\n").strip()
    if not note:
        raise Refused(gettext("Say in a note what is wrong, so that a curator can judge it."))
    if len(note) > NOTE_LENGTH:
        raise Refused(
            gettext("The note is longer than %(most)s characters.")
            % {"most": number_format(NOTE_LENGTH, force_grouping=True)}
        )
    if _UNSTORABLE.search(note):
        raise Refused(gettext("The note holds an invisible control character. Type it again."))
    return note


def _wanted_product(offer: Offer, public_id: str) -> Product:
    product = resolve_product(public_id) or resolve_product(public_id.upper())
    if product is None or is_withheld(product.public_id):
        raise Refused(gettext("There is no product %(id)s.") % {"id": quoted(public_id)})
    if product.pk == offer.product_id:
        raise Refused(gettext("The offer is in that product already."))
    return product


def _wanted_category(offer: Offer, path: str) -> Category:
    if not path:
        raise Refused(gettext("Name the category that the offer belongs in."))
    category = CategoryTree().get(tidy_path(path))
    # Another seller's own name for a category is not this seller's to know of.
    if category is None or category.pk in own_category_ids():
        raise Refused(
            gettext("There is no category %(path)s. Give its whole path, as A > B.")
            % {"path": quoted(path, 200)}
        )
    if category.pk == offer.category_id:
        raise Refused(gettext("The offer is in that category already."))
    return category


def _require_standing(appeal: Appeal) -> None:
    earlier = Appeal.objects.filter(offer=appeal.offer, kind=appeal.kind)
    if earlier.filter(status=Appeal.Status.OPEN).exists():
        if appeal.kind == Appeal.Kind.MATCH:
            raise Refused(gettext("This offer already has an open match appeal."))
        raise Refused(gettext("This offer already has an open category appeal."))
    unchanged = cases.fingerprint(appeal.offer, appeal.kind)
    denied = cases.with_subjects(earlier.filter(status=Appeal.Status.DENIED, grounds=unchanged))
    # That the offer does not belong in one place says nothing of another.
    wanted = appeal.product, appeal.category
    if any((cases.wanted_product(each), each.category) == wanted for each in denied):
        raise Refused(
            gettext(
                "A curator has denied this appeal. It can be filed again once the offer’s "
                "title, description, identifiers, attributes or photo have changed."
            )
        )
    if appeals_of(appeal.seller_id).filter(status=Appeal.Status.OPEN).count() >= MOST_OPEN:
        raise Refused(
            gettext("A seller can have %(most)s open appeals. Wait for an answer to some.")
            % {"most": MOST_OPEN}
        )
