import click

from common.progress import counted
from sortiment.cli.common import open_installation, print_table, say


@click.group()
def seller() -> None:
    """List and suspend sellers, and say which are the shop's own."""


@seller.command("list")
def list_sellers() -> None:
    """List the sellers and their numbers of offers."""
    open_installation()
    from django.db.models import Count, Q

    from catalog.models import Seller

    sellers = Seller.objects.annotate(
        offer_count=Count("offers", filter=Q(offers__is_reverted=False))
    ).order_by("name")
    print_table(
        ["SELLER", "KIND", "OFFERS", "STATUS"],
        (
            [
                each.name,
                "own" if each.is_own else "partner",
                each.offer_count,
                "suspended" if each.suspended_at else "",
            ]
            for each in sellers
        ),
    )


@seller.command()
@click.argument("name")
@click.option("--reason", required=True, help="Why. Only admins see it.")
def suspend(name: str, reason: str) -> None:
    """Hide a seller's offers, and stop counting them as evidence."""
    open_installation()
    from catalog import sellers
    from publishing.withheld import Shadow

    found = sellers.find_seller(name)
    changed = sellers.suspend(seller=found, reason=reason)
    say(f"{found} is suspended." if changed else f"{found} was suspended already.")
    if frozen := Shadow().frozen_offers(found.pk):
        say(
            f"The storefront keeps {frozen:,} of its offers, because shadow mode holds their "
            "products as last published. They leave when their departments go live."
        )


@seller.command()
@click.argument("name")
@click.option("--reason", default="", help="Why. Only admins see it.")
def reinstate(name: str, reason: str) -> None:
    """End a seller's suspension."""
    open_installation()
    from catalog import sellers

    found = sellers.find_seller(name)
    changed = sellers.reinstate(seller=found, reason=reason)
    say(f"{found} is reinstated." if changed else f"{found} was not suspended.")


@seller.command()
@click.argument("name")
def own(name: str) -> None:
    """Mark a seller as the shop itself."""
    open_installation()
    from catalog.sellers import mark_own

    say(f"{mark_own(name=name)} is the shop's own.")


@seller.command()
@click.argument("name")
def partner(name: str) -> None:
    """Mark a seller as a partner, as every seller is at first."""
    open_installation()
    from catalog.sellers import mark_own

    say(f"{mark_own(name=name, is_own=False)} is a partner.")


@click.command()
@click.argument("seller", required=False)
@click.option("--storefront", is_flag=True, help="A key to the storefront API, not a seller's.")
@click.option("--platform", is_flag=True, help="A key that acts for any seller.")
@click.option("--replace", is_flag=True, help="Revoke the same holder's earlier keys.")
def key(seller: str | None, storefront: bool, platform: bool, replace: bool) -> None:
    """Print a new API key for a seller, the storefront or the platform.

    Creates the seller if need be. The key cannot be shown again.
    """
    if storefront + platform + (seller is not None) != 1:
        raise click.UsageError("Give either a SELLER, --storefront or --platform.")
    open_installation()
    from django.db import transaction

    from access import keys

    with transaction.atomic():
        if seller is not None:
            seller_id = seller_id_of(seller)
            revoked = replace and keys.revoke_keys(seller_id=seller_id)
            new_key = keys.issue_key(seller_id=seller_id)
        elif platform:
            revoked = replace and keys.revoke_platform_keys()
            new_key = keys.issue_platform_key()
        else:
            revoked = replace and keys.revoke_storefront_keys()
            new_key = keys.issue_storefront_key()
    if revoked:
        say(f"Revoked {counted(revoked, 'earlier key')}.")
    click.echo(new_key)


def seller_id_of(seller: str) -> int:
    from catalog.sellers import get_or_create_seller, sellers_named_like

    namesakes = sellers_named_like(seller)
    seller_id = get_or_create_seller(seller).pk
    if namesakes and (name := seller.strip()) not in namesakes:
        others = " and ".join(map(repr, namesakes))
        say(f"Warning: created {name!r}, a separate seller from {others}.")
    return seller_id
