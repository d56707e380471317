from datetime import date, datetime, time
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth.forms import UsernameField
from django.db.models import Q
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from access.models import Role
from catalog.models import Category, Seller
from catalog.taxonomy.selectors import in_sight
from common.choices import LongChoiceField

EARLIEST_DAY, LATEST_DAY = date(2000, 1, 1), date(2999, 12, 31)


class RoleForm(forms.Form):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)
    seller = LongChoiceField(
        Seller.objects.order_by("name"),
        shown="name",
        label=_("Seller"),
        required=False,
        empty_label=_("Choose a seller"),
    )

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        seller = data.get("seller") if data.get("role") == Role.SELLER else None
        if data.get("role") == Role.SELLER and seller is None and "seller" not in self.errors:
            self.add_error("seller", _("Choose the seller whose portal they use."))
        return data | {"seller_id": seller.pk if seller else None}


class NewPersonForm(RoleForm):
    username = UsernameField(label=_("Username"), max_length=150)
    field_order = ("username",)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].widget.attrs["autocomplete"] = "off"
        if not settings.STAFF_PASSWORDS:
            self.fields["role"].choices = [(Role.SELLER, Role.SELLER.label)]  # type: ignore[attr-defined]


class AssignmentForm(RoleForm):
    departments = forms.ModelMultipleChoiceField(
        Category.objects.none(), required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: QueryDict | None, *, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)
        # The two top levels, and whatever was chosen further down on the command line.
        offered = Q(Q(parent=None) | Q(parent__parent=None), is_retired=False)
        offered &= Q(pk__in=in_sight())
        offered |= Q(pk__in=initial["departments"])
        categories = Category.with_retired.filter(offered).select_related("parent")
        self.fields["departments"].queryset = categories  # type: ignore[attr-defined]

    def department_ids(self) -> list[int]:
        if self.cleaned_data["role"] == Role.SELLER:
            return []
        return [category.pk for category in self.cleaned_data["departments"]]


class SinceForm(forms.Form):
    since = forms.DateField(
        label=_("From the start of"), widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    )

    def clean_since(self) -> datetime:
        day = min(max(self.cleaned_data["since"], EARLIEST_DAY), LATEST_DAY)
        return timezone.make_aware(datetime.combine(day, time.min))


class BulkUndoForm(SinceForm):
    up_to = forms.IntegerField(min_value=1, max_value=2**62)
