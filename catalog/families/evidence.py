"""Follows what ties some products to variants, as far as it leads."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from django.db.models import Count

from catalog.attributes.values import says_nothing
from catalog.families.grouping import MOST_VARIANTS, Act
from catalog.models import GroupedOffer, Offer, Variant
from catalog.products.choices import FAMILY, in_force
from catalog.selectors import shown
from catalog.text import short_hash
from common.bulk import put_rows, rows_among


class Link(NamedTuple):
    """Between two offers."""

    one: int
    other: int
    by_curator: bool


# Higher packages add theirs: each gives the links that touch some offers.
LINK_FINDERS: list[Callable[[Collection[int]], Iterable[Link]]] = []


@dataclass
class Region:
    """Some products, with all that they are, or might be, in a family with."""

    products: set[int] = field(default_factory=set)
    # The category of each that is on sale.
    categories: dict[int, int | None] = field(default_factory=dict)
    rows: dict[int, Variant] = field(default_factory=dict)
    acts: dict[str, tuple[int, Act]] = field(default_factory=dict)
    groups: dict[int, set[int]] = field(default_factory=dict)
    answered: set[tuple[int, int]] = field(default_factory=set)
    alike: set[tuple[int, int]] = field(default_factory=set)

    @classmethod
    def around(cls, product_keys: Collection[int]) -> "Region":
        region, new = cls(), set(product_keys)
        region._note_groups(new)
        while new:
            region.products |= new
            new = region._read(new) - region.products
        return region

    @property
    def linked(self) -> set[int]:
        sides = (side for _, act in self.acts.values() for side in act)
        return set().union(*sides, *self.groups.values(), *self.answered, *self.alike)

    def _note_groups(self, keys: Collection[int]) -> None:
        offers = Offer.objects.filter(product__among=keys)
        sent = list(offers.values_list("pk", "seller", "item_group_id"))
        wanted = {pk: _group(seller, name) for pk, seller, name in sent if name and _is_id(name)}
        rows = GroupedOffer.objects.filter(pk__among=[pk for pk, _, _ in sent])
        stored = dict(rows.values_list("pk", "group"))
        if gone := stored.keys() - wanted.keys():
            GroupedOffer.objects.filter(pk__among=gone).delete()
        put_rows(GroupedOffer, ["id", "group"], wanted.items() - stored.items())

    def _read(self, keys: set[int]) -> set[int]:
        """Returns the products that these lead to."""
        offers = shown(Offer.objects.filter(product__among=keys))
        # Sorted here, or PostgreSQL reads all offers by their key.
        rows = sorted(offers.values_list("pk", "product", "category", "item_group_id"))[::-1]
        self.categories.update((product, category) for _, product, category, _ in rows)
        return {
            *self._read_families(keys),
            *self._read_acts(keys),
            *self._read_groups([pk for pk, *_, group in rows if group]),
            *self._read_links([pk for pk, *_ in rows]),
        }

    def _read_families(self, keys: set[int]) -> Iterable[int]:
        own = list(Variant.objects.filter(pk__among=keys - self.rows.keys()))
        families = {row.family for row in own} - {""}
        found = {
            row.pk: row for row in (*own, *rows_among(Variant.objects.all(), "family", families))
        }
        self.rows |= found
        return found

    def _read_acts(self, keys: set[int]) -> Iterable[int]:
        own = in_force().filter(offer__product__among=keys, field__startswith=FAMILY)
        names = set(own.values_list("field", flat=True)) - self.acts.keys()
        sides: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
        order = {}
        columns = in_force().values_list("field", "value", "offer__product", "pk")
        for name, side, product, pk in rows_among(columns, "field", names):
            sides[name][side].add(product)
            order[name] = pk
        for name, act in sides.items():
            # A product that was merged from both sides is on neither.
            merged = set.intersection(*act.values()) if len(act) > 1 else set()
            self.acts[name] = order[name], [side - merged for side in act.values()]
        return {key for act in sides.values() for side in act.values() for key in side}

    def _read_groups(self, offer_ids: list[int]) -> Iterable[int]:
        own = GroupedOffer.objects.filter(pk__among=offer_ids).values_list("group", flat=True)
        if not offer_ids or not (new := set(own) - self.groups.keys()):
            return ()
        sizes = (
            GroupedOffer.objects.filter(group__among=new).values_list("group").annotate(Count("pk"))
        )
        wanted = [group for group, size in sizes if 1 < size <= MOST_VARIANTS]
        members = dict(GroupedOffer.objects.filter(group__among=wanted).values_list("pk", "group"))
        products = _products_of(members)
        self.groups |= {group: set() for group in new}
        for offer, product in products.items():
            self.groups[members[offer]].add(product)
        return products.values()

    def _read_links(self, offer_ids: list[int]) -> Iterable[int]:
        links = [link for find in LINK_FINDERS if offer_ids for link in find(offer_ids)]
        products = _products_of({offer for link in links for offer in link[:2]})
        for one, other, by_curator in links:
            if one in products and other in products and products[one] != products[other]:
                a, b = sorted((products[one], products[other]))
                (self.answered if by_curator else self.alike).add((a, b))
        return products.values()


def _products_of(offer_ids: Collection[int]) -> dict[int, int]:
    offers = shown(Offer.objects.filter(pk__among=offer_ids))
    return dict(offers.values_list("pk", "product")) if offer_ids else {}


def _is_id(name: str) -> bool:
    return name != "0" and not says_nothing(name)


def _group(seller: int, name: str) -> int:
    return int(short_hash((seller, name))[:15], 16)
