from typing import Any

from django.conf import settings
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from access.busy import minding_busy, try_again
from access.models import User
from console.sign_on.accounts import is_still_allowed
from console.sign_on.provider import Unreachable
from console.sign_on.views import NO_ANSWER, SIGNED_ON


class StillAllowedMiddleware(MiddlewareMixin):
    """Signs out whom the provider has removed, and staff whose passwords are switched off."""

    @minding_busy
    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if not getattr(view, "login_required", True) or not isinstance(user := request.user, User):
            return None
        if SIGNED_ON not in request.session:
            is_allowed = user.is_seller or settings.STAFF_PASSWORDS
        elif request.path == reverse("sign-out"):
            return None
        else:
            try:
                is_allowed = is_still_allowed(user)
            except Unreachable:
                return try_again(request, str(NO_ANSWER))
        if not is_allowed:
            logout(request)
        return None
