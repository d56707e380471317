from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET, require_http_methods

from access.signed_in import admin_required, user_of
from catalog.models import Import
from common.pages import page_of, telling_refusals
from feeds.importing import records
from feeds.reverts.preview import preview_revert
from feeds.reverts.services import allow_again, order_revert

IMPORTS_PER_PAGE = 50
MOST_COUNTED = 20_000

_OUTCOMES = {
    "restored": gettext_lazy("Back to their earlier values"),
    "partly": gettext_lazy("Back, but for later changes"),
    "removed": gettext_lazy("Taken out of the catalog"),
    "relisted": gettext_lazy("Listed again"),
    "regrouped": gettext_lazy("Back to their earlier grouping"),
    "kept": gettext_lazy("Left as changed since"),
    "moved": gettext_lazy("Moved to another product"),
}
_CHANNELS = {
    Import.Channel.SELLER.value: gettext_lazy("A seller’s upload"),
    Import.Channel.PLATFORM.value: gettext_lazy("The platform’s upload"),
    Import.Channel.CONSOLE.value: gettext_lazy("Sent from the console"),
    Import.Channel.COMMAND.value: gettext_lazy("From the command line"),
}


@require_GET
@admin_required
def imports(request: HttpRequest) -> HttpResponse:
    found = records.imports()
    if query := request.GET.get("q", "").replace("\0", "").strip()[:200]:
        found = found.filter(Q(file_name__icontains=query) | Q(seller_name__icontains=query))
    page = page_of(request, found, IMPORTS_PER_PAGE)
    context = {
        "page": page,
        "rows": [_facts(record) for record in page],
        "query": query,
        "days": records.REVERTIBLE_FOR.days,
    }
    return render(request, "console/imports/list.html", context)


@require_http_methods(["GET", "POST"])
@admin_required
def one_import(request: HttpRequest, import_id: int) -> HttpResponse:
    record = get_object_or_404(records.imports(), pk=import_id)
    if request.method == "POST":
        with telling_refusals(request):
            if request.POST.get("action") == "revert":
                order_revert(import_id=record.pk, admin=user_of(request))
            elif request.POST.get("action") == "allow":
                allow_again(import_id=record.pk)
                messages.success(request, _("The file can be sent again."))
        return redirect("import", record.pk)
    context = _facts(record) | {"bars_its_file": records.bars_its_file(record)}
    counts, examples = record.outcome, {}
    if context["state"] == records.State.REVERTIBLE:
        preview = context["preview"] = preview_revert(record, most=MOST_COUNTED)
        counts, examples = preview.counts, preview.examples
    context["outcomes"] = [
        (label, counts[name], examples.get(name, ()))
        for name, label in _OUTCOMES.items()
        if counts.get(name)
    ]
    return render(request, "console/imports/import.html", context)


def _facts(record: Import) -> dict[str, Any]:
    return {
        "record": record,
        "state": records.state_of(record),
        "channel": _CHANNELS[record.channel],
        "until": records.revertible_until(record),
    }
