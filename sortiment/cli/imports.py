from collections.abc import Mapping

import click

from sortiment.cli.common import (
    limit_option,
    open_installation,
    pass_on_changes,
    print_table,
    printable,
    say,
)

_OUTCOMES = {
    "restored": "back to their earlier values",
    "partly": "back, but for later changes",
    "removed": "created, and taken out of view",
    "relisted": "listed again",
    "regrouped": "back to their earlier grouping",
    "kept": "left as changed since",
    "moved": "moved to another product",
}

number_argument = click.argument("number", type=click.IntRange(1, 2**62))


@click.group()
def imports() -> None:
    """List the files of offers and groups that were stored, and revert one."""


@imports.command("list")
@limit_option(50)
def list_imports(limit: int) -> None:
    """List the imports that changed something, newest first."""
    open_installation()
    from django.utils.timezone import localtime

    from feeds.importing import records as import_records

    if not (records := list(import_records.imports()[:limit])):
        say("Nothing has been imported yet.")
        return
    print_table(
        ["NUMBER", "WHEN", "KIND", "FROM", "FILE", "NEW", "CHANGED", "WITHDRAWN", "STATE"],
        (
            [
                *(each.pk, f"{localtime(each.created_at):%Y-%m-%d %H:%M}", each.kind),
                *(each.seller_name or each.channel, each.file_name),
                *(each.created, each.updated, each.withdrawn, import_records.state_of(each)),
            ]
            for each in records
        ),
    )


@imports.command()
@number_argument
@click.option("--dry-run", is_flag=True, help="Show what would happen, and change nothing.")
def revert(number: int, dry_run: bool) -> None:
    """Revert what an import did. Later changes and decisions stay."""
    progress = open_installation()
    from feeds.reverts.preview import preview_revert
    from feeds.reverts.services import find_import, require_revertible, revert_import

    if dry_run:
        require_revertible(record := find_import(number))
        preview = preview_revert(record)
        say(f"Reverting import {number} would leave offers:")
        _tell(preview.counts)
        if not preview.knows_moves:
            say("Offers also return to their earlier products. Those are counted as it goes.")
        for example in (each for examples in preview.examples.values() for each in examples):
            name = f"{example.offer.seller.name} {example.offer.external_id}"
            for column, now, then in example.changes:
                say(printable(f"For example, {name}: {column} {now[:60]!r} to {then[:60]!r}"))
        return
    record = revert_import(import_id=number, admin=None, progress=progress)
    progress.close()
    pass_on_changes()
    say(f"Reverted import {number}. Offers:")
    _tell(record.outcome)


@imports.command()
@number_argument
def allow(number: int) -> None:
    """Accept the file of a reverted import again, should it be sent."""
    open_installation()
    from feeds.reverts.services import allow_again

    allow_again(import_id=number)
    say(f"The file of import {number} can be sent again.")


def _tell(counts: Mapping[str, int]) -> None:
    for name, label in _OUTCOMES.items():
        if counts.get(name):
            say(f"{counts[name]:>9,} {label}")
