import click

from common.errors import Refused
from sortiment.cli.common import open_installation, pass_on_changes, print_table, say

kind_argument = click.argument("kind", default="match-decision")


@click.group()
def model() -> None:
    """List model versions, and roll back to an earlier one."""


@model.command("list")
@click.argument("kind", required=False)
def list_versions(kind: str | None) -> None:
    """List the versions of one kind, or of all, newest first."""
    open_installation()
    from django.utils.timezone import localtime

    from engines.versions import selectors

    kinds = [_known(kind)] if kind else selectors.kinds()
    if not kinds:
        say("No model has been trained yet.")
        return
    pinned = {each for each in kinds if selectors.is_pinned(each)}
    print_table(
        ["KIND", "VERSION", "STATUS", "TRAINED", "NOTE"],
        (
            [
                each,
                version.number,
                version.status,
                f"{localtime(version.created_at):%Y-%m-%d %H:%M}",
                "pinned" if each in pinned and version.status == "active" else version.refusal,
            ]
            for each in kinds
            for version in selectors.versions(each)
        ),
    )


@model.command()
@kind_argument
def rollback(kind: str) -> None:
    """Return to the previous version, and pin it.

    KIND is match-decision unless given. The models that the version is built on return with it.
    The other kinds are category-classifier, tag-vectors, edge-weighting, tag-usefulness and blend.
    """
    open_installation()
    from engines.versions.services import roll_back

    version = roll_back(kind=_known(kind))
    pass_on_changes()
    say(f"{version} is active, and stays so until `sortiment model resume {kind}`.")


@model.command()
@kind_argument
def resume(kind: str) -> None:
    """Unpin a model, so that new versions can become active again."""
    open_installation()
    from engines.versions.services import unpin

    unpinned = unpin(kind=_known(kind))
    pass_on_changes()
    say(f"New versions of {kind} can become active." if unpinned else f"{kind} is not pinned.")


def _known(kind: str) -> str:
    from engines.versions.selectors import kinds

    if kind in (known := kinds()):
        return kind
    if not known:
        raise Refused("No model has been trained yet.")
    raise Refused(f"There is no model of the kind {kind!r}. There are: {', '.join(known)}.")
