"""From whom the provider vouches for, to an account with a role and departments."""

import logging
import re
import time
from datetime import timedelta
from itertools import count

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from access.models import Identity, Role, User
from access.second_factor.devices import remove_second_factor
from access.sessions import end_sessions
from catalog.categories.paths import CategoryTree, tidy_path
from common.errors import Refused
from console.sign_on import provider
from console.sign_on.provider import Denied, Person, Tokens, Unreachable
from jobs.locks import lock
from reviews.staffing import free_leases

logger = logging.getLogger(__name__)

# docs/sign-in.md states these.
ASK_EVERY = timedelta(minutes=5)
# For so long, work goes on while the provider does not answer.
GRACE = timedelta(hours=1)
_ASK_AGAIN = timedelta(seconds=30)


@transaction.atomic
def admit(person: Person, tokens: Tokens) -> User:
    """Their account, made if need be. Raises Refused."""
    role, departments = _granted(person)
    lock("sign-on")
    known = {"issuer": tokens["original"]["iss"], "subject": person.subject}
    identity = Identity.objects.filter(**known).first()
    user = identity.user if identity else _first_account(person)
    if not user.is_active:
        raise Refused(gettext("Your account here is disabled. Ask an admin."))
    _give(user, role, departments)
    now = timezone.now()
    facts = {**known, "tokens": tokens, "asked_at": now, "confirmed_at": now}
    Identity.objects.update_or_create(user=user, defaults=facts)
    return user


def is_still_allowed(user: User) -> bool:
    """Brings the role and departments up to date. Raises Unreachable when the grace is over."""
    row, has_waited = Identity.objects.filter(user=user), False
    while settings.OIDC_ISSUER and (identity := row.first()) and identity.tokens:
        now = timezone.now()
        if identity.confirmed_at > now - ASK_EVERY:
            if has_waited:
                user.refresh_from_db(fields=["role", "departments"])
            return True
        # A refresh token may work only once, so one request asks, and the others wait for it.
        if identity.asked_at < now - _ASK_AGAIN:
            if row.filter(asked_at=identity.asked_at).update(asked_at=now, is_asking=True):
                try:
                    _ask(user, identity.tokens)
                finally:
                    row.update(is_asking=False)
        elif identity.is_asking:
            time.sleep(0.05)
        elif identity.confirmed_at < now - GRACE:
            raise Unreachable
        else:
            return True
        has_waited = True
    return False


def _ask(user: User, tokens: Tokens) -> None:
    row = Identity.objects.filter(user=user)
    try:
        tokens, claims = provider.refresh(tokens)
        row.update(tokens=tokens)
        _give(user, *_granted(provider.describe(tokens, claims)))
    except (Denied, Refused) as cause:
        logger.warning("%s is signed out, as single sign-on said: %s", user.username, cause)
        end_sessions(user=user)
        free_leases(user)
        row.update(tokens={})
    except Unreachable as cause:
        logger.warning("Single sign-on does not answer: %s", cause)
    else:
        row.update(confirmed_at=timezone.now())


def _granted(person: Person) -> tuple[Role, list[int]]:
    # To the letter: at some providers anyone may make a group "admins" beside "Admins".
    given = {rule[1:] for rule in settings.OIDC_GRANTS if rule[0] in person.groups}
    for role in Role.ADMIN, Role.CURATOR:
        if (role, "") in given:
            return role, []
    if not given:
        raise Refused(gettext("You are in no group that may use Sortiment. Ask an admin."))
    tree = CategoryTree()
    found = (tree.get(tidy_path(path)) for _, path in given)
    # No departments would mean the whole catalog.
    if not (departments := sorted({category.pk for category in found if category})):
        reason = gettext("Your groups give you %(paths)s, which the catalog lacks. Ask an admin.")
        raise Refused(reason % {"paths": "; ".join(sorted(path for _, path in given))})
    return Role.CURATOR, departments


def _give(user: User, role: Role, departments: list[int]) -> None:
    """The provider is obeyed even about the last admin, since it can also name the next."""
    if (user.role, user.departments) != (role, departments):
        user.role, user.departments = role, departments
        user.save(update_fields=["role", "departments"])
        free_leases(user)


def _first_account(person: Person) -> User:
    """At some providers people choose their own names, so a name alone takes over no account."""
    staff = User.objects.exclude(role=Role.SELLER)
    namesake = staff.filter(username__iexact=person.name).select_related("identity").first()
    if namesake and not hasattr(namesake, "identity"):
        reason = gettext(
            "There is already an account named %(name)s. Ask an admin to move it to single sign-on."
        )
        raise Refused(reason % {"name": namesake.username})
    if namesake and not namesake.identity.subject:
        namesake.set_unusable_password()
        namesake.save(update_fields=["password"])
        remove_second_factor(user=namesake)
        return namesake
    name = re.sub(r"[^\w.@+-]", "-", User.normalize_username(person.name))[:140]
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    free = next(each for each in names if not User.objects.filter(username__iexact=each).exists())
    return User.objects.create_user(free)
