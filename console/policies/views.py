from collections.abc import Collection

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views import View

from access.signed_in import admin_required
from catalog.models import Category, PolicyChange
from catalog.policies.definitions import DEFINITIONS
from catalog.policies.services import Author
from catalog.policies.warnings import policy_warnings
from catalog.policies.word_lists import WORD_LISTS
from console.forms import PoliciesForm, PolicyScopeForm
from console.policies.sheet import PolicySheet, read_sheet, save_sheet
from console.policies.tabs import TAB_OF_POLICY
from matcher.selectors import automatic_threshold


class PoliciesPage(View):
    """Everyone may read the policies; admins change them."""

    def get(self, request: HttpRequest) -> HttpResponse:
        category = chosen_category(request)
        sheet = read_sheet(category)
        return _page(request, category, sheet, sheet_form(sheet, category))

    @method_decorator(admin_required)
    def post(self, request: HttpRequest) -> HttpResponse:
        category = chosen_category(request)
        sheet = read_sheet(category)
        entered = request.POST.copy()
        if cleared := entered.get("clear"):
            entered[cleared] = ""
        form = sheet_form(sheet, category, entered)
        if not form.is_valid():
            return _page(request, category, sheet, form)
        save_form(request, form, category, PolicyChange.Origin.POLICIES)
        return redirect(request.get_full_path())


def save_form(
    request: HttpRequest, form: PoliciesForm, category: Category | None, origin: PolicyChange.Origin
) -> None:
    author = Author(request.user.get_username(), origin)
    if changed := save_sheet(category=category, changes=form.changes(), by=author):
        text = _("Saved %(names)s. The worker now applies the change.")
        messages.success(request, text % {"names": ", ".join(changed)})
        written = {name: value for name, value in form.changes().items() if value}
        for warning in policy_warnings(written, category):
            messages.warning(request, warning)
    else:
        messages.success(request, _("Nothing needed changing."))


def chosen_category(request: HttpRequest) -> Category | None:
    scope = PolicyScopeForm(request.GET)
    if not scope.is_valid():
        raise Http404
    return scope.cleaned_data["category"]


def sheet_form(
    sheet: PolicySheet,
    category: Category | None,
    entered: QueryDict | None = None,
    *,
    only: Collection[str] = DEFINITIONS,
) -> PoliciesForm:
    inherited = {name: setting.value for name, setting in sheet.inherited.items()}
    return PoliciesForm(
        entered,
        initial=sheet.own,
        inherited=inherited,
        for_category=category is not None,
        only=only,
    )


def _page(
    request: HttpRequest, category: Category | None, sheet: PolicySheet, form: PoliciesForm
) -> HttpResponse:
    context = {
        "category": category,
        "scope": PolicyScopeForm(initial={"category": category}),
        "form": form,
        "rows": [
            (
                field,
                sheet.own.get(field.name),
                sheet.inherited[field.name],
                TAB_OF_POLICY.get(field.name),
            )
            for field in form
        ],
        "overrides_by_category": sheet.overrides_by_category,
        "word_lists": WORD_LISTS,
        "auto_threshold": automatic_threshold(),
    }
    return render(request, "console/policies.html", context)
