import sys
from pathlib import Path

import click

from sortiment.cli.common import (
    FILE,
    open_installation,
    print_table,
    printable,
    require_writable,
    say,
    write_output,
)
from sortiment.cli.ingest import SOME_ROWS_REFUSED, list_rows


@click.command()
@click.argument("file", type=FILE, required=False)
@click.option("--title", metavar="TEXT", help="Look up one title, instead of a file.")
@click.option("--gtin", metavar="BARCODE", help="Look up one barcode, with or without a title.")
@click.option("--seller", metavar="NAME", help="The seller of the rows that name none.")
@click.option(
    "-o",
    "--output",
    type=FILE,
    metavar="OUT",
    help="For FILE: CSV, or JSON Lines if it ends in .jsonl. - is standard output.",
)
def lookup(
    *,
    file: Path | None,
    title: str | None,
    gtin: str | None,
    seller: str | None,
    output: Path | None,
) -> None:
    """Find the published products that offers are likeliest to be. Stores nothing.

    FILE is a file of offers, with a title or a gtin in each row. OUT gets the five likeliest
    products of each, the best first, with their probabilities and reasons, and a category.
    """
    if (file is None) == (title is None and gtin is None) or (file is None) != (output is None):
        raise click.UsageError("Give FILE and -o OUT, or else --title, --gtin or both.")
    require_writable(output, source=file)
    progress = open_installation()
    from feeds.reports import Report
    from matcher.lookup.requests import look_up_one, lookup_table
    from matcher.review.presentation import worded

    if file and output:
        report = Report()
        write_output(output, lookup_table(file, seller=seller, report=report, progress=progress))
        if report.rejected:
            list_rows("Refused", report.rejected)
            sys.exit(SOME_ROWS_REFUSED)
        return
    found = look_up_one({"title": title, "gtin": gtin})
    if not found.matches:
        say("No published product is like it.")
        return
    rows = (
        (
            m.record["id"],
            f"{m.probability:.2f}",
            m.record["title"],
            " ".join(map(worded, m.reasons)),
        )
        for m in found.matches
    )
    print_table(("Product", "Probability", "Title", "Reasons"), rows)
    if found.category:
        say(printable(f"Category: {found.category['path']}"))
