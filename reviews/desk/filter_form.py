"""The desk's filter bar, and reading it back from the URL."""

from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from catalog.models import Seller
from catalog.taxonomy.choices import CategoryField
from common.choices import LongChoiceField
from reviews.filters import SINGLY, Filters
from reviews.registry import Queue
from reviews.selectors import open_items

ITEMS_LOOKED_AT = 1_000
ORDER_NAMES = (
    ("", _("Most valuable first")),
    ("traffic", _("Most traffic first")),
    ("oldest", _("Oldest first")),
)


def _percentage(label: Any, placeholder: str) -> forms.IntegerField:
    widget = forms.NumberInput({"placeholder": placeholder})
    return forms.IntegerField(
        label=label, required=False, min_value=0, max_value=100, widget=widget
    )


class FilterForm(forms.Form):
    order = forms.ChoiceField(label=_("Order"), required=False, choices=ORDER_NAMES)
    category = CategoryField(label=_("Category"), empty_label=_("All categories"))
    seller = LongChoiceField(
        Seller.objects.all(),
        shown="name",
        label=_("Seller"),
        required=False,
        empty_label=_("All sellers"),
    )
    reason = forms.ChoiceField(label=_("Reason"), required=False)
    min_score = _percentage(_("Lowest score"), "0")
    max_score = _percentage(_("Highest score"), "100")
    view = forms.ChoiceField(
        label=_("View"), required=False, choices=[(SINGLY, SINGLY)], widget=forms.HiddenInput
    )

    def __init__(self, queue: Queue, data: Any) -> None:
        super().__init__(data, auto_id="filter-%s")
        reasons = [("", _("All reasons")), *getattr(queue, "reasons", ())]
        self.fields["reason"] = forms.ChoiceField(
            label=_("Reason"), required=False, choices=reasons
        )


def read_filters(queue: Queue, sent: QueryDict) -> Filters:
    """What cannot be read is left out, and named among the faults."""
    form = FilterForm(queue, sent)
    faults = tuple(str(form.fields[name].label) for name in form.errors)
    values = {name: getattr(value, "pk", value) for name, value in form.cleaned_data.items()}
    low, high = values.get("min_score"), values.get("max_score")
    if low is not None and high is not None and low > high:
        values |= {"min_score": high, "max_score": low}
    return Filters(**values, faults=faults)


def filter_bar(queue: Queue, filters: Filters) -> FilterForm:
    """With only the fields that are in use or can tell this queue's items apart."""
    form = FilterForm(queue, filters.parameters)
    columns = open_items(queue.kind).values_list("category", "first_offer", "reason", "score")
    rows = list(columns[:ITEMS_LOOKED_AT])
    category, offer, reason, score = (any(row[at] for row in rows) for at in range(4))
    useful = {
        ("category",): category,
        ("seller",): offer,
        # A rare reason may lie anywhere in a long queue.
        ("reason",): hasattr(queue, "reasons") and (reason or len(rows) == ITEMS_LOOKED_AT),
        ("min_score", "max_score"): score,
    }
    for names, is_useful in useful.items():
        if not (is_useful or filters.parameters.keys() & names):
            for name in names:
                del form.fields[name]
    return form
