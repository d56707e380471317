import time
from typing import Any

from axes.helpers import get_cool_off
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import NON_FIELD_ERRORS, PermissionDenied, ValidationError
from django.forms import Form
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.utils.translation import gettext, gettext_lazy
from django.views import csrf
from django.views.decorators.cache import never_cache

from access.models import User
from access.second_factor.devices import has_second_factor
from access.second_factor.forms import CodeForm
from access.sign_in.unsent import Unsent, comes_from_our_page, is_by_script, page_before
from access.signed_in import user_of

# Who gave the right password, until they give their code.
_AWAITED, _CODE_SECONDS = "awaits_code", 600
# A form that waits for single sign-on. Anyone can fill this, so it is small.
KEPT_FORM, _KEPT_BYTES = "unsent", 2**16


class PasswordForm(AuthenticationForm):
    def confirm_login_allowed(self, user: Any) -> None:
        super().confirm_login_allowed(user)
        if not (user.is_seller or settings.STAFF_PASSWORDS):
            raise ValidationError(gettext("Staff sign in with their company account."))


@method_decorator(login_not_required, name="dispatch")
class SignIn(views.LoginView):
    """Both steps: the password, and then any second factor's code."""

    redirect_authenticated_user = True

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        response = super().dispatch(request, *args, **kwargs)
        if request.user.is_authenticated and (unsent := Unsent.carried_by(request)):
            return keep_form(request, unsent)
        return response

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "code" in request.POST and not self._awaited():
            messages.warning(request, gettext("That took too long. Give your password again."))
            form = PasswordForm(request)
            return self.render_to_response(self.get_context_data(form=form))
        return super().post(request, *args, **kwargs)

    def get_form(self, form_class: Any = None) -> Any:
        if "code" in self.request.POST and (user := self._awaited()):
            return CodeForm(user, self.request.POST)
        return super().get_form(PasswordForm)

    def form_valid(self, form: Any) -> HttpResponse:
        user, session = form.get_user(), self.request.session
        if isinstance(form, PasswordForm) and has_second_factor(user):
            session.cycle_key()
            session[_AWAITED] = user.pk, user.get_session_auth_hash(), time.time()
            return self.render_to_response(self.get_context_data(form=CodeForm(user)))
        session.pop(_AWAITED, None)
        sign_in(self.request, user)
        return redirect(self.get_success_url())

    def render_to_response(self, context: dict[str, Any], **_: Any) -> HttpResponse:
        unsent = Unsent.carried_by(self.request)
        return _page(self.request, context["form"], next=context["next"], unsent=unsent)

    def _awaited(self) -> User | None:
        key, password_hash, since = self.request.session.get(_AWAITED, (0, "", 0))
        user = User.objects.filter(pk=key, is_active=True).first()
        is_fresh = time.time() - since < _CODE_SECONDS
        return user if user and is_fresh and user.get_session_auth_hash() == password_hash else None


def sign_in(request: HttpRequest, user: User) -> None:
    login(request, user, backend=settings.AUTHENTICATION_BACKENDS[-1])


def _page(
    request: HttpRequest, form: Form, *, next: str, unsent: Unsent | None, status: int = 200
) -> HttpResponse:
    is_code = isinstance(form, CodeForm)
    context = {"form": form, "next": next, "unsent": unsent, "is_code": is_code}
    if settings.OIDC_ISSUER and not is_code:
        query = {"next": next} if next else {}
        if unsent and len(packed := unsent.packed) <= _KEPT_BYTES:
            request.session[KEPT_FORM], query[KEPT_FORM] = packed, "1"
        context["sign_on"] = reverse("sign-on", query=query)
        context["is_for_sellers"] = not settings.STAFF_PASSWORDS
    return render(request, "access/sign_in.html", context, status=status)


class ChangePassword(SuccessMessageMixin, views.PasswordChangeView):
    template_name = "access/change_password.html"
    success_url = "/"
    success_message = gettext_lazy("Your password is changed.")

    def get_form(self, form_class: Any = None) -> Any:
        if not user_of(self.request).has_usable_password():
            raise PermissionDenied
        return super().get_form(form_class)


@never_cache
def keep_form(request: HttpRequest, unsent: Unsent | None) -> HttpResponse:
    """Have the person sign in if need be, and then offer to send their form again."""
    if unsent is None:
        return redirect(reverse("sign-in", query={"next": page_before(request)}))
    if request.user.is_authenticated:
        return render(request, "access/unsent.html", {"unsent": unsent})
    return _page(request, PasswordForm(request), next=unsent.page, unsent=unsent)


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
    form = PasswordForm(request, initial={"username": request.POST.get("username", "")})
    reason = gettext("Too many wrong passwords. Try again in %(minutes)s minutes.")
    form.errors[NON_FIELD_ERRORS] = form.error_class([reason % {"minutes": minutes}])
    unsent = Unsent.carried_by(request)
    return _page(request, form, next=request.POST.get("next", ""), unsent=unsent, status=429)
