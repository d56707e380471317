"""What admins say of the records in a category."""

from dataclasses import dataclass
from functools import lru_cache

from catalog.attributes.names import EVERY_OTHER, Schema
from catalog.attributes.units import Unit, unit_named
from catalog.models import Offer
from catalog.policies import record_lists, word_lists
from catalog.policies.record_lists import ATTRIBUTE_LISTS, SOURCE_ORDER, seller_key
from catalog.policies.services import PolicyBook

OWN_SHOP = -1
# For each place from the top down, its attributes to publish, to hide, and aliases.
Lists = tuple[tuple[tuple[str, ...], ...], ...]


@dataclass(frozen=True)
class RecordRules:
    ranks: dict[str, int]  # by seller's key
    schema: Schema
    sales_talk: tuple[str, ...]

    @classmethod
    def of(cls, policies: PolicyBook, category_id: int | None) -> "RecordRules":
        order = [*map(seller_key, policies.value(SOURCE_ORDER, category_id)), EVERY_OTHER]
        places = policies.places_with(ATTRIBUTE_LISTS, category_id)
        words = policies.words(category_id).values()
        return cls(
            {key: order.index(key) for key in order},
            _schema(
                tuple(tuple(policies.own_list(n, at) for n in ATTRIBUTE_LISTS) for at in places)
            ),
            tuple(entry.word for entry in words if entry.policy == word_lists.SALES_TALK),
        )

    def rank(self, offer: Offer) -> int:
        seller = offer.seller
        if len(self.ranks) > 1 and (key := seller_key(seller.name)) in self.ranks:
            return self.ranks[key]
        return OWN_SHOP if seller.is_own else self.ranks[EVERY_OTHER]


@lru_cache(maxsize=1024)  # readings are cached by schema
def _schema(places: Lists) -> Schema:
    """The lists add up down the tree. For each name, the nearest entry holds."""
    aliases: dict[str, str] = {}
    listed: dict[str, Unit | None] = {}
    hidden: set[str] = set()
    for published, hide, pairs in places:
        for name, _, symbol in (entry.partition(":") for entry in published):
            listed[name] = unit_named(symbol) if symbol else None
            hidden.discard(name)
        hidden.update(hide)
        listed = {name: unit for name, unit in listed.items() if name not in hide}
        aliases.update((record_lists.entry_key(pair), pair.partition("=")[2]) for pair in pairs)
    return Schema(aliases, listed, frozenset(hidden))
