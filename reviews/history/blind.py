from django.db.models import QuerySet

from access.models import User
from reviews.models import Decision, Status


def hidden_from(reader: User) -> QuerySet[Decision]:
    """Others' answers whose second review is open. Anyone may get it, admins too."""
    return Decision.objects.filter(twin__status=Status.OPEN).exclude(curator=reader)
