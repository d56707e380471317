"""Choosing one of thousands of rows, such as a seller."""

from html import escape
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.forms.utils import flatatt
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe


class LongSelect(forms.Select):
    """Django renders a template for each option, which takes a second for five thousand."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        field: Any = self.choices.field  # type: ignore[attr-defined]
        rows = [("", str(field.empty_label)), *field.queryset.values_list("pk", field.shown)]
        chosen = self.format_value(value) or [""]
        unlisted = field.unlisted()
        options = "".join(
            f'<option value="{key}"{" selected" * (str(key) in chosen)}>{escape(text)}</option>'
            for key, text in rows
            if key not in unlisted or str(key) in chosen
        )
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        escaped = mark_safe(options)
        return format_html('<select name="{}"{}>{}</select>', name, attributes, escaped)


class LongChoiceField(forms.ModelChoiceField):
    """`shown` names the column that the options show."""

    widget = LongSelect

    def __init__(self, queryset: QuerySet[Any], *, shown: str, **options: Any) -> None:
        super().__init__(queryset, **options)
        self.shown = shown

    def unlisted(self) -> set[int]:
        """The keys that are taken, but not offered."""
        return set()
