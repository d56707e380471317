from typing import TYPE_CHECKING, Any

import click

from common.errors import Refused
from common.progress import counted
from sortiment.cli.common import (
    limit_option,
    open_installation,
    pass_on_changes,
    print_table,
    printable,
    say,
)

if TYPE_CHECKING:
    from matcher.models import Run

run_argument = click.argument("run_id", metavar="RUN", type=int)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show what would change, and stop.")


@click.group()
def automation() -> None:
    """Pause and resume all engines."""


@automation.command()
def pause() -> None:
    """Stop all training, scoring and regrouping. Uploads, decisions and the feed go on."""
    _switch(paused=True)


@automation.command()
def resume() -> None:
    """Let the engines go on, with all that has waited."""
    _switch(paused=False)


@automation.command()
def status() -> None:
    """Print running or paused, and name a run that awaits approval."""
    open_installation()
    from catalog.policies.pause import is_paused
    from matcher.models import Run

    click.echo("paused" if is_paused() else "running")
    for run in Run.waiting():
        standing = "awaits approval" if run.status == run.Status.AWAITS_APPROVAL else "is approved"
        say(f"Run {run.pk} {standing}. See `sortiment runs show {run.pk}`.")


@click.group()
def runs() -> None:
    """List matching runs, approve or discard one that waits, and revert one."""


@runs.command("list")
@limit_option(20)
def list_runs(limit: int) -> None:
    """List the runs that moved offers or awaited approval, newest first."""
    open_installation()
    from django.utils.timezone import localtime

    from matcher.runs import selectors

    if not (found := selectors.runs()[:limit]):
        say("No run has moved an offer yet.")
        return
    print_table(
        ["RUN", "STARTED", "MODEL", "STATUS", "OFFERS MOVED", "PRODUCTS CHANGED"],
        (
            [
                run.pk,
                f"{localtime(run.started_at):%Y-%m-%d %H:%M}",
                run.version.number if run.version else "",
                _status(run),
                run.offers_moved,
                run.products_changed,
            ]
            for run in found
        ),
    )


@runs.command()
@run_argument
def show(run_id: int) -> None:
    """Show a run's policies and, if it awaited approval, examples of what it would do."""
    open_installation()
    from matcher.runs.approval import find_run

    run = find_run(run_id)
    click.echo(f"Run {run.pk}: {_status(run)}, {counted(run.offers_moved, 'offer')} moved.")
    for name, place, value in run.policies:
        click.echo(printable(f"{name}={value}" + (f" in {place}" if place else "")))
    if run.at_stake:
        click.echo(f"It would change {run.at_stake:,} of {run.published:,} published products.")
        _print_examples(run.examples)


@runs.command()
@run_argument
def approve(run_id: int) -> None:
    """Let a run go ahead that awaits approval."""
    open_installation()
    from matcher.runs.approval import approve_run

    approve_run(run_id=run_id, admin=None)
    say(f"Run {run_id} is approved. A worker carries it out, or `sortiment run match`.")


@runs.command()
@run_argument
def discard(run_id: int) -> None:
    """Drop a run that awaits approval, and freeze the offers that it would have regrouped."""
    open_installation()
    from matcher.runs.approval import discard_run

    discard_run(run_id=run_id, admin=None)
    say(f"Run {run_id} is discarded. `sortiment runs unpin {run_id}` would allow it again.")


@runs.command()
@run_argument
@dry_run_option
def revert(run_id: int, dry_run: bool) -> None:
    """Give back the products and ids from before a run. Later decisions stay."""
    progress = open_installation()
    from matcher.runs import reverts

    _print_preview([reverts.revertible_run(run_id)])
    if not dry_run:
        reverts.revert_run(run_id=run_id, admin=None, progress=progress)
        pass_on_changes()
        say(f"Run {run_id} is reverted. `sortiment runs unpin {run_id}` would allow it again.")


@runs.command("revert-model")
@click.argument("number", metavar="VERSION", type=click.IntRange(1, 2**31 - 1))
@dry_run_option
def revert_model(number: int, dry_run: bool) -> None:
    """Revert every run of a version of match-decision and, if it is active, roll it back."""
    progress = open_installation()
    from engines.versions.selectors import versions
    from matcher import names
    from matcher.runs import reverts

    version = versions(names.DECISION_MODEL).filter(number=number).first()
    if version is None:
        raise Refused(f"{names.DECISION_MODEL} has no version {number}.")
    _print_preview(reverts.runs_of(version))
    if fallback := reverts.fallback_of(version):
        click.echo(f"Version {fallback.number} becomes active, until `sortiment model resume`.")
    if not dry_run:
        reverts.revert_version(version=version, admin=None, progress=progress)
        pass_on_changes()
        say(f"{version} is reverted.")


@runs.command()
@click.argument("run_ids", metavar="RUN...", type=int, nargs=-1, required=True)
def unpin(run_ids: tuple[int, ...]) -> None:
    """Let runs decide again about the offers that a revert or discard froze."""
    open_installation()
    from django.db import transaction

    from matcher.runs.reverts import unfreeze

    with transaction.atomic():
        lifted = sum(unfreeze(run_id=run_id) for run_id in set(run_ids))
    say(f"Lifted {counted(lifted, 'pin')}. The next run decides about those offers.")


def _status(run: "Run") -> str:
    return "awaits approval" if run.status == run.Status.AWAITS_APPROVAL else run.status


def _switch(*, paused: bool) -> None:
    open_installation()
    from catalog.policies.pause import set_paused

    changed = set_paused(paused=paused)
    pass_on_changes()
    say(f"Automation is {'' if changed else 'already '}{'paused' if paused else 'running'}.")


def _print_preview(found: "list[Run]") -> None:
    from matcher.runs.reverts import MOVES_AT_ONCE, preview_revert

    preview = preview_revert(found)
    click.echo(f"{counted(preview.runs, 'run')} made {counted(preview.moves, 'move')}.")
    scope = f"the first {MOVES_AT_ONCE:,}" if preview.is_partial else "them"
    click.echo(
        f"Reverting {scope} changes {counted(preview.products, 'product')}, by "
        f"{counted(preview.splits, 'split')} and {counted(preview.merges, 'merge')}."
    )
    _print_examples(preview.examples)


def _print_examples(stored: list[dict[str, Any]]) -> None:
    from matcher.runs.selectors import show_examples

    for example in show_examples(stored):
        told = "{} merge into 1:" if example.merges else "1 splits into {}:"
        click.echo(told.format(example.size))
        for offer, others in example.parts:
            more = f", with {others:,} more" if others else ""
            click.echo(printable(f"  {offer.title} ({offer.seller.name}{more})"))
        if example.not_shown:
            click.echo(f"  and {example.not_shown:,} more")
