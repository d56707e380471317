"""Where a curator says what a seller means by its own category names."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views import View

from anomalies import browsing
from anomalies.selectors import unmapped_names
from catalog import limits
from catalog.categories import find_category
from catalog.category_names import accept_name, map_name, unmap_name
from catalog.models import Seller
from catalog.text import quoted
from jobs.errors import Refused

NAMES_PER_PAGE = 30


class NameForm(forms.Form):
    seller = forms.ModelChoiceField(Seller.objects.all(), empty_label="Choose a seller")
    name = forms.CharField(max_length=limits.CATEGORY_PATH_LENGTH)
    category = forms.CharField(max_length=limits.CATEGORY_PATH_LENGTH, required=False)
    step = forms.ChoiceField(choices=[(step, step) for step in ("map", "accept", "unmap")])


class NamesPage(View):
    def get(self, request: HttpRequest) -> HttpResponse:
        unmapped, mapped = unmapped_names(), browsing.mapped_names()
        shows_mapped = request.GET.get("show") == "mapped"
        pages = Paginator(mapped if shows_mapped else unmapped, NAMES_PER_PAGE)
        context = {
            "shows_mapped": shows_mapped,
            "page": pages.get_page(request.GET.get("page")),
            "unmapped_count": len(unmapped),
            "mapped_count": mapped.count(),
            "tree": browsing.tree_categories(),
            "form": NameForm(),
        }
        return render(request, "anomalies/names.html", context)

    def post(self, request: HttpRequest) -> HttpResponse:
        form = NameForm(request.POST)
        if form.is_valid():
            try:
                messages.success(request, _carry_out(**form.cleaned_data))
            except Refused as refusal:
                messages.warning(request, f"Nothing was changed. {refusal}")
        for field, errors in form.errors.items():
            messages.warning(request, f"Nothing was changed. {field.capitalize()}: {errors[0]}")
        return redirect(request.get_full_path())


def _carry_out(*, step: str, seller: Seller, name: str, category: str) -> str:
    named = f"{seller.name}’s {quoted(name, 200)}"
    if step == "accept":
        accept_name(seller=seller, name=name)
        return f"{named} is now a category of the tree."
    if step == "unmap":
        count = unmap_name(seller=seller, name=name)
        return f"{named} is no longer mapped. {count:,} offer{pluralize(count)} went back to it."
    target = find_category(category)
    count = map_name(seller=seller, name=name, category=target)
    return f"{named} now means {target.path}. {count:,} offer{pluralize(count)} moved there."
