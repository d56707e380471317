from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST, require_safe

from access.signed_in import seller_of
from common.pages import page_of, telling_refusals
from partners.appeals import appeals_of, withdraw_appeal


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    page = page_of(request, appeals_of(seller_of(request)))
    return render(request, "partners/portal/appeals.html", {"page": page})


@require_POST
def withdraw(request: HttpRequest, appeal_id: UUID) -> HttpResponse:
    appeal = get_object_or_404(appeals_of(seller_of(request)), public_id=appeal_id)
    with telling_refusals(request):
        withdraw_appeal(appeal)
        messages.success(request, gettext("The appeal is taken back."))
    return redirect("portal-appeals")
