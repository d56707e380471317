from typing import Any

from django import forms
from django.contrib.auth import authenticate
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django_otp.oath import TOTP
from django_otp.plugins.otp_totp.models import TOTPDevice

from access.models import User
from access.second_factor.devices import is_right

WRONG_CODE = _("That code is wrong or was used already. Wait a moment, and try the next one.")


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Code"),
        max_length=40,
        help_text=_("From your authenticator app, or one of your recovery codes."),
        widget=forms.TextInput({"autocomplete": "one-time-code", "autofocus": True}),
    )

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        self._user = user

    def get_user(self) -> User:
        return self._user

    def clean_code(self) -> None:
        if not is_right(self._user, self.cleaned_data["code"]):
            raise forms.ValidationError(WRONG_CODE)


class SetUpForm(forms.Form):
    code = forms.CharField(
        label=_("The code that the app shows"),
        max_length=40,
        widget=forms.TextInput({"autocomplete": "one-time-code", "inputmode": "numeric"}),
    )
    password = forms.CharField(
        label=_("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )

    def __init__(self, request: HttpRequest, device: TOTPDevice) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self._request, self._device = request, device

    def clean_code(self) -> None:
        digits, clock = self.cleaned_data["code"].replace(" ", ""), TOTP(self._device.bin_key)
        if not (digits.isdecimal() and clock.verify(int(digits), self._device.tolerance)):
            raise forms.ValidationError(WRONG_CODE)
        self._device.last_t = clock.t()

    def clean_password(self) -> None:
        """By the usual way, so that guesses count towards a lockout."""
        name, password = self._device.user.username, self.cleaned_data["password"]
        if not authenticate(self._request, username=name, password=password):
            raise forms.ValidationError(_("That is not your password."))
