"""What the commands share."""

import logging
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from common.errors import Refused
from common.loading import loading_for_good
from common.progress import TerminalProgress, counted
from sortiment.config.home import home_path
from sortiment.ops.failures import BriefFormatter

# Click would call a missing file wrong usage; it is a refusal, and the reader words it.
FILE = click.Path(path_type=Path, readable=False)

output_option = click.option(
    "-o",
    "--output",
    type=FILE,
    required=True,
    metavar="OUT",
    help="The file to write: CSV, or JSON Lines if it ends in .jsonl. - is standard output.",
)


def limit_option(default: int, most: int = 100_000, help: str = "How many to list.") -> Any:
    return click.option(
        "--limit",
        type=click.IntRange(1, most),
        default=default,
        show_default=True,
        metavar="N",
        help=help,
    )


def set_up_django() -> None:
    import django
    from django.apps import apps
    from django.conf import settings

    if not apps.ready:
        with loading_for_good():
            django.setup()
        if settings.LOG_FORMAT == "text":
            for handler in logging.getLogger().handlers:
                handler.setFormatter(BriefFormatter())


def open_installation(*, migrate: bool = True) -> TerminalProgress:
    """Set Django up, creating or migrating the home if need be. Gives the command its bars."""
    set_up_django()
    if migrate:
        from catalog.storage_marks import claim_storage
        from sortiment.schema import migrate_if_behind

        migrate_if_behind()
        with suppress(OSError):  # many commands need no storage, and others will say what fails
            claim_storage()
    context = click.get_current_context()
    context.obj = progress = TerminalProgress()
    context.call_on_close(progress.close)
    return progress


def pass_on_changes() -> None:
    """Let the engines hear of what the command changed, whether or not a worker is running."""
    from jobs import outbox

    outbox.drain()


def require_writable(path: Path | None, *, source: Path | None = None) -> None:
    """Refuse an output before the work is done, rather than after."""
    if path is None:
        return
    # Imported late, to keep `--help` quick.
    from feeds.tables.destinations import STANDARD_OUTPUT, descriptor_of

    if path == STANDARD_OUTPUT:
        return
    home = home_path()
    if any(_same(folder, home) for folder in Path(os.path.realpath(path)).parents):
        raise Refused(
            f"Cannot write {path}: it is inside {home}, where Sortiment keeps its own files."
        )
    if descriptor_of(path) is not None and not path.exists():
        raise Refused(f"Cannot write {path}: it is not open.")
    if path.is_dir():
        raise Refused(f"Cannot write {path}: it is a folder.")
    if not path.parent.is_dir():
        raise Refused(f"Cannot write {path}: there is no folder {path.parent}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise Refused(f"Cannot write {path}: permission denied.")
    if source and source.is_file() and path.is_file() and path.samefile(source):
        raise Refused(f"Cannot write {path}: it is the file being read.")


def _same(folder: Path, other: Path) -> bool:
    return folder.exists() and other.exists() and folder.samefile(other)


def write_output(path: Path, table: tuple[Sequence[str], Iterable[Any]], noun: str = "row") -> None:
    from feeds.tables import write_table

    written = write_table(path, *table)
    click.get_current_context().obj.close()  # the bar of the stage that made the rows
    say(f"Wrote {counted(written, noun)} to {destination_name(path)}.")


def destination_name(path: Path) -> str:
    return "standard output" if str(path) == "-" else str(path)


def say(message: str) -> None:
    click.echo(message, err=True)


def printable(text: str) -> str:
    """Sellers' text without the control characters that would steer a terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[printable(str(cell)) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        click.echo("  ".join(map(str.ljust, line, widths)).rstrip())
