from base64 import b32encode
from textwrap import wrap

import segno
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods
from django_otp.plugins.otp_totp.models import TOTPDevice, default_key

from access.second_factor import devices
from access.second_factor.forms import CodeForm, SetUpForm
from access.sessions import end_sessions
from access.signed_in import open_to_sellers, user_of

_NEW_KEY = "second_factor_key"


@open_to_sellers
@never_cache
@require_http_methods(["GET", "POST"])
def second_factor(request: HttpRequest) -> HttpResponse:
    if not user_of(request).has_usable_password():
        raise PermissionDenied
    return _remove(request) if devices.has_second_factor(user_of(request)) else _set_up(request)


def _set_up(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    device = TOTPDevice(user=user, key=request.session.setdefault(_NEW_KEY, default_key()))
    form = SetUpForm(request, device)
    if form.is_valid():
        codes = devices.set_up(device)
        del request.session[_NEW_KEY]
        end_sessions(user=user, but=request.session.session_key)
        return render(request, "access/recovery_codes.html", {"codes": codes})
    context = {
        "form": form,
        "picture": segno.make(device.config_url).svg_data_uri(light="white"),
        "key": " ".join(wrap(b32encode(device.bin_key).decode(), 4)),
        "is_required": devices.needs_second_factor(user),
    }
    return render(request, "access/second_factor_set_up.html", context)


def _remove(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = CodeForm(user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        devices.remove_second_factor(user=user)
        messages.success(request, gettext("Your second factor is removed."))
        return redirect("second-factor")
    context = {"form": form, "left": devices.recovery_codes_left(user)}
    return render(request, "access/second_factor.html", context)
