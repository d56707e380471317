from collections.abc import Collection, Iterable
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext, gettext_lazy

from catalog import limits
from catalog.models import Category, Seller
from catalog.policies.definitions import DEFINITIONS, Definition
from catalog.policies.word_lists import BadWords
from catalog.text import quoted
from common.errors import Refused

LONGEST_NUMBER = 9


class SearchForm(forms.Form):
    q = forms.CharField(
        label=gettext_lazy("Search"),
        required=False,
        max_length=limits.TITLE_LENGTH,
        widget=forms.SearchInput(
            {"placeholder": gettext_lazy("Words, barcode, product or offer id"), "autofocus": True}
        ),
    )
    category = forms.ModelChoiceField(
        Category.objects.all(), required=False, empty_label=gettext_lazy("All categories")
    )
    seller = forms.ModelChoiceField(
        Seller.objects.all(), required=False, empty_label=gettext_lazy("All sellers")
    )


class PolicyScopeForm(forms.Form):
    category = forms.ModelChoiceField(
        Category.objects.all(), required=False, empty_label=gettext_lazy("Whole catalog")
    )


class PolicyField(forms.CharField):
    """A policy as it is set in one place. Left empty, it takes the inherited value."""

    def __init__(self, definition: Definition, *, inherited: str) -> None:
        choices = [("", f"({inherited})"), *((value, value) for value in definition.choices)]
        super().__init__(
            label=gettext(definition.label),
            help_text=gettext(definition.help),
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
        except BadWords as refusal:
            raise ValidationError(str(refusal)) from None
        except Refused:
            raise ValidationError(
                gettext("%(name)s must be %(accepted)s, not %(entered)s."),
                params={
                    "name": self.definition.name,
                    "accepted": gettext(self.definition.accepts),
                    "entered": quoted(value),
                },
            ) from None


class RevertForm(forms.Form):
    change = forms.IntegerField()
    despite = forms.IntegerField(required=False)


class PoliciesForm(forms.Form):
    def __init__(
        self,
        *args: Any,
        inherited: dict[str, str],
        for_category: bool,
        only: Collection[str],
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        for name, definition in DEFINITIONS.items():
            if name in only and not (for_category and definition.whole_catalog_only):
                self.fields[name] = PolicyField(definition, inherited=inherited[name])

    def changes(self) -> dict[str, str]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


def whole_numbers(texts: Iterable[str]) -> list[int]:
    """Those of the texts that could be a row's number."""
    return [int(text) for text in texts if text.isdecimal() and len(text) <= LONGEST_NUMBER]
