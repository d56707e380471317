from typing import cast

from django.http import HttpRequest

from access.models import User


def user_of(request: HttpRequest) -> User:
    return cast("User", request.user)  # the middleware lets no one else this far
