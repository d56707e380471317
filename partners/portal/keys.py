from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from access.models import ApiKey
from access.signed_in import seller_of
from catalog.text import one_line, quoted
from common.errors import Refused
from common.wording import worded
from partners.keys import NAME_LENGTH, create_key, keys_of, revoke_key


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def index(request: HttpRequest) -> HttpResponse:
    secret = error = ""
    if request.method == "POST":
        # Shown in this very answer: after a redirect, it would have to be kept somewhere.
        try:
            secret = _create_once(seller_of(request), request.POST.get("name", ""))
        except Refused as refusal:
            error = worded(refusal)
    context = {
        "keys": keys_of(seller_of(request)),
        "secret": secret,
        "error": error,
        "name_length": NAME_LENGTH,
    }
    return render(request, "partners/portal/keys.html", context, status=400 if error else 200)


@require_POST
def revoke(request: HttpRequest, key_id: UUID) -> HttpResponse:
    revoke_key(get_object_or_404(ApiKey, seller_id=seller_of(request), public_id=key_id))
    messages.success(request, gettext("The key is revoked, and no longer works."))
    return redirect("portal-keys")


@transaction.atomic
def _create_once(seller_id: int, name: str) -> str:
    """Names differ, so that the seller can tell which key to revoke."""
    _, text = create_key(seller_id=seller_id, name=name)
    if keys_of(seller_id).filter(name=one_line(name)).count() > 1:
        raise Refused(
            gettext(
                "You already have a key named %(name)s. Choose another name, or revoke it first."
            )
            % {"name": quoted(name)}
        )
    return text
