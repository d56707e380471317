"""Who is signed in, and which views are open to them."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _

from access.models import Role, User


def user_of(request: HttpRequest) -> User:
    return cast("User", request.user)  # the middleware lets no one else this far


def seller_of(request: HttpRequest) -> int:
    return cast("int", user_of(request).seller_id)  # in a view that is for sellers only


View = TypeVar("View", bound=Callable[..., Any])


def open_to_sellers(view: View) -> View:
    """For everyone who is signed in. Without this mark, a seller's user is refused."""
    return _for_roles(view, *Role)


def sellers_only(view: View) -> View:
    return _for_roles(view, Role.SELLER)


def sellers_and_admins(view: View) -> View:
    return _for_roles(view, Role.SELLER, Role.ADMIN)


def roles_of(view: Callable[..., HttpResponseBase]) -> tuple[Role, ...]:
    return getattr(view, "roles", (Role.CURATOR, Role.ADMIN))


def _for_roles(view: View, *roles: Role) -> View:
    view.roles = roles  # type: ignore[attr-defined]
    return view


def admin_required(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not (isinstance(request.user, User) and request.user.is_admin):
            raise PermissionDenied(_("Only an admin can do this."))
        return view(request, *args, **kwargs)

    return guarded
