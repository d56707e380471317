"""Changes to an account that also take items off its desk."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext

from access.models import User
from access.services import disable_user, is_signed_on, set_departments, set_role
from reviews.models import UNLEASED, ReviewItem


def dismiss(*, user: User) -> None:
    disable_user(user=user)
    free_leases(user)


def assign(*, user: User, role: str, seller_id: int | None, departments: Iterable[int]) -> None:
    if is_signed_on(user):
        raise ValidationError(gettext("Their role and departments follow their company groups."))
    with transaction.atomic():
        set_role(user=user, role=role, seller_id=seller_id)
        set_departments(user=user, category_ids=departments)
    free_leases(user)


def free_leases(user: User) -> None:
    ReviewItem.objects.filter(leased_to=user).update(**UNLEASED)
