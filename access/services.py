import secrets

from axes.utils import reset as forget_failed_sign_ins
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.db import transaction

from access.models import Role, User

FIRST_ADMIN = "admin"
# Nothing that is misread when copied from a terminal, and nothing that a double click splits.
PASSWORD_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"
PASSWORD_LENGTH = 16


def random_password() -> str:
    return "".join(secrets.choice(PASSWORD_LETTERS) for _ in range(PASSWORD_LENGTH))


def add_user(*, username: str, role: str, password: str, seller_id: int | None = None) -> User:
    """Raises ValidationError for a name that is taken or malformed, or a weak password."""
    user = User(username=username, role=role, seller_id=seller_id)
    if User.objects.filter(username__iexact=username).exists():
        raise ValidationError(f"There is already a user named '{username}'.")
    user.full_clean(exclude=["password"])
    validate_password(password, user)
    return User.objects.create_user(username, password, role, seller_id)


def reset_password(*, user: User, password: str) -> None:
    """Also signs the user out everywhere, and lets a disabled or locked-out one back in."""
    validate_password(password, user)
    user.set_password(password)
    user.is_active = True
    user.save(update_fields=["password", "is_active"])
    forget_failed_sign_ins(username=user.username)


def disable_user(*, user: User) -> None:
    """The account stays, because decisions name it."""
    user.is_active = False
    user.save(update_fields=["is_active"])


@transaction.atomic
def create_first_admin() -> tuple[str, str] | None:
    """The new admin's name and password, or None if there is an admin already."""
    if User.objects.filter(role=Role.ADMIN).exists():
        return None
    user, created = User.objects.get_or_create(username=FIRST_ADMIN, defaults={"role": Role.ADMIN})
    if not created:
        return None
    password = random_password()
    reset_password(user=user, password=password)
    return user.username, password
