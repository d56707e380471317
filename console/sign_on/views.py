import logging
from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext, gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from access.sign_in.unsent import Unsent, within_site
from access.sign_in.views import KEPT_FORM, keep_form, sign_in
from common.pages import telling_refusals
from console.sign_on import provider
from console.sign_on.accounts import admit

logger = logging.getLogger(__name__)

SIGNED_ON = "signed_on"
NO_ANSWER = gettext_lazy("Your company’s sign-in does not answer. Try again, or ask an admin.")
_NEXT = "after_sign_on"

View = Callable[[HttpRequest], HttpResponse]


def _step(view: View) -> View:
    """Whatever goes wrong leads back to the sign-in page, which says why."""

    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if not settings.OIDC_ISSUER:
            raise Http404
        try:
            with telling_refusals(request):
                return view(request)
        except provider.Unreachable as cause:
            logger.warning("Single sign-on does not answer: %s", cause)
            messages.warning(request, str(NO_ANSWER))
        except provider.Denied as cause:
            logger.warning("Single sign-on failed: %s", cause)
            if not request.user.is_authenticated:  # or else they only came back twice
                reason = gettext(
                    "Your company’s sign-in did not confirm you. Try again, or ask an admin."
                )
                messages.warning(request, reason)
        return redirect("sign-in")

    return login_not_required(never_cache(require_GET(guarded)))


@_step
def leave(request: HttpRequest) -> HttpResponse:
    request.session[_NEXT] = within_site(request.GET.get("next", ""))
    if KEPT_FORM not in request.GET:
        request.session.pop(KEPT_FORM, None)
    return provider.send_there(request, back_to=request.build_absolute_uri(reverse("signed-on")))


@_step
def come_back(request: HttpRequest) -> HttpResponse:
    user = admit(*provider.receive(request))
    page, unsent = request.session.pop(_NEXT, "/"), request.session.pop(KEPT_FORM, "")
    sign_in(request, user)
    request.session[SIGNED_ON] = True
    return keep_form(request, Unsent.unpack(unsent)) if unsent else redirect(page)
