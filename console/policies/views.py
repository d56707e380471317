from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.decorators import method_decorator
from django.utils.translation import gettext as _
from django.views import View
from django.views.decorators.http import require_GET, require_POST

from access.signed_in import admin_required
from catalog.models import PolicyChange
from catalog.policies.definitions import SHADOW
from catalog.policies.history import ChangedSince, policy_changes, revert_change
from catalog.policies.pause import is_paused
from catalog.policies.services import Author, load_policies, policies_if_set
from catalog.policies.warnings import policy_warnings
from catalog.policies.word_lists import WORD_LISTS
from common.pages import page_of
from console.going_live.departments import describe, discard_reports
from console.models import ShadowReport
from console.policies.forms import PoliciesForm, RevertForm
from console.policies.groups import GROUPS, ON_THE_PAGE
from console.policies.sheet import save_sheet
from console.policies.tabs import TAB_OF_POLICY
from console.scope import PolicyScopeForm, chosen_category
from console.templatetags.numbers import policy_label
from matcher.selectors import automatic_threshold

CHANGES_PER_PAGE = 50


class PoliciesPage(View):
    """Everyone may read the policies; admins change them."""

    def get(self, request: HttpRequest) -> HttpResponse:
        return _page(request, PoliciesForm(chosen_category(request), None, ON_THE_PAGE))

    @method_decorator(admin_required)
    def post(self, request: HttpRequest) -> HttpResponse:
        entered = request.POST.copy()
        if cleared := entered.get("clear"):
            entered[cleared] = ""
        form = PoliciesForm(chosen_category(request), entered, ON_THE_PAGE)
        if not form.is_valid():
            return _page(request, form)
        save_form(request, form, PolicyChange.Origin.POLICIES)
        return redirect(request.get_full_path())


def save_form(request: HttpRequest, form: PoliciesForm, origin: PolicyChange.Origin) -> None:
    author = Author(request.user.get_username(), origin)
    if changed := save_sheet(category=form.category, changes=form.changes(), by=author):
        text = _("Saved %(names)s. The worker now applies the change.")
        messages.success(
            request, text % {"names": ", ".join(f"“{policy_label(n)}”" for n in changed)}
        )
        written = {name: value for name, value in form.changes().items() if value}
        for warning in policy_warnings(written, form.category):
            messages.warning(request, warning)
    else:
        messages.success(request, _("Nothing needed changing."))


def _page(request: HttpRequest, form: PoliciesForm) -> HttpResponse:
    sheet = form.sheet
    rows = {
        name: (form[name], sheet.own.get(name), sheet.inherited[name], TAB_OF_POLICY.get(name))
        for name in form.fields
    }
    context = {
        "category": form.category,
        "scope": PolicyScopeForm(initial={"category": form.category}),
        "form": form,
        "groups": [
            (heading, [rows[name] for name in names if name in rows])
            for heading, names in GROUPS.items()
            if rows.keys() & names
        ],
        "department": describe([form.category])[0],
        "is_paused": is_paused(),
        "overrides_by_category": sheet.overrides_by_category,
        "word_lists": WORD_LISTS,
        "auto_threshold": automatic_threshold(),
    }
    return render(request, "console/policies.html", context)


@require_GET
@admin_required
def history(request: HttpRequest) -> HttpResponse:
    page = page_of(request, policy_changes(), CHANGES_PER_PAGE)
    return render(request, "console/thresholds/history.html", {"page": page})


@require_POST
@admin_required
def revert(request: HttpRequest) -> HttpResponse:
    form = RevertForm(request.POST)
    if not form.is_valid():
        raise Http404
    change = get_object_or_404(policy_changes(), pk=form.cleaned_data["change"])
    if change.category and change.category.is_retired:
        messages.warning(request, _("%(path)s has been retired.") % {"path": change.category.path})
        return redirect("policy-history")
    if (shadow := _new_mode(change)) is not None and not form.cleaned_data["switch"]:
        asking = {"change": change, "goes_live": not shadow}
        return render(request, "console/thresholds/switching_mode.html", asking)
    try:
        reverted = revert_change(
            change, by=request.user.get_username(), despite=form.cleaned_data["despite"]
        )
    except ChangedSince as since:
        context = {"change": change, "later": since.later}
        return render(request, "console/thresholds/changed_since.html", context, status=409)
    if reverted and shadow is not None:
        discard_reports(ShadowReport.objects.all())
    if reverted:
        text = _("Reverted %(name)s. The worker now applies the change.")
    else:
        text = _("%(name)s is already as it was before that change.")
    messages.success(request, text % {"name": f"“{policy_label(change.name)}”"})
    return redirect("policy-history")


def _new_mode(change: PolicyChange) -> bool | None:
    """Whether its place would be in shadow after a revert, unless that would stay as it is."""
    if change.name != SHADOW:
        return None
    books = load_policies(), policies_if_set({SHADOW: change.before}, category=change.category)
    now, then = (bool(book.value(SHADOW, change.category_id)) for book in books)
    return None if now == then else then
