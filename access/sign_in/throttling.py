"""Who is locked out for wrong passwords. django-axes counts them, by name and address."""

from ipaddress import IPv6Address, ip_address, ip_network

from axes.helpers import get_cool_off
from axes.models import AccessAttempt
from axes.utils import reset
from django.conf import settings
from django.db.models import Sum
from django.http import HttpRequest
from django.utils import timezone

from access.models import User


def client_address(request: HttpRequest) -> str | None:
    """Behind a proxy, the last forwarded address: a visitor can make up the earlier ones."""
    peer = request.META.get("REMOTE_ADDR")
    if not settings.BEHIND_PROXY:
        return peer
    forwarded = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    try:
        address = ip_address(_without_port(forwarded))
    except ValueError:
        return peer
    if isinstance(address, IPv6Address):
        # One subscriber has a whole /64 to choose from.
        network = ip_network((int(address), 64), strict=False)
        return str(address.ipv4_mapped or network.network_address)
    return str(address)


def locked_out_names() -> set[str]:
    """The names that are locked from at least one address."""
    cool_off = get_cool_off()
    assert cool_off is not None
    names = (
        AccessAttempt.objects.filter(attempt_time__gte=timezone.now() - cool_off)
        .values("username", "ip_address")
        .annotate(failures=Sum("failures_since_start"))
        .filter(failures__gte=settings.AXES_FAILURE_LIMIT)
        .values_list("username", flat=True)
    )
    return set(filter(None, names))


def unlock(*, user: User) -> None:
    reset(username=user.username)


def _without_port(text: str) -> str:
    if text.startswith("["):
        return text[1:].partition("]")[0]
    return text.partition(":")[0] if text.count(":") == 1 else text
