import click

from common.progress import counted
from sortiment.cli.common import open_installation, say
from sortiment.cli.sellers import seller_id_of


@click.command()
@click.argument("seller", required=False)
@click.option("--storefront", is_flag=True, help="A key to the storefront API, not a seller's.")
@click.option("--platform", is_flag=True, help="A key that writes for all sellers at once.")
@click.option("--replace", is_flag=True, help="Revoke the same holder's earlier keys.")
def key(seller: str | None, storefront: bool, platform: bool, replace: bool) -> None:
    """Print a new API key for a seller, the storefront or the platform.

    Creates the seller if need be. The key cannot be shown again.
    """
    if storefront + platform + (seller is not None) != 1:
        raise click.UsageError("Give either a SELLER, --storefront or --platform.")
    open_installation()
    from django.db import transaction

    with transaction.atomic():
        if seller is not None:
            new_key, revoked = _seller_key(seller, replace)
        else:
            new_key, revoked = _platform_key(replace) if platform else _storefront_key(replace)
    if revoked:
        say(f"Revoked {counted(revoked, 'earlier key')}.")
    click.echo(new_key)


def _storefront_key(replace: bool) -> tuple[str, int]:
    from access.keys import issue_storefront_key, revoke_storefront_keys

    revoked = revoke_storefront_keys() if replace else 0
    return issue_storefront_key(), revoked


def _platform_key(replace: bool) -> tuple[str, int]:
    from access.keys import issue_platform_key, revoke_platform_keys

    revoked = revoke_platform_keys() if replace else 0
    return issue_platform_key(), revoked


def _seller_key(seller: str, replace: bool) -> tuple[str, int]:
    from access.keys import issue_key, revoke_keys

    seller_id = seller_id_of(seller)
    revoked = revoke_keys(seller_id=seller_id) if replace else 0
    return issue_key(seller_id=seller_id), revoked
