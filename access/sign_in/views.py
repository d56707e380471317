from typing import Any

from axes.helpers import get_cool_off
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext, gettext_lazy
from django.views import csrf
from django.views.decorators.cache import never_cache

from access.sign_in.unsent import Unsent, comes_from_our_page, is_by_script, page_before

SIGN_IN_TEMPLATE = "access/sign_in.html"


@method_decorator(login_not_required, name="dispatch")
class SignIn(views.LoginView):
    template_name = SIGN_IN_TEMPLATE
    redirect_authenticated_user = True

    def get_context_data(self, **more: Any) -> dict[str, Any]:
        return super().get_context_data(unsent=Unsent.carried_by(self.request), **more)

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        response = super().dispatch(request, *args, **kwargs)
        if request.user.is_authenticated and (unsent := Unsent.carried_by(request)):
            return keep_form(request, unsent)
        return response


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "access/change_password.html"
    success_url = "/"
    success_message = gettext_lazy("Your password is changed.")


@never_cache
def keep_form(request: HttpRequest, unsent: Unsent | None) -> HttpResponse:
    """Have the person sign in if need be, and then offer to send their form again."""
    if unsent is None:
        return redirect(reverse("sign-in", query={"next": page_before(request)}))
    if request.user.is_authenticated:
        return render(request, "access/unsent.html", {"unsent": unsent})
    context = {"form": AuthenticationForm(request), "unsent": unsent, "next": unsent.page}
    return render(request, SIGN_IN_TEMPLATE, context)


def token_refused(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in replaces the CSRF token, also that of the forms in other tabs."""
    if comes_from_our_page(request) and not is_by_script(request):
        is_sign_in = request.path == reverse("sign-in")
        if unsent := Unsent.carried_by(request) if is_sign_in else Unsent.of(request):
            return keep_form(request, unsent)
    return csrf.csrf_failure(request, reason)


def locked_out(request: HttpRequest, *_: Any) -> HttpResponse:
    """The sign-in page as it answers after too many wrong passwords."""
    cool_off = get_cool_off()
    assert cool_off is not None
    minutes = round(cool_off.total_seconds() / 60)
    form = AuthenticationForm(request, initial={"username": request.POST.get("username", "")})
    reason = gettext("Too many wrong passwords. Try again in %(minutes)s minutes.")
    form.errors[NON_FIELD_ERRORS] = form.error_class([reason % {"minutes": minutes}])
    context = {
        "form": form,
        "next": request.POST.get("next", ""),
        "unsent": Unsent.carried_by(request),
    }
    return render(request, SIGN_IN_TEMPLATE, context, status=429)
