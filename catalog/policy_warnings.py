"""Policies that are valid, but probably not what the admin meant."""

from collections.abc import Mapping
from difflib import get_close_matches

from django.db.models import TextField
from django.utils.translation import gettext as _

from catalog.models import Offer
from catalog.policy_definitions import READ_ATTRIBUTES, SHADOW, definition_of
from catalog.text import quoted

_COLUMNS = {"title", "gtin", "currency", "condition"} | {
    field.name for field in Offer._meta.fields if isinstance(field, TextField)
} - {"search_text", "image_link", "item_group_id"}
_OFFERS_SEARCHED_FOR_A_HINT = 2000


def policy_warnings(values: Mapping[str, str]) -> list[str]:
    """For shadow mode, and for each attribute that these written values name and no offer has."""
    warnings = []
    for name, text in values.items():
        definition = definition_of(name)
        attributes = definition.parse(text)
        if definition.name == SHADOW and attributes and Offer.objects.exists():
            warnings.append(
                _(
                    "In shadow mode the storefront keeps what was published as it is: new prices, "
                    "stock and withdrawals do not reach it until you go live."
                )
            )
        if isinstance(attributes, tuple):
            warnings += [
                _(
                    "No offer has the attribute %(attribute)s, so %(policy)s does "
                    "nothing with it yet."
                )
                % {"attribute": quoted(attribute), "policy": definition.name}
                + _hint(attribute)
                for attribute in attributes
                if not _is_stated(attribute)
                and not (definition.name == "append_to_title" and attribute in READ_ATTRIBUTES)
            ]
    return warnings


def _is_stated(attribute: str) -> bool:
    if attribute in _COLUMNS:
        return Offer.objects.exclude(**{attribute: ""}).exists()
    return Offer.objects.filter(attributes__has_key=attribute).exists()


def _hint(attribute: str) -> str:
    latest = Offer.objects.order_by("-pk").values_list("attributes", flat=True)
    names = {name for attributes in latest[:_OFFERS_SEARCHED_FOR_A_HINT] for name in attributes}
    close = get_close_matches(attribute, names, n=1)
    return " " + _("Did you mean %(name)s?") % {"name": quoted(close[0])} if close else ""
