"""A category's attributes as its latest offers state them, and what admins say of each."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from access.signed_in import admin_required
from catalog.attributes.names import Schema, plain_name
from catalog.attributes.reading import read_attributes
from catalog.attributes.units import UNITS
from catalog.attributes.wording import label_of
from catalog.categories.paths import keys_within
from catalog.models import Category, PolicyChange
from catalog.policies import record_lists
from catalog.policies.record_lists import ALIASES, ATTRIBUTES, HIDDEN_ATTRIBUTES
from catalog.policies.services import Author, edit_attribute, load_policies
from catalog.records.rules import RecordRules
from catalog.selectors import shown
from common.errors import Refused
from common.pages import page_of, telling_refusals
from console.scope import PolicyScopeForm, chosen_category

OFFERS_READ = 2000
EXAMPLES = 3


@dataclass
class Seen:
    name: str = ""
    offers: int = 0
    values: Counter[str] = field(default_factory=Counter)
    columns: Counter[str] = field(default_factory=Counter)
    kinds: set[str] = field(default_factory=set)
    is_published: bool = True
    unit: str = ""

    @property
    def label(self) -> str:
        return label_of(self.name)

    @property
    def examples(self) -> list[str]:
        return [text for text, _count in self.values.most_common(EXAMPLES)]

    @property
    def headings(self) -> list[str]:
        return [text for text, _count in self.columns.most_common(EXAMPLES)]

    @property
    def units(self) -> list[str]:
        """Those that its values can be converted into."""
        found = [
            u.symbol
            for u in UNITS
            if (u.kind in self.kinds and u.size > 0) or u.symbol == self.unit
        ]
        return found if len(found) > 1 or self.unit else []


@admin_required
@require_http_methods(["GET", "POST"])
def page(request: HttpRequest) -> HttpResponse:
    category = chosen_category(request)
    if request.method == "POST":
        with telling_refusals(request):
            changed = _save(request, category)
            saved = _("Saved. The worker now brings the records up to date.")
            messages.success(request, saved if changed else _("Nothing needed changing."))
        return redirect(request.get_full_path())
    policies, place = load_policies(), category.pk if category else None
    schema = RecordRules.of(policies, place).schema
    own = {record_lists.entry_key(entry) for entry in policies.own_list(ALIASES, place)}
    seen = _survey(category, schema)
    context = {
        "category": category,
        "scope": PolicyScopeForm(request.GET),
        "page": page_of(request, seen),
        "names": [each.name for each in seen],
        "aliases": [(alias, name, alias in own) for alias, name in sorted(schema.aliases.items())],
        "sources": policies.value(record_lists.SOURCE_ORDER, place),
        "offers_read": OFFERS_READ,
    }
    return render(request, "console/attributes.html", context)


def _save(request: HttpRequest, category: Category | None) -> bool:
    sent = request.POST
    name, unit, meaning = (sent.get(key, "") for key in ("name", "unit", "means"))
    name = plain_name(name)
    entries = {
        "publish": {ATTRIBUTES: f"{name}:{unit}" if unit else name},
        "hide": {HIDDEN_ATTRIBUTES: name},
        "alias": {ALIASES: f"{name}={plain_name(meaning)}"},
    }.get(sent.get("do", ""), {})
    try:
        parsed = {policy: record_lists.parse_list(policy, text) for policy, text in entries.items()}
        [entry] = next(iter(parsed.values()), [name])
    except ValueError:
        raise Refused(_("Give the attribute a short name.")) from None
    author = Author(request.user.get_username(), PolicyChange.Origin.POLICIES)
    key = record_lists.entry_key(entry)
    return edit_attribute(
        name=key, entries=dict.fromkeys(parsed, entry), category=category, by=author
    )


def _survey(category: Category | None, schema: Schema) -> list[Seen]:
    """The most stated first."""
    offers = shown().filter(category__among=keys_within(category)) if category else shown()
    latest = offers.order_by("-pk").values_list("title", "description", "brand", "attributes")
    seen: dict[str, Seen] = defaultdict(Seen, {name: Seen() for name in schema.listed})
    for title, description, brand, columns in latest[:OFFERS_READ]:
        stated = read_attributes(
            title=title, description=description, brand=brand, columns=columns, schema=schema
        )
        for name, (value, _origin) in stated.items():
            seen[name].offers += 1
            seen[name].values[value.text] += 1
            seen[name].kinds.add(value.key.lstrip("0123456789.e+-"))
        for heading in columns:
            if (name := schema.name_of(heading)[0]) in stated:
                seen[name].columns[heading] += 1
    for name, each in seen.items():
        unit = schema.listed.get(name)
        each.name, each.is_published, each.unit = (
            name,
            schema.publishes(name),
            unit.symbol if unit else "",
        )
    return sorted(seen.values(), key=lambda each: (-each.offers, each.name))
