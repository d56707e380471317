from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from catalog.attributes.values import Value
from catalog.families.grouping import Values, differ
from catalog.models import Variant


class Place(NamedTuple):
    """A product's place in its family."""

    family: str
    axes: Values

    def is_other_variant(self, other: "Place") -> bool:
        """Two members with the same values may well be one product, listed twice."""
        return self.family == other.family and differ(self.axes, other.axes, self.axes)


def values_of(stored: Mapping[str, Sequence[str]]) -> dict[str, Value]:
    return {name: Value(*value) for name, value in stored.items()}


def places_of(product_keys: Collection[int]) -> dict[int, Place]:
    """Of those that are in a family."""
    rows = Variant.objects.filter(pk__among=product_keys).exclude(family="")
    found = rows.values_list("pk", "family", "axes")
    return {key: Place(family, values_of(axes)) for key, family, axes in found}


def family_of(product_key: int) -> dict[int, Place]:
    """All members, the oldest first. Empty if the product is in none."""
    own = Variant.objects.filter(pk=product_key).exclude(family="").values("family")
    rows = sorted(Variant.objects.filter(family__in=own).values_list("pk", "family", "axes"))
    return {key: Place(family, values_of(axes)) for key, family, axes in rows}
