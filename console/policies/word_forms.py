from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy, pgettext_lazy

from catalog import limits
from catalog.policies import word_lists
from catalog.policies.word_lists import BadWords, parse_entries
from console.forms import PolicyScopeForm

# What one word of each list is called.
KINDS = {
    word_lists.SALES_TALK: gettext_lazy("Sales talk"),
    word_lists.VARIANT_WORDS: pgettext_lazy("word", "Variant"),
    word_lists.MODEL_CODES: gettext_lazy("Model code"),
    word_lists.SAME_WORDS: gettext_lazy("Other spelling"),
}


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
