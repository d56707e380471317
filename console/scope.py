"""The category that an admin's page is about, or else the whole catalog."""

from django import forms
from django.http import Http404, HttpRequest
from django.utils.translation import gettext_lazy

from catalog.models import Category
from catalog.taxonomy.choices import CategoryField


class PolicyScopeForm(forms.Form):
    category = CategoryField(empty_label=gettext_lazy("Whole catalog"))


def chosen_category(request: HttpRequest) -> Category | None:
    scope = PolicyScopeForm(request.GET)
    if not scope.is_valid():
        raise Http404
    return scope.cleaned_data["category"]
