from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from catalog import limits
from catalog.models import Category, Seller
from catalog.policies import DEFINITIONS, Definition
from jobs.errors import Refused


class SearchForm(forms.Form):
    q = forms.CharField(
        label="Search",
        required=False,
        max_length=limits.TITLE_LENGTH,
        widget=forms.SearchInput(
            {"placeholder": "Words, barcode, product or offer id", "autofocus": True}
        ),
    )
    category = forms.ModelChoiceField(
        Category.objects.all(), required=False, empty_label="All categories"
    )
    seller = forms.ModelChoiceField(Seller.objects.all(), required=False, empty_label="All sellers")


class PolicyScopeForm(forms.Form):
    category = forms.ModelChoiceField(
        Category.objects.all(), required=False, empty_label="Whole catalog"
    )


class PolicyField(forms.CharField):
    """A policy as it is set in one place. Left empty, it takes the inherited value."""

    def __init__(self, definition: Definition, *, inherited: str) -> None:
        choices = [("", f"({inherited})"), *((value, value) for value in definition.choices)]
        super().__init__(
            label=definition.label,
            help_text=definition.help,
            required=False,
            # A form left open must not put back what another admin has changed since.
            show_hidden_initial=True,
            widget=forms.Select(choices=choices)
            if definition.choices
            else forms.TextInput({"placeholder": inherited, "autocomplete": "off"}),
        )
        self.definition = definition

    def validate(self, value: str) -> None:
        try:
            if value:
                self.definition.parse(value)
        except Refused as refusal:
            raise ValidationError(str(refusal)) from None


class PoliciesForm(forms.Form):
    def __init__(
        self, *args: Any, inherited: dict[str, str], for_category: bool, **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        for name, definition in DEFINITIONS.items():
            if not (for_category and definition.whole_catalog_only):
                self.fields[name] = PolicyField(definition, inherited=inherited[name])

    def changes(self) -> dict[str, str]:
        return {name: self.cleaned_data[name] for name in self.changed_data}
