"""The variant selector, as a shopper would see it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from catalog.attributes.names import AXES
from catalog.attributes.units import measures
from catalog.attributes.values import Value
from catalog.attributes.wording import label_of
from catalog.families.selectors import Place
from catalog.models import Product
from catalog.words import fold

_CLOTHES = ("xxs", "xs", "s", "m", "l", "xl", "xxl", "xxxl")


class Button(NamedTuple):
    text: str
    product: Product
    is_current: bool
    # It changes nothing on the other axes.
    is_exact: bool


class Axis(NamedTuple):
    label: str
    buttons: list[Button]


def axis_names(family: Mapping[int, Place]) -> list[str]:
    names = {name for place in family.values() for name in place.axes}
    return [*(name for name in AXES if name in names), *sorted(names.difference(AXES))]


def selector(product_key: int, family: Mapping[int, Place]) -> list[Axis]:
    """Each value leads to the variant that has it, and is otherwise most like this one."""
    if not family:
        return []
    own, products = family[product_key].axes, Product.objects.in_bulk(list(family))

    def changes(key: int, name: str) -> int:
        axes = family[key].axes
        return sum(axes.get(other) != own.get(other) for other in {*axes, *own} - {name})

    found = []
    for name in axis_names(family):
        buttons: dict[Value, Button] = {}
        having = [key for key in family if name in family[key].axes]
        for key in sorted(
            having, key=lambda k: (k != product_key, changes(k, name), -products[k].size)
        ):
            value = family[key].axes[name]
            button = Button(value.text, products[key], key == product_key, not changes(key, name))
            buttons.setdefault(value, button)
        found.append(
            Axis(label_of(name), [buttons[v] for v in sorted(buttons, key=lambda v: _order(*v))])
        )
    return found


def _order(key: str, text: str) -> tuple[float, str]:
    """Amounts and sizes from the smallest, and words by the alphabet."""
    for measure, _ in measures(folded := fold(text)):
        return abs(measure.amount), folded
    if number := re.match(r"\d+", folded):
        return float(number[0]), folded
    return _CLOTHES.index(key) if key in _CLOTHES else len(_CLOTHES), folded
