from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from access.repeats import answer_if_just_sent
from access.second_factor.devices import has_second_factor, needs_second_factor
from access.sign_in.unsent import Unsent, is_by_script
from access.sign_in.views import keep_form
from access.signed_in import roles_of, user_of

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)

View = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: View) -> View:
    def add_policy(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return add_policy


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    """Lets in only the roles that a view is for: curators and admins, unless it names others."""

    def process_view(self, request: HttpRequest, view_func: Any, *arguments: Any) -> Any:
        if not getattr(view_func, "login_required", True):
            return None
        if not request.user.is_authenticated:
            return self.handle_no_permission(request, view_func)
        if request.user.role in roles_of(view_func):
            return None
        # The front door, where signing in and the logo lead.
        if request.user.is_seller and request.path_info == "/":
            return redirect("portal")
        raise PermissionDenied

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if is_by_script(request):
            return _sign_in_again()
        if request.method != "POST":
            return super().handle_no_permission(request, view_func)
        if answer := answer_if_just_sent(request, view_func):
            return answer
        # A form whose token was not checked may be another site's, or a very large upload.
        is_unchecked = getattr(view_func, "csrf_exempt", False)
        is_sign_out = request.path == reverse("sign-out")
        return keep_form(request, None if is_unchecked or is_sign_out else Unsent.of(request))


class SecondFactorMiddleware(MiddlewareMixin):
    """Whoever must have one can do nothing but set it up."""

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if not getattr(view, "login_required", True) or not needs_second_factor(user_of(request)):
            return None
        page = reverse("second-factor")
        if request.path in (page, reverse("sign-out")) or has_second_factor(user_of(request)):
            return None
        if is_by_script(request):
            return _sign_in_again()
        return redirect(page)


def _sign_in_again() -> HttpResponse:
    """A script would follow a redirect, and take the page for a successful save."""
    return HttpResponse("Sign in again.", status=401, content_type="text/plain")
