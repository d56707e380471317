"""Where a curator says what a seller means by its own category names."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.formats import number_format
from django.utils.translation import gettext, gettext_lazy, ngettext
from django.views import View

from access.models import User
from access.signed_in import user_of
from anomalies import browsing
from anomalies.selectors import unmapped_names
from catalog import limits
from catalog.categories.paths import find_category
from catalog.models import CategoryName, Seller
from catalog.taxonomy.category_names import accept_name, map_name, own_category_ids, unmap_name
from catalog.text import quoted
from common.choices import LongChoiceField
from common.errors import Refused
from common.wording import worded
from reviews import departments

NAMES_PER_PAGE = 30


class NameForm(forms.Form):
    seller = LongChoiceField(
        Seller.objects.all(),
        shown="name",
        label=gettext_lazy("Seller"),
        empty_label=gettext_lazy("Choose a seller"),
    )
    name = forms.CharField(label=gettext_lazy("Name"), max_length=limits.CATEGORY_PATH_LENGTH)
    category = forms.CharField(
        label=gettext_lazy("Category"), max_length=limits.CATEGORY_PATH_LENGTH, required=False
    )
    step = forms.ChoiceField(choices=[(step, step) for step in ("map", "accept", "unmap")])


class NamesPage(View):
    def get(self, request: HttpRequest) -> HttpResponse:
        unmapped, mapped = unmapped_names(), browsing.mapped_names()
        user, tree = user_of(request), browsing.tree_categories()
        shows_mapped = request.GET.get("show") == "mapped"
        pages = Paginator(mapped if shows_mapped else unmapped, NAMES_PER_PAGE)
        context = {
            "shows_mapped": shows_mapped,
            "page": pages.get_page(request.GET.get("page")),
            "unmapped_count": len(unmapped),
            "mapped_count": mapped.count(),
            "tree": [each for each in tree if departments.has_category(user, each.pk)],
            "form": NameForm(),
        }
        return render(request, "anomalies/names.html", context)

    def post(self, request: HttpRequest) -> HttpResponse:
        form = NameForm(request.POST)
        if form.is_valid():
            try:
                _require_departments(user_of(request), **form.cleaned_data)
                messages.success(request, _carry_out(**form.cleaned_data))
            except Refused as refusal:
                messages.warning(request, _unchanged(worded(refusal)))
        for field, errors in form.errors.items():
            messages.warning(request, _unchanged(f"{form[field].label}: {errors[0]}"))
        return redirect(request.get_full_path())


def _require_departments(
    user: User, *, step: str, seller: Seller, name: str, category: str
) -> None:
    """Both where the offers are and where they go. A seller's own name is in no department."""
    if not departments.is_limited(user):
        return
    sent = find_category(name, or_retired=True)
    mapping = CategoryName.objects.filter(seller=seller, sent_category=sent).first()
    places = {mapping.category_id if mapping else sent.pk}
    places.add(find_category(category).pk if step == "map" else sent.pk)
    # Accepting puts the name itself into the tree.
    places -= own_category_ids() - ({sent.pk} if step == "accept" else set())
    if not all(departments.has_category(user, place) for place in places):
        raise Refused(gettext("That is outside your departments."))


def _carry_out(*, step: str, seller: Seller, name: str, category: str) -> str:
    named = {"seller": seller.name, "name": quoted(name, 200)}
    if step == "accept":
        accept_name(seller=seller, name=name)
        return gettext("%(seller)s’s %(name)s is now a category of the tree.") % named
    if step == "unmap":
        count = unmap_name(seller=seller, name=name)
        done = ngettext(
            "%(seller)s’s %(name)s is no longer mapped. %(number)s offer went back to it.",
            "%(seller)s’s %(name)s is no longer mapped. %(number)s offers went back to it.",
            count,
        )
    else:
        target = find_category(category)
        count = map_name(seller=seller, name=name, category=target)
        named["category"] = target.path
        done = ngettext(
            "%(seller)s’s %(name)s now means %(category)s. %(number)s offer moved there.",
            "%(seller)s’s %(name)s now means %(category)s. %(number)s offers moved there.",
            count,
        )
    return done % {**named, "number": number_format(count, force_grouping=True)}


def _unchanged(reason: str) -> str:
    return gettext("Nothing was changed. %(reason)s") % {"reason": reason}
