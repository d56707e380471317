from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST

from access.signed_in import admin_required
from catalog.policies.history import ChangedSince, policy_changes, revert_change
from console.forms import RevertForm

CHANGES_PER_PAGE = 50


@require_GET
@admin_required
def history(request: HttpRequest) -> HttpResponse:
    page = Paginator(policy_changes(), CHANGES_PER_PAGE).get_page(request.GET.get("page"))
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
    try:
        reverted = revert_change(
            change, by=request.user.get_username(), despite=form.cleaned_data["despite"]
        )
    except ChangedSince as since:
        context = {"change": change, "later": since.later}
        return render(request, "console/thresholds/changed_since.html", context, status=409)
    if reverted:
        text = _("Reverted %(name)s. The worker now applies the change.")
    else:
        text = _("%(name)s is already as it was before that change.")
    messages.success(request, text % {"name": change.name})
    return redirect("policy-history")
