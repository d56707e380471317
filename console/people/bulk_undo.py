from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods

from access.models import User
from access.signed_in import admin_required, user_of
from common.errors import Refused
from console.people.forms import BulkUndoForm, SinceForm
from jobs.selectors import active_jobs
from reviews.apps import BULK_UNDO_JOB
from reviews.history.undoing import preview, request_bulk_undo
from reviews.registry import queues

EARLIER_SHOWN = 10


@admin_required
@require_http_methods(["GET", "POST"])
def withdraw(request: HttpRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    if request.method == "POST":
        _order(request, person)
        return redirect("withdraw-decisions", person.pk)
    form = SinceForm(request.GET if "since" in request.GET else None)
    under_way = active_jobs().filter(kind=BULK_UNDO_JOB).values_list("payload", flat=True)
    context = {
        "person": person,
        "since_form": form,
        "orders": person.bulk_undos.select_related("admin").order_by("-pk")[:EARLIER_SHOWN],
        "under_way": [payload["retraction"] for payload in under_way],
    }
    if form.is_valid():
        counts, up_to = preview(person=person, since=form.cleaned_data["since"])
        context |= {
            "since": form.cleaned_data["since"],
            "counts": [(queue, counts[queue.kind]) for queue in queues() if queue.kind in counts],
            "total": sum(counts.values()),
            "up_to": up_to,
        }
    return render(request, "console/people/withdraw.html", context)


def _order(request: HttpRequest, person: User) -> None:
    form = BulkUndoForm(request.POST)
    if not form.is_valid():
        messages.warning(request, _("Nothing was changed."))
        return
    try:
        request_bulk_undo(person=person, admin=user_of(request), **form.cleaned_data)
    except Refused as refusal:
        messages.warning(request, str(refusal))
