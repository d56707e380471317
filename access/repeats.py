"""A form that is sent twice does its work once, and gets the first answer both times.

Each showing of a page has a CSRF token of its own, so the same form filled in anew is no repeat.
"""

import json
import time
import zlib
from base64 import urlsafe_b64encode
from contextlib import suppress
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.contrib import messages
from django.db import DatabaseError
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext

from access.busy import minding_busy
from access.models import SentForm
from access.sign_in.unsent import TOKEN, is_by_script, page_before
from access.signed_in import user_of

# After this, or after their next form, the person means it anew.
REPEAT_SECONDS = 60
# A page with a secret is shown again for so long at most, and its form is never dealt with again.
SECRET_SECONDS = 600
PATIENCE_SECONDS = 30
_SPENT = "spent"


class RepeatedFormMiddleware(MiddlewareMixin):
    @minding_busy
    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        if not _is_form(request, view):
            return None
        sending = _Sending(request)
        if not sending.is_first():
            return sending.first_answer()
        request.sending = sending  # type: ignore[attr-defined]
        return None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> Any:
        if sending := getattr(request, "sending", None):
            with suppress(DatabaseError):  # the work is done, and must be reported as done
                sending.keep(response)
        return response


def answer_if_just_sent(request: HttpRequest, view: Any) -> HttpResponse | None:
    """For the signed out: a new password ends the session that a second click still names."""
    if not _is_form(request, view):
        return None
    sending = _Sending(request)
    return sending.first_answer() if sending.was_just_sent() else None


def _is_form(request: HttpRequest, view: Any) -> bool:
    # Scripts have their own ways to retry.
    if request.method != "POST" or getattr(view, "csrf_exempt", False) or is_by_script(request):
        return False
    return getattr(view, "login_required", True) and TOKEN in request.POST


class _Sending:
    def __init__(self, request: HttpRequest) -> None:
        self._request = request
        files = [
            (name, str(file), getattr(file, "size", 0)) for name, file in request.FILES.items()
        ]
        form = json.dumps([request.get_full_path(), [*request.POST.lists()], files])
        self._digest = salted_hmac("form", form, algorithm="sha256").hexdigest()
        key = salted_hmac("answer", form, algorithm="sha256").digest()
        self._cipher = Fernet(urlsafe_b64encode(key))
        self._row = SentForm.objects.filter(pk=self._digest)

    def is_first(self) -> bool:
        now, user = timezone.now(), user_of(self._request)
        passed = ~Q(pk=self._digest) | Q(sent_at__lt=now - timedelta(seconds=REPEAT_SECONDS))
        expired = Q(sent_at__lt=now - timedelta(seconds=settings.SESSION_COOKIE_AGE))
        SentForm.objects.filter(passed & Q(is_lasting=False) | expired, user=user).delete()
        # Their next form may have replaced the secret.
        others = SentForm.objects.filter(user=user).exclude(pk=self._digest)
        others.exclude(answer__in=("", _SPENT)).update(answer=_SPENT)
        return SentForm.objects.get_or_create(pk=self._digest, defaults={"user": user})[1]

    def was_just_sent(self) -> bool:
        row = self._row.first()
        return row is not None and self._age(row) < REPEAT_SECONDS

    def keep(self, response: HttpResponseBase) -> None:
        if not isinstance(response, HttpResponse) or response.status_code >= 400:
            self._row.delete()
            return
        # Reading them through the public way would count as showing them.
        told: Any = getattr(messages.get_messages(self._request), "_queued_messages", [])
        answer = [
            response.status_code,
            dict(response.headers),
            response.content.decode("latin-1"),
            [(each.level, str(each)) for each in told],
        ]
        is_uncached = "no-store" in response.get("Cache-Control", "")
        self._row.update(
            answer=self._cipher.encrypt(zlib.compress(json.dumps(answer).encode())).decode(),
            is_lasting=is_uncached and response.status_code == 200,
        )

    def first_answer(self) -> HttpResponse | None:
        """None if the first one failed, so that this one is dealt with in its place."""
        row = self._row.first()
        while row and not row.answer and self._age(row) < PATIENCE_SECONDS:
            time.sleep(0.1)
            row = self._row.first()
        if row is None:
            return None
        try:
            answer = self._cipher.decrypt(row.answer, ttl=SECRET_SECONDS)
        except InvalidToken:
            messages.warning(self._request, gettext("That was sent before, and is not done twice."))
            return redirect(page_before(self._request))
        status, headers, content, told = json.loads(zlib.decompress(answer))
        for level, text in told:
            messages.add_message(self._request, level, text)
        if "Location" in headers:
            return redirect(headers["Location"])
        return HttpResponse(content.encode("latin-1"), status=status, headers=headers)

    def _age(self, row: SentForm) -> float:
        return (timezone.now() - row.sent_at).total_seconds()
