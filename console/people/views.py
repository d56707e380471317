"""Accounts. A new password is only in the response that made it."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.core.exceptions import ValidationError
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from access import services
from access.models import Identity, User
from access.second_factor.devices import protected_user_ids
from access.sign_in import throttling
from access.signed_in import admin_required, user_of
from catalog.models import Category, Seller
from common.errors import Refused
from common.pages import page_of, telling_refusals
from console.people.forms import AssignmentForm, BulkUndoForm, NewPersonForm, SinceForm
from jobs.selectors import active_jobs
from reviews import staffing
from reviews.apps import BULK_UNDO_JOB
from reviews.history.undoing import decisions_in_force, preview, request_bulk_undo
from reviews.registry import queues
from reviews.second_review.agreement import Agreement, agreements

PAGE_SIZE = 50
EARLIER_SHOWN = 10


@dataclass(frozen=True)
class Row:
    person: User
    seller: str
    departments: list[str]
    is_locked_out: bool
    has_second_factor: bool
    identity: Identity | None
    decisions: int
    agreement: Agreement | None


@admin_required
@never_cache
@require_http_methods(["GET", "POST"])
def people(request: HttpRequest) -> HttpResponse:
    form = NewPersonForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        data, password = form.cleaned_data, services.random_password()
        try:
            added = services.add_user(
                username=data["username"],
                role=data["role"],
                seller_id=data["seller_id"],
                password=password,
            )
        except ValidationError as error:
            form.add_error("username", error.messages)
        else:
            return _password_page(request, added, password)
    everyone = User.objects.order_by("-is_active", "role", "username")
    page = page_of(request, everyone, PAGE_SIZE)
    context: dict[str, Any] = {"form": form, "page": page, "rows": _rows(list(page))}
    context |= {"has_sign_on": bool(settings.OIDC_ISSUER)}
    return render(request, "console/people/list.html", context)


@admin_required
@require_http_methods(["GET", "POST"])
def person(request: HttpRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    now = {"role": person.role, "seller": person.seller_id, "departments": person.departments}
    form = AssignmentForm(request.POST if request.method == "POST" else None, initial=now)
    if form.is_valid():
        data = form.cleaned_data
        try:
            staffing.assign(
                user=person,
                role=data["role"],
                seller_id=data["seller_id"],
                departments=form.department_ids(),
            )
        except ValidationError as error:
            form.add_error(None, error.messages)
        else:
            messages.success(request, _("Saved."))
            if person == request.user and not person.is_admin:
                return redirect("overview")
            return redirect("person", person.pk)
    context: dict[str, Any] = {
        "person": person,
        "row": _rows([person])[0],
        "form": form,
        "since_form": SinceForm(),
        "has_sign_on": bool(settings.OIDC_ISSUER),
    }
    return render(request, "console/people/person.html", context)


@admin_required
@never_cache
@require_POST
def change_access(request: HttpRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    match request.POST.get("action"):
        case "reset" if person.is_active and not services.is_signed_on(person):
            return _reset(request, person)
        case "disable":
            try:
                staffing.dismiss(user=person)
            except ValidationError as error:
                messages.warning(request, error.messages[0])
            else:
                messages.success(request, _("Disabled, and signed out everywhere."))
        case "enable":
            services.enable_user(user=person)
            messages.success(request, _("Enabled. They can sign in as before."))
        case "second-factor":
            services.drop_second_factor(user=person)
            messages.success(request, _("The second factor is removed, and they are signed out."))
        case "sign-on" if settings.OIDC_ISSUER and not person.is_seller:
            services.await_sign_on(user=person)
            messages.success(request, _("It moves when they next use their company account."))
        case "unlock":
            throttling.unlock(user=person)
            messages.success(request, _("Unlocked."))
        case _:
            messages.warning(request, _("Nothing was changed."))
    return redirect("person", person.pk)


@admin_required
@require_http_methods(["GET", "POST"])
def withdraw(request: HttpRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    if request.method == "POST":
        with telling_refusals(request):
            if not (order := BulkUndoForm(request.POST)).is_valid():
                raise Refused(_("Nothing was changed."))
            request_bulk_undo(person=person, admin=user_of(request), **order.cleaned_data)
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


def _reset(request: HttpRequest, person: User) -> HttpResponse:
    is_own, password = person == request.user, services.random_password()
    services.reset_password(user=person, password=password)
    if is_own:
        update_session_auth_hash(request, person)
    return _password_page(request, person, password)


def _password_page(request: HttpRequest, person: User, password: str) -> HttpResponse:
    return render(request, "console/people/password.html", {"person": person, "password": password})


def _rows(people: list[User]) -> list[Row]:
    sellers = Seller.objects.in_bulk([each.seller_id for each in people if each.seller_id])
    categories = Category.with_retired.in_bulk({pk for each in people for pk in each.departments})
    given = decisions_in_force().filter(curator__in=people).values_list("curator")
    counts = dict(given.annotate(Count("pk")).order_by())
    locked, agreement = throttling.locked_out_names(), agreements().by_person
    identities, protected = (
        Identity.objects.in_bulk([each.pk for each in people]),
        protected_user_ids(),
    )
    return [
        Row(
            person=each,
            seller=sellers[each.seller_id].name if each.seller_id in sellers else "",
            departments=sorted(categories[pk].path for pk in each.departments if pk in categories),
            is_locked_out=each.username in locked,
            has_second_factor=each.pk in protected,
            identity=identities.get(each.pk),
            decisions=counts.get(each.pk, 0),
            agreement=agreement.get(each.pk),
        )
        for each in people
    ]
