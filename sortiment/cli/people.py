from typing import TYPE_CHECKING

import click

from common.errors import Refused
from sortiment.cli.common import open_installation, print_table, say
from sortiment.cli.sellers import seller_id_of

if TYPE_CHECKING:
    from access.models import User


@click.group()
def user() -> None:
    """Add curators, admins and sellers' users, and change their accounts."""


@user.command("list")
def list_users() -> None:
    """List everyone who has an account."""
    open_installation()
    from access.models import Identity, User
    from access.sign_in.throttling import locked_out_names
    from catalog.models import Category, Seller

    locked, paths = locked_out_names(), dict(Category.with_retired.values_list("pk", "path"))
    sellers: dict[int | None, str] = dict(Seller.objects.values_list("pk", "name"))
    refused = {each.pk for each in Identity.objects.all() if each.is_refused}

    def status(user: User) -> str:
        if not user.is_active:
            return "disabled"
        if user.pk in refused:
            return "signed out"
        return "locked" if user.username in locked else "active"

    print_table(
        ["USER", "ROLE", "STATUS", "SELLER", "DEPARTMENTS"],
        (
            [
                each.username,
                each.role,
                status(each),
                sellers.get(each.seller_id, ""),
                "; ".join(paths[pk] for pk in each.departments if pk in paths),
            ]
            for each in User.objects.order_by("username")
        ),
    )


@user.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["curator", "admin", "seller"], case_sensitive=False),
    help="Default: curator, or seller with --seller.",
)
@click.option("--seller", metavar="SELLER", help="Whose portal they use. Created if need be.")
def add(name: str, role: str | None, seller: str | None) -> None:
    """Add a user, and print their random password."""
    role = role or ("curator" if seller is None else "seller")
    if (role == "seller") != (seller is not None):
        raise click.UsageError("A seller's user needs --seller, and no other role takes it.")
    open_installation()
    from django.conf import settings
    from django.db import transaction

    from access.passwords import random_password
    from access.services import add_user

    password = random_password()
    with transaction.atomic():
        seller_id = None if seller is None else seller_id_of(seller)
        add_user(username=name, role=role, password=password, seller_id=seller_id)
    if seller is None and not settings.STAFF_PASSWORDS:
        say("Warning: staff cannot use a password while SORTIMENT_STAFF_PASSWORDS is off.")
    what = role if seller is None else f"a user of the seller {seller.strip()}"
    say(f"Added {name} as {what}. The password is shown only now:")
    click.echo(password)


@user.command()
@click.argument("name")
def reset(name: str) -> None:
    """Print a new password, sign the user out, and end a lockout or disabling.

    It also takes the account off single sign-on.
    """
    open_installation()
    from access.passwords import random_password
    from access.services import reset_password

    password = random_password()
    reset_password(user=_named(name), password=password)
    say(f"The new password of {name} is shown only now:")
    click.echo(password)


@user.command()
@click.argument("name")
def disable(name: str) -> None:
    """Sign a user out and keep them out. Their decisions stay."""
    open_installation()
    from reviews.staffing import dismiss

    dismiss(user=_named(name))
    say(f"{name} can no longer sign in.")


@user.command()
@click.argument("name")
def enable(name: str) -> None:
    """Let a disabled user back in, with the password that they had."""
    open_installation()
    from access.services import enable_user

    enable_user(user=_named(name))
    say(f"{name} can sign in again.")


@user.command()
@click.argument("name")
def unlock(name: str) -> None:
    """End a lockout after too many wrong passwords."""
    open_installation()
    from access.sign_in import throttling

    throttling.unlock(user=_named(name))
    say(f"The wrong passwords of {name} are forgotten.")


@user.command("remove-second-factor")
@click.argument("name")
def remove_second_factor(name: str) -> None:
    """For a user who has lost it and their recovery codes. Signs them out."""
    open_installation()
    from access.services import drop_second_factor

    drop_second_factor(user=_named(name))
    say(f"{name} has no second factor now.")


@user.command("sign-on")
@click.argument("name")
def move_to_sign_on(name: str) -> None:
    """Give an account to the next person of that name who uses single sign-on."""
    open_installation()
    from access.services import await_sign_on

    await_sign_on(user=_named(name))
    say(f"The account moves when {name} next uses single sign-on. Its password then ends.")


@user.command("role")
@click.argument("name")
@click.argument("role", type=click.Choice(["curator", "admin", "seller"], case_sensitive=False))
@click.option("--seller", metavar="SELLER", help="Whose portal they use. Created if need be.")
def change_role(name: str, role: str, seller: str | None) -> None:
    """Give a user another role."""
    if (role == "seller") != (seller is not None):
        raise click.UsageError("A seller's user needs --seller, and no other role takes it.")
    open_installation()
    from django.db import transaction

    from reviews.staffing import assign

    with transaction.atomic():
        person = _named(name)
        seller_id = None if seller is None else seller_id_of(seller)
        kept = person.departments if seller is None else []
        assign(user=person, role=role, seller_id=seller_id, departments=kept)
    say(f"{name} now has the role {role}.")


@user.command()
@click.argument("name")
@click.argument("categories", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="The whole catalog, as at first.")
def departments(name: str, categories: tuple[str, ...], everything: bool) -> None:
    """Limit what a user reviews to these categories."""
    if everything == bool(categories):
        raise click.UsageError("Give either CATEGORIES or --all.")
    open_installation()
    from catalog.categories.paths import find_category
    from reviews.staffing import assign

    person, found = _named(name), [find_category(path) for path in categories]
    keys = [category.pk for category in found]
    assign(user=person, role=person.role, seller_id=person.seller_id, departments=keys)
    say(f"{name} reviews {'; '.join(each.path for each in found) or 'the whole catalog'}.")


def _named(name: str) -> "User":
    from access.models import User

    found = User.objects.filter(username=User.normalize_username(name)).first()
    if found is None:
        raise Refused(f"There is no user named {name!r}. `sortiment user list` shows them all.")
    return found
