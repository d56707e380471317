from collections.abc import Collection
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext, gettext_lazy, pgettext_lazy

from catalog import limits
from catalog.models import Category
from catalog.policies import word_lists
from catalog.policies.definitions import DEFINITIONS, Definition
from catalog.policies.word_lists import BadWords, parse_entries
from catalog.text import quoted
from common.errors import Refused
from console.policies.sheet import read_sheet
from console.scope import PolicyScopeForm
from console.templatetags.numbers import setting

# What one word of each list is called.
KINDS = {
    word_lists.SALES_TALK: gettext_lazy("Sales talk"),
    word_lists.VARIANT_WORDS: pgettext_lazy("word", "Variant"),
    word_lists.MODEL_CODES: gettext_lazy("Model code"),
    word_lists.SAME_WORDS: gettext_lazy("Other spelling"),
}


class PolicyField(forms.CharField):
    """A policy as it is set in one place. Left empty, it takes the inherited value."""

    def __init__(self, definition: Definition, *, inherited: str) -> None:
        inherited = setting(inherited, definition.name)
        named = [(value, setting(value, definition.name)) for value in definition.choices]
        choices = [("", f"({inherited})"), *named]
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
                    "name": f"“{self.label}”",
                    "accepted": gettext(self.definition.accepts),
                    "entered": quoted(value),
                },
            ) from None


class PoliciesForm(forms.Form):
    def __init__(
        self,
        category: Category | None,
        entered: QueryDict | None,
        only: Collection[str],
    ) -> None:
        self.category, self.sheet = category, read_sheet(category)
        own = self.sheet.own.items()
        shown = {name: setting(text, name) for name, text in own if DEFINITIONS[name].is_share}
        super().__init__(entered, initial=self.sheet.own | shown)
        for name, definition in DEFINITIONS.items():
            if name in only and not (category and definition.whole_catalog_only):
                inherited = self.sheet.inherited[name].value
                self.fields[name] = PolicyField(definition, inherited=inherited)

    def changes(self) -> dict[str, str]:
        return {name: self.cleaned_data[name] for name in self.changed_data}


class RevertForm(forms.Form):
    change = forms.IntegerField()
    despite = forms.IntegerField(required=False)
    switch = forms.BooleanField(required=False)


class WordSearchForm(PolicyScopeForm):
    q = forms.CharField(
        required=False,
        max_length=limits.WORD_LENGTH,
        widget=forms.SearchInput({"placeholder": gettext_lazy("A word, or part of one")}),
    )
    kind = forms.ChoiceField(choices=KINDS.items(), required=False)


class AddWordsForm(forms.Form):
    words = forms.CharField(
        label=gettext_lazy("Words to add"),
        widget=forms.TextInput(
            {"autocomplete": "off", "placeholder": gettext_lazy("Words to add")}
        ),
    )
    policy = forms.ChoiceField(label=gettext_lazy("Kind of word"), choices=KINDS.items())

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.errors:
            try:
                # With the comma, "none" is a word like any other.
                given["entries"] = parse_entries(given["policy"], given["words"] + ",")
            except BadWords as refusal:
                raise ValidationError({"words": str(refusal)}) from None
        return given
