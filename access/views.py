from typing import Any

from axes.helpers import get_cool_off
from django.contrib.auth import views
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext, gettext_lazy

SIGN_IN_TEMPLATE = "access/sign_in.html"


class SignIn(views.LoginView):
    template_name = SIGN_IN_TEMPLATE
    redirect_authenticated_user = True


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "access/change_password.html"
    success_url = "/"
    success_message = gettext_lazy("Your password is changed.")


def locked_out(request: HttpRequest, *_: Any) -> HttpResponse:
    """The sign-in page as it answers after too many wrong passwords."""
    cool_off = get_cool_off()
    assert cool_off is not None
    minutes = round(cool_off.total_seconds() / 60)
    form = AuthenticationForm(request, initial={"username": request.POST.get("username", "")})
    reason = gettext("Too many wrong passwords. Try again in %(minutes)s minutes.")
    form.errors[NON_FIELD_ERRORS] = form.error_class([reason % {"minutes": minutes}])
    context = {"form": form, "next": request.POST.get("next", "")}
    return render(request, SIGN_IN_TEMPLATE, context, status=429)
