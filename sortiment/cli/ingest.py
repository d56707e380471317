import json
import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from common.errors import Refused
from sortiment.cli.common import (
    FILE,
    open_installation,
    pass_on_changes,
    printable,
    require_writable,
    say,
)

if TYPE_CHECKING:
    from common.progress import TerminalProgress
    from feeds.importing.report import OfferReport
    from feeds.reports import Entry, Report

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
    """Store a file of offers, existing products, categories, labels, events or relations."""


@ingest.command()
@click.argument("file", type=FILE)
@click.option("--seller", metavar="NAME", help="The seller of the rows that name none.")
@click.option(
    "--mode",
    type=click.Choice(["merge", "update", "prices", "replace"], case_sensitive=False),
    default="merge",
    show_default=True,
    help="merge: each row is a whole offer. update: only the filled cells change, for known ids. "
    "prices: the same for prices, stock and shipping alone. "
    "replace: also withdraw the seller's offers that the file lacks.",
)
@click.option(
    "--yes", is_flag=True, help="Let the file withdraw most offers, or remove a value from most."
)
@click.option(
    "--map",
    "mapped",
    multiple=True,
    metavar="HEADING=FIELD",
    help="Read a column as this field. Repeatable; adds to the mapping that --seller has saved.",
)
@click.option(
    "--header-row",
    type=click.IntRange(1, 51),
    metavar="N",
    help="The row with the headings, if the wrong one is found.",
)
@click.option("--dry-run", is_flag=True, help="Check the file and store nothing.")
@report_option
def offers(
    *,
    file: Path,
    seller: str | None,
    mode: str,
    yes: bool,
    mapped: tuple[str, ...],
    header_row: int | None,
    dry_run: bool,
    report_path: Path | None,
) -> None:
    """Store offers, each new one as a product of its own.

    FILE needs the columns id and title; for an update, id. `sortiment run` then groups the offers.
    """
    pairs = [text.rpartition("=") for text in mapped]
    if not all(heading.strip() and field.strip() for heading, _, field in pairs):
        raise click.BadParameter("Write it as HEADING=FIELD.", param_hint="--map")
    progress = _begin(file, report_path)
    from feeds.importing.report import OfferReport
    from feeds.importing.requests import Mode
    from feeds.uploads.command_line import import_file

    with closing(OfferReport.spooled()) as report:
        import_file(
            file,
            seller=seller,
            mode=Mode(mode),
            dry_run=dry_run,
            confirmed=yes,
            mapping={heading: field for heading, _, field in pairs},
            header_row=header_row,
            report=report,
            progress=progress,
        )
        progress.close()
        _conclude_offers(report, report_path, dry_run=dry_run, replacing=mode == Mode.REPLACE)


@ingest.command()
@click.argument("file", type=FILE)
@report_option
def groups(file: Path, report_path: Path | None) -> None:
    """Take over existing products and their ids.

    FILE needs the columns seller, id and product.
    """
    progress = _begin(file, report_path)
    from feeds.importing.groups import import_groups

    _conclude(import_groups(file, progress=progress), report_path, progress)


@ingest.command()
@click.argument("file", type=FILE)
@report_option
def labels(file: Path, report_path: Path | None) -> None:
    """Store decisions on pairs, as if a curator had made them.

    FILE needs the columns left_seller, left_id, right_seller, right_id and match (1 or 0).
    """
    progress = _begin(file, report_path)
    from matcher.review.answers.labels import import_labels

    _conclude(import_labels(file, progress=progress), report_path, progress)


@ingest.command()
@click.argument("file", type=FILE)
@report_option
def events(file: Path, report_path: Path | None) -> None:
    """Store what shoppers viewed, clicked, put in the cart or bought.

    FILE needs the columns user, seller, id, event (view, click, cart or purchase) and timestamp.
    """
    progress = _begin(file, report_path)
    from recall.events.intake import import_events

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
    require_writable(report_path, source=file)
    progress = open_installation()
    from catalog.selectors import unfinished_imports

    if unfinished_imports().exists():
        from feeds.reverts.services import revert_abandoned

        revert_abandoned(progress)
    return progress


def _conclude(report: "Report", path: Path | None, progress: "TerminalProgress") -> None:
    progress.close()
    outcome = report.as_dict()
    list_rows("Warning", outcome["warnings"])
    list_rows("Refused", outcome["rejected"])
    say(f"{_counts(report)}, {len(report.rejected):,} refused.")
    pass_on_changes()
    if path:
        _write_report(path, [json.dumps(outcome, indent=2, ensure_ascii=False), "\n"])
    if report.rejected:
        sys.exit(SOME_ROWS_REFUSED)


def _conclude_offers(
    report: "OfferReport", path: Path | None, *, dry_run: bool, replacing: bool
) -> None:
    list_rows("Warning", report.warnings, count=report.warning_count)
    list_rows("Refused", report.rejected, count=report.rejected_count)
    unstored = "Dry run" if dry_run else "Held" if report.hold else ""
    say(
        (f"{unstored}, nothing stored: " if unstored else "")
        + _counts(report)
        + (f", {report.withdrawn:,} withdrawn" if replacing else "")
        + f", {report.rejected_count:,} refused."
    )
    if not unstored:
        pass_on_changes()
    if path:
        _write_report(path, report.as_json())
    if report.hold:
        advice = report.hold
        if examples := ", ".join(report.withdrawn_examples):
            advice += printable(f" It lacks {examples}")
            advice += " and more." if report.withdrawn > len(report.withdrawn_examples) else "."
        advice += " Add --yes if that is meant."
        if not dry_run:
            raise Refused(advice)
        say(advice)
    if report.rejected_count:
        sys.exit(SOME_ROWS_REFUSED)


def _counts(report: "Report") -> str:
    return f"{report.created:,} created, {report.updated:,} updated, {report.unchanged:,} unchanged"


def _write_report(path: Path, pieces: Iterable[str]) -> None:
    from feeds.tables.destinations import open_destination

    try:
        with open_destination(path) as stream:
            stream.writelines(piece.encode() for piece in pieces)
    except OSError as error:
        raise Refused(
            f"The counts above stand, but {path} is not written: {error.strerror}."
        ) from None


def list_rows(
    heading: str,
    entries: list["Entry"],
    *,
    count: int | None = None,
    see_all: str | None = "--report FILE",
) -> None:
    from feeds.reports import worded_reason

    for entry in entries[:ROWS_SHOWN]:
        name = f" ({entry['id']})" if entry["id"] else ""
        sheet = f"sheet {entry['sheet']}, " if "sheet" in entry else ""
        reason = worded_reason(entry) if "column" in entry else entry["reason"]
        say(printable(f"{heading}: {sheet}row {entry['row']}{name}: {reason}"))
    if (more := (count or len(entries)) - ROWS_SHOWN) > 0:
        advice = f" {see_all} lists them all." if see_all else ""
        say(f"... and {more:,} more.{advice}")
