from collections.abc import Iterable

from django.conf import settings
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from access.models import Identity, Role, User
from access.passwords import random_password
from access.second_factor.devices import remove_second_factor
from access.sessions import end_sessions
from access.sign_in.throttling import unlock

FIRST_ADMIN = "admin"


def add_user(*, username: str, role: str, password: str, seller_id: int | None = None) -> User:
    """Raises ValidationError for a name that is taken or malformed, or a weak password."""
    user = User(username=username, role=role, seller_id=seller_id)
    taken = ValidationError(_("There is already a user named '%(name)s'.") % {"name": username})
    if User.objects.filter(username__iexact=username).exists():
        raise taken
    user.full_clean(exclude=["password"])
    validate_password(password, user)
    try:
        with transaction.atomic():
            return User.objects.create_user(username, password, role, seller_id)
    except IntegrityError:
        raise taken from None


def reset_password(*, user: User, password: str) -> None:
    """Also signs the user out everywhere, ends a disabling or a lockout, and makes it local."""
    validate_password(password, user)
    Identity.objects.filter(user=user).delete()
    user.set_password(password)
    user.is_active = True
    user.save(update_fields=["password", "is_active"])
    unlock(user=user)


@transaction.atomic
def disable_user(*, user: User) -> None:
    """The account stays, because decisions name it."""
    _keep_an_admin(without=user)
    user.is_active = False
    user.save(update_fields=["is_active"])
    end_sessions(user=user)


def is_signed_on(user: User) -> bool:
    """Whether the account belongs to someone at the single sign-on provider."""
    return Identity.objects.filter(user=user).exclude(subject="").exists()


def await_sign_on(*, user: User) -> None:
    """Give the account to the next person of its name who comes through single sign-on."""
    if user.is_seller:
        raise ValidationError(_("Single sign-on is for staff."))
    Identity.objects.update_or_create(user=user, defaults={"subject": "", "tokens": {}})


def drop_second_factor(*, user: User) -> None:
    """For one who has lost it. Whoever has it now is signed out."""
    remove_second_factor(user=user)
    end_sessions(user=user)


def enable_user(*, user: User) -> None:
    user.is_active = True
    user.save(update_fields=["is_active"])


@transaction.atomic
def set_role(*, user: User, role: str, seller_id: int | None = None) -> None:
    if (role == Role.SELLER) != (seller_id is not None):
        raise ValidationError(_("A seller’s user needs a seller, and no other role has one."))
    if role != Role.ADMIN:
        _keep_an_admin(without=user)
    user.role, user.seller_id = role, seller_id
    user.save(update_fields=["role", "seller_id"])


def set_departments(*, user: User, category_ids: Iterable[int]) -> None:
    departments = sorted(set(category_ids))
    if departments and user.is_seller:
        raise ValidationError(_("A seller’s user has no departments."))
    user.departments = departments
    user.save(update_fields=["departments"])


def _keep_an_admin(*, without: User) -> None:
    # The row locks make two admins who remove each other take turns.
    admins = User.objects.filter(role=Role.ADMIN, is_active=True).order_by("pk")
    identities = Identity.objects.filter(user__role=Role.ADMIN)
    admins = admins.exclude(pk__in=[each.pk for each in identities if each.is_refused])
    if list(admins.select_for_update(no_key=True).values_list("pk", flat=True)) == [without.pk]:
        raise ValidationError(
            _("%(name)s is the last active admin. Make someone else an admin first.")
            % {"name": without.username}
        )


@transaction.atomic
def create_first_admin() -> tuple[str, str] | None:
    """The new admin's name and password, or None if none is needed."""
    if not settings.STAFF_PASSWORDS or User.objects.filter(role=Role.ADMIN).exists():
        return None
    user, created = User.objects.get_or_create(username=FIRST_ADMIN, defaults={"role": Role.ADMIN})
    if not created:
        return None
    password = random_password()
    reset_password(user=user, password=password)
    return user.username, password
