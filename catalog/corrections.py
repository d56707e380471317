"""What curators put right on an offer, kept beside what its seller sent.

Whoever writes holds `membership.LOCK`, as an import does, or shares it and has locked the offer.
"""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple, Protocol

from catalog import topics
from catalog.categories.filing import Filing
from catalog.models import CategoryName, Offer
from catalog.text import fold
from common.bulk import batches, update_rows
from jobs import outbox

# Titles that have less than this share of the shorter one in common name other products.
SAME_PRODUCT_SHARE = 0.4
# A price within this factor of one that a curator called wrong is the same mistake.
SAME_PRICE_FACTOR = Decimal("1.25")
_WORD = re.compile(r"\w+")


class Marks(NamedTuple):
    """Named as the fields of Offer. The defaults are those of an offer that nobody corrected."""

    corrected_category_id: int | None = None
    photo_is_wrong: bool = False
    rejected_photo_id: int | None = None
    price_is_wrong: bool = False
    rejected_price: list[str] | None = None

    @classmethod
    def of(cls, offer: Offer) -> "Marks":
        return cls(*(getattr(offer, name) for name in cls._fields))


class Sent(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def gtin(self) -> str: ...
    @property
    def price(self) -> Decimal | None: ...
    @property
    def currency(self) -> str: ...


def save_marks(offers: Sequence[Offer]) -> None:
    """Store these offers' marks as a new revision, with the category that follows from them."""
    names = CategoryName.objects.values_list("seller", "sent_category", "category")
    mapped: dict[tuple[int, int | None], int] = {row[:2]: row[2] for row in names}
    filing = Filing.load()
    for offer in offers:
        meant = mapped.get((offer.seller_id, offer.sent_category_id), offer.sent_category_id)
        # An undo can bring back a correction from before the tree changed.
        offer.corrected_category_id = filing.current(offer.corrected_category_id)
        offer.category_id = offer.corrected_category_id or filing.place(meant, offer.title)
        offer.revision += 1
    for batch in batches(offers):
        stored = Offer.objects.filter(pk__in=[offer.pk for offer in batch])
        was_in = dict(stored.values_list("pk", "category"))
        announce_refiling((offer.pk, was_in[offer.pk], offer.category_id) for offer in batch)
    update_rows(
        Offer,
        ("category_id", "revision", *Marks._fields),
        [(offer.pk, offer.category_id, offer.revision, *Marks.of(offer)) for offer in offers],
    )
    announce(offer.pk for offer in offers)


def announce(offer_ids: Iterable[int]) -> None:
    for batch in batches(offer_ids):
        outbox.publish(topics.OFFERS_STORED, {"offer_ids": batch, "by_curator": True})


def announce_refiling(moves: Iterable[tuple[int, int | None, int | None]]) -> None:
    """Each is an offer, the category that it was in, and the one that it is in now."""
    for batch in batches(move for move in moves if move[1] != move[2]):
        outbox.publish(topics.OFFERS_REFILED, {"moves": batch})


def surviving_marks(stored: Offer, sent: Sent, *, photo_id: int | None) -> Marks:
    """What is left of the marks once the seller sends the offer anew, with this photo.

    They are forgotten only when the seller sells something else under the id.
    """
    if _is_other_product(stored, sent):
        return Marks()
    rejected = stored.photo_id if stored.photo_is_wrong else stored.rejected_photo_id
    return Marks(
        corrected_category_id=stored.corrected_category_id,
        photo_is_wrong=photo_id is not None and photo_id == rejected,
        rejected_photo_id=rejected,
        price_is_wrong=is_rejected_price(stored.rejected_price, sent),
        rejected_price=stored.rejected_price,
    )


def price_as_rejected(offer: Sent) -> list[str]:
    return [f"{offer.price:.4f}", offer.currency]


def is_rejected_price(rejected: list[str] | None, sent: Sent) -> bool:
    if not rejected or sent.price is None or len({rejected[1], sent.currency} - {""}) > 1:
        return False
    low, high = sorted((Decimal(rejected[0]), sent.price))
    return high <= low * SAME_PRICE_FACTOR


def _is_other_product(stored: Offer, sent: Sent) -> bool:
    """Quite another product: the next model of a phone is still a phone."""
    if stored.gtin and stored.gtin == sent.gtin:
        return False
    old, new = _letter_triples(stored.title), _letter_triples(sent.title)
    return len(old & new) < SAME_PRODUCT_SHARE * min(len(old), len(new))


def _letter_triples(title: str) -> set[str]:
    # Unlike words, they outlast a respelling and need no spaces.
    words = _WORD.findall(fold(title))
    return {word[at : at + 3] for word in words for at in range(max(1, len(word) - 2))}
