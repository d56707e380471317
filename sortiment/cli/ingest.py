import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from jobs.errors import Refused
from sortiment.cli.common import (
    FILE,
    open_installation,
    pass_on_changes,
    printable,
    require_writable,
    say,
)

if TYPE_CHECKING:
    from catalog.reports import Entry, Report
    from jobs.progress import TerminalProgress

SOME_ROWS_REFUSED = 3
ROWS_SHOWN = 20

report_option = click.option(
    "--report",
    "report_path",
    type=FILE,
    metavar="FILE",
    help="Write the counts, and every refused row and warning, as JSON.",
)


@click.group()
def ingest() -> None:
    """Store a file of offers, existing products, decisions, events or relations."""


@ingest.command()
@click.argument("file", type=FILE)
@click.option("--seller", metavar="NAME", help="The seller of the rows that name none.")
@click.option("--dry-run", is_flag=True, help="Check the file and store nothing.")
@report_option
def offers(file: Path, seller: str | None, dry_run: bool, report_path: Path | None) -> None:
    """Store offers, each new one as a product of its own.

    FILE needs the columns id and title. `sortiment run` then groups the offers.
    """
    progress = _begin(file, report_path)
    from catalog.importing import import_offers

    report = import_offers(file, seller=seller, dry_run=dry_run, progress=progress)
    _conclude(report, report_path, progress, dry_run=dry_run)


@ingest.command()
@click.argument("file", type=FILE)
@report_option
def groups(file: Path, report_path: Path | None) -> None:
    """Take over existing products and their ids.

    FILE needs the columns seller, id and product.
    """
    progress = _begin(file, report_path)
    from catalog.importing import import_groups

    _conclude(import_groups(file, progress=progress), report_path, progress)


@ingest.command()
@click.argument("file", type=FILE)
@report_option
def labels(file: Path, report_path: Path | None) -> None:
    """Store decisions on pairs, as if a curator had made them.

    FILE needs the columns left_seller, left_id, right_seller, right_id and match (1 or 0).
    """
    progress = _begin(file, report_path)
    from matcher.labels import import_labels

    _conclude(import_labels(file, progress=progress), report_path, progress)


@ingest.command()
@click.argument("file", type=FILE)
@report_option
def events(file: Path, report_path: Path | None) -> None:
    """Store what shoppers viewed, clicked, put in the cart or bought.

    FILE needs the columns user, seller, id, event (view, click, cart or purchase) and timestamp.
    """
    progress = _begin(file, report_path)
    from recall.events import import_events

    _conclude(import_events(file, progress=progress), report_path, progress)


@ingest.command()
@click.argument("file", type=FILE)
@report_option
def relations(file: Path, report_path: Path | None) -> None:
    """Store a knowledge graph's relations between tags.

    FILE needs the columns head, relation and tail, and may have weight (0 to 1; 0 switches a
    relation off).
    """
    progress = _begin(file, report_path)
    from recall.relations import import_relations

    _conclude(import_relations(file, progress=progress), report_path, progress)


def _begin(file: Path, report_path: Path | None) -> "TerminalProgress":
    if report_path:
        require_writable(report_path, source=file)
    return open_installation()


def _conclude(
    report: "Report", path: Path | None, progress: "TerminalProgress", *, dry_run: bool = False
) -> None:
    progress.close()
    outcome = report.as_dict()
    list_rows("Warning", outcome["warnings"])
    list_rows("Refused", outcome["rejected"])
    say(
        ("Dry run, nothing stored: " if dry_run else "")
        + f"{report.created:,} created, {report.updated:,} updated, "
        + f"{report.unchanged:,} unchanged, {len(report.rejected):,} refused."
    )
    if not dry_run:
        pass_on_changes()
    if path:
        _write_report(path, outcome)
    if report.rejected:
        sys.exit(SOME_ROWS_REFUSED)


def _write_report(path: Path, outcome: dict[str, Any]) -> None:
    from catalog.tables.destinations import open_destination

    try:
        with open_destination(path) as stream:
            stream.write(f"{json.dumps(outcome, indent=2, ensure_ascii=False)}\n".encode())
    except OSError as error:
        raise Refused(
            f"The counts above stand, but {path} is not written: {error.strerror}."
        ) from None


def list_rows(
    heading: str, entries: list["Entry"], *, see_all: str | None = "--report FILE"
) -> None:
    for entry in entries[:ROWS_SHOWN]:
        name = f" ({entry['id']})" if entry["id"] else ""
        say(printable(f"{heading}: row {entry['row']}{name}: {entry['reason']}"))
    if len(entries) > ROWS_SHOWN:
        advice = f" {see_all} lists them all." if see_all else ""
        say(f"... and {len(entries) - ROWS_SHOWN:,} more.{advice}")
