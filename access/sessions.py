from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.utils import timezone

from access.models import User


def end_sessions(*, user: User, but: str | None = None) -> None:
    """Or else they would work again once the user is let back in."""
    live = Session.objects.filter(expire_date__gt=timezone.now()).exclude(pk=but)
    own = [each.pk for each in live if each.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=own).delete()
