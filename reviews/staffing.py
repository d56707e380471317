"""Changes to an account that also take items off its desk."""

from collections.abc import Iterable

from django.db import transaction

from access.models import User
from access.services import disable_user, set_departments, set_role
from reviews.models import UNLEASED, ReviewItem


def dismiss(*, user: User) -> None:
    disable_user(user=user)
    _free_leases(user)


def assign(*, user: User, role: str, seller_id: int | None, departments: Iterable[int]) -> None:
    with transaction.atomic():
        set_role(user=user, role=role, seller_id=seller_id)
        set_departments(user=user, category_ids=departments)
    _free_leases(user)


def _free_leases(user: User) -> None:
    ReviewItem.objects.filter(leased_to=user).update(**UNLEASED)
