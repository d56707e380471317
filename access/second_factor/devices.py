"""django-otp keeps the secrets, takes each code once, and doubles the wait after a wrong one."""

from django.conf import settings
from django.db import transaction
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from access.models import User
from access.passwords import random_password

RECOVERY_CODES = 10


def has_second_factor(user: User) -> bool:
    return bool(TOTPDevice.objects.filter(user=user, confirmed=True).exists())


def protected_user_ids() -> set[int]:
    return set(TOTPDevice.objects.filter(confirmed=True).values_list("user", flat=True))


def needs_second_factor(user: User) -> bool:
    """With single sign-on it is the provider's business."""
    wanted = ("everyone",) if user.is_seller else ("staff", "everyone")
    return settings.SECOND_FACTOR in wanted and user.has_usable_password()


def is_right(user: User, code: str) -> bool:
    """The app's code, or a recovery code, which is then used up."""
    code = "".join(filter(str.isalnum, code)).lower()
    kind = TOTPDevice if len(code) == 6 else StaticDevice
    with transaction.atomic():
        device = kind.objects.select_for_update().filter(user=user, confirmed=True).first()
        return bool(device and device.verify_token(code))


@transaction.atomic
def set_up(device: TOTPDevice) -> list[str]:
    """Replaces any earlier one, and gives the recovery codes."""
    remove_second_factor(user=device.user)
    device.save()
    codes = [random_password(10) for _ in range(RECOVERY_CODES)]
    spare = StaticDevice.objects.create(user=device.user, name="Recovery codes")
    StaticToken.objects.bulk_create(StaticToken(device=spare, token=code) for code in codes)
    return [f"{code[:5]}-{code[5:]}" for code in codes]


def recovery_codes_left(user: User) -> int:
    return int(StaticToken.objects.filter(device__user=user).count())


@transaction.atomic
def remove_second_factor(*, user: User) -> None:
    for kind in TOTPDevice, StaticDevice:
        kind.objects.filter(user=user).delete()
