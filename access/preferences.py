"""A person's language and theme. They are kept in cookies, so that they hold before signing in."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.locale import LocaleMiddleware
from django.shortcuts import redirect
from django.utils import translation
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from access.sign_in.unsent import within_site

THEME_COOKIE = "sortiment_theme"
THEMES = {"system": _("Automatic"), "light": _("Light"), "dark": _("Dark")}
A_YEAR = 365 * 86_400
FOR_PROGRAMS = ("/api/", "/health")


class PageLanguageMiddleware(LocaleMiddleware):
    """The chosen language, or else the browser's. Programs always get English."""

    def process_request(self, request: HttpRequest) -> None:
        if not request.path_info.startswith(FOR_PROGRAMS):
            super().process_request(request)

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        if not request.path_info.startswith(FOR_PROGRAMS):
            response = super().process_response(request, response)
            # The thread's next request may be a program's.
            translation.deactivate()
        return response


def chosen_theme(request: HttpRequest) -> str:
    theme = request.COOKIES.get(THEME_COOKIE, "")
    return theme if theme in THEMES else "system"


@login_not_required
@require_POST
def set_preferences(request: HttpRequest) -> HttpResponse:
    response = redirect(within_site(request.POST.get("next", "")))
    for field, cookie, choices in (
        ("language", settings.LANGUAGE_COOKIE_NAME, dict(settings.LANGUAGES)),
        ("theme", THEME_COOKIE, THEMES),
    ):
        if (choice := request.POST.get(field, "")) in choices:
            response.set_cookie(cookie, choice, max_age=A_YEAR, httponly=True, samesite="Lax")
    return response
