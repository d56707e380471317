"""Commands that change the category tree. Each prints its preview first."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from common.progress import counted
from sortiment.cli.common import (
    FILE,
    open_installation,
    pass_on_changes,
    print_table,
    printable,
    say,
)
from sortiment.cli.ingest import ingest

if TYPE_CHECKING:
    from catalog.taxonomy.draft import Edit
    from catalog.taxonomy.previews import Preview
    from common.progress import TerminalProgress

dry_run_option = click.option("--dry-run", is_flag=True, help="Preview it, and change nothing.")
category_argument = click.argument("category", metavar="CATEGORY")


@click.group("category")
def category() -> None:
    """Create, rename, move, merge, split and retire categories.

    A CATEGORY is a whole path ('A > B') or the marketplace's id. Feeds may go on sending old paths.
    """


@category.command()
@click.argument("path")
@click.option("--id", "external_id", default="", metavar="ID", help="The marketplace's own id.")
@dry_run_option
def create(**given: Any) -> None:
    """Create a category, and any that are missing above it."""
    _operate("create", **given)


@category.command()
@category_argument
@click.argument("name", default="")
@click.option("--id", "external_id", metavar="ID", help="The marketplace's own id; '' for none.")
@dry_run_option
def rename(**given: Any) -> None:
    """Give a category another name, another id, or both."""
    if not given["name"].strip() and given["external_id"] is None:
        raise click.UsageError("Give a new NAME, or --id.")
    _operate("rename", **given)


@category.command()
@category_argument
@click.argument("parent")
@dry_run_option
def move(**given: Any) -> None:
    """Put a category, with all below it, under PARENT. '' is the top of the tree."""
    _operate("move", **given)


@category.command()
@category_argument
@click.argument("into")
@dry_run_option
def merge(**given: Any) -> None:
    """Hand a category's offers and subcategories to INTO, and remove it."""
    _operate("merge", **given)


@category.command()
@category_argument
@click.argument("parts", nargs=-1, required=True, metavar="PATH=WORDS...")
@dry_run_option
def split(*, parts: tuple[str, ...], **given: Any) -> None:
    """Send offers to other categories by the words in their titles, now and in later uploads.

    As in: split 'Home > Kitchen' 'Home > Kettles=kettle*, water boiler'. The rest stay. With no
    words after the =, an earlier split ends.
    """
    if not all("=" in part for part in parts):
        raise click.UsageError("Write each part as 'PATH=word, other words'.")
    _operate("split", parts=[part.rpartition("=")[::2] for part in parts], **given)


@category.command()
@category_argument
@dry_run_option
def retire(**given: Any) -> None:
    """Remove a category and all below it. Their offers go to its parent."""
    _operate("retire", **given)


@category.command()
def removed() -> None:
    """List the merges and retirements that can be reverted, newest first."""
    open_installation()
    from django.utils.timezone import localtime

    from catalog.taxonomy.reverts import revertible

    rows = [
        (each.pk, f"{localtime(each.made_at):%Y-%m-%d %H:%M}", each.author, path, to or "-")
        for each in revertible()
        for path, to in each.summary
    ]
    print_table(["NUMBER", "WHEN", "WHO", "CATEGORY", "WENT TO"], rows)


@category.command()
@click.argument("number", type=int)
@dry_run_option
def revert(number: int, dry_run: bool) -> None:
    """Bring back what a merge or a retirement removed. `category removed` gives the NUMBER."""
    progress = open_installation()
    from catalog.taxonomy import reverts

    _carry_out(partial(reverts.revert, change=number), progress, dry_run=dry_run)


@ingest.command("categories")
@click.argument("file", type=FILE)
@dry_run_option
def ingest_categories(file: Path, dry_run: bool) -> None:
    """Take over the marketplace's category tree; a known id is renamed and moved to match.

    FILE needs the columns id and path, or id, name and parent_id.
    """
    progress = open_installation()
    from feeds.taxonomy import import_tree, read_tree

    _carry_out(partial(import_tree, listed=read_tree(file)), progress, dry_run=dry_run)


def _operate(operation: str, /, *, dry_run: bool, **given: Any) -> None:
    progress = open_installation()
    from catalog.taxonomy import operations

    _carry_out(partial(getattr(operations, operation), **given), progress, dry_run=dry_run)


def _carry_out(edit: "Edit", progress: "TerminalProgress", *, dry_run: bool) -> None:
    from catalog.taxonomy import previews, refiling, saving

    preview = previews.preview(edit)
    _show(preview)
    if dry_run:
        say("Dry run, nothing changed.")
        return
    saving.apply(edit, seal=preview.seal)
    if refiling.has_work():
        refiling.refile_offers(progress=progress)
        progress.close()
    pass_on_changes()
    done = f"Made {counted(len(preview.changes), 'change')}. The next run brings the scores along."
    say(done if preview.changes else "No change.")


def _show(preview: "Preview") -> None:
    flows = [
        (
            *(end or "no category" for end in (flow.source, flow.target)),
            f"{flow.count:,}",
            flow.examples[0],
        )
        for flow in preview.flows
    ]
    tables: list[tuple[list[str], list[Any]]] = [
        (["CHANGE", "BEFORE", "AFTER", "OFFERS"], preview.changes),
        (["OFFERS FROM", "GO TO", "COUNT", "SUCH AS"], flows),
        (["FOR THE OFFERS IN", "POLICY", "BEFORE", "AFTER"], preview.policies),
    ]
    for header, rows in tables:
        if rows:
            print_table(header, rows)
            click.echo()
    for note in preview.notes:
        say(printable(note))
