"""Policies that are valid, but probably not what the admin meant."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from django.db.models import TextField
from django.utils.translation import gettext as _

from catalog.attributes.names import EVERY_OTHER
from catalog.models import Category, Offer, Policy, Seller
from catalog.policies.definitions import AUTO, READ_ATTRIBUTES, SHADOW, definition_of
from catalog.policies.record_lists import SOURCE_ORDER, seller_key
from catalog.policies.services import load_policies
from catalog.policies.word_lists import WORD_LISTS, accumulate, read_list
from catalog.text import quoted

_COLUMNS = {"title", "gtin", "currency", "condition"} | {
    field.name for field in Offer._meta.fields if isinstance(field, TextField)
} - {"search_text", "image_link", "item_group_id", "for_product"}
_OFFERS_SEARCHED_FOR_A_HINT = 2000
_THRESHOLDS = "review_at", "merge_at"


def policy_warnings(values: Mapping[str, str], category: Category | None = None) -> list[str]:
    """For values that have just been set: shadow mode, thresholds that cross, each attribute that
    no offer has, and each word that is in two lists of one place.
    """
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
        if definition.name in WORD_LISTS:
            warnings += _listed_twice(definition.name, category)
        elif definition.name in _THRESHOLDS:
            warnings += _crossed_thresholds(category)
        elif definition.name == SOURCE_ORDER:
            warnings += _unknown_sellers(attributes)
        elif isinstance(attributes, tuple) and definition.bears_on_matching:
            warnings += [
                _(
                    "No offer has the attribute %(attribute)s, so %(policy)s does "
                    "nothing with it yet."
                )
                % {"attribute": quoted(attribute), "policy": _label(definition.name)}
                + _hint(attribute)
                for attribute in attributes
                if not _is_stated(attribute)
                and not (definition.name == "append_to_title" and attribute in READ_ATTRIBUTES)
            ]
    return list(dict.fromkeys(warnings))


def _crossed_thresholds(category: Category | None) -> list[str]:
    policies, place = load_policies(), category.pk if category else None
    review_at, merge_at = (policies.value(name, place) for name in _THRESHOLDS)
    if merge_at == AUTO or review_at < merge_at:
        return []
    return [_("Asking starts no lower than merging, so curators would hardly be asked.")]


def _unknown_sellers(names: Iterable[str]) -> list[str]:
    known = {EVERY_OTHER, *map(seller_key, Seller.objects.values_list("name", flat=True))}
    return [
        _("There is no seller %(name)s yet.") % {"name": quoted(name)}
        for name in names
        if seller_key(name) not in known
    ]


def _listed_twice(name: str, category: Category | None) -> list[str]:
    rows = Policy.objects.filter(name__in=WORD_LISTS, category=category)
    stored = dict(rows.values_list("name", "value"))
    holding = accumulate([stored])
    listed = {entry.key for entry in read_list(name, stored.get(name, ""))}
    return [
        _("%(word)s is in both %(loser)s and %(winner)s here. It counts as %(winner)s.")
        % {
            "word": quoted(entry.word),
            "loser": _label(policy),
            "winner": _label(holding[entry.key].policy),
        }
        for policy, value in stored.items()
        for entry in read_list(policy, value)
        if entry.key in listed and holding[entry.key].policy != policy
    ]


def _label(name: str) -> str:
    return f"“{_(definition_of(name).label)}”"


def _is_stated(attribute: str) -> bool:
    if attribute in _COLUMNS:
        return Offer.objects.exclude(**{attribute: ""}).exists()
    return Offer.objects.filter(attributes__has_key=attribute).exists()


def _hint(attribute: str) -> str:
    latest = Offer.objects.order_by("-pk").values_list("attributes", flat=True)
    names = {name for attributes in latest[:_OFFERS_SEARCHED_FOR_A_HINT] for name in attributes}
    close = get_close_matches(attribute, names, n=1)
    return " " + _("Did you mean %(name)s?") % {"name": quoted(close[0])} if close else ""
