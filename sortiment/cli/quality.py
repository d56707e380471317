import json
from pathlib import Path
from typing import Any

import click

from common.progress import counted
from sortiment.cli.common import (
    FILE,
    destination_name,
    open_installation,
    print_table,
    require_writable,
    say,
)


@click.command()
@click.option("--category", metavar="PATH", help="Only this category and those below it.")
@click.option(
    "-o", "--output", type=FILE, metavar="OUT", help="Write JSON instead. - is standard output."
)
def quality(category: str | None, output: Path | None) -> None:
    """Estimate how right and how complete the products are.

    Precision is the share of merged pairs of offers that are one product, and recall the share of
    all such pairs that are merged. Needs no truth file, and changes nothing.
    """
    if output:
        require_writable(output)
    open_installation()
    from catalog.categories.paths import find_category
    from feeds.tables.destinations import open_destination
    from matcher.evaluation.report import quality_report
    from matcher.selectors import unscored_offers

    report = quality_report(find_category(category) if category else None)
    if waiting := unscored_offers():
        say(f"Warning: {counted(waiting, 'offer')} not matched yet. Run `sortiment run` first.")
    if output:
        with open_destination(output) as file:
            file.write(json.dumps(report, indent=2).encode() + b"\n")
        say(f"Wrote the estimates to {destination_name(output)}.")
        return
    _print_estimates(report)
    if not category:
        _print_outlook(report)


def _print_estimates(report: dict[str, Any]) -> None:
    departments = report.get("departments", [])
    rows = [(report.get("category", "Whole catalog"), report)]
    rows += [(each["name"] or "No category", each) for each in departments if len(departments) > 1]
    print_table(
        ("", "Offers", "Precision (95% interval)", "Recall (95% interval)", "Duplicates left"),
        (
            (
                name,
                f"{each['offers']:,}",
                _interval(each["precision"]),
                _interval(each["recall"]),
                "-" if each["duplicates"] is None else f"about {each['duplicates']:,}",
            )
            for name, each in rows
        ),
    )
    if not report["precision"] or not report["recall"]:
        click.echo("\n- is no evidence yet. Answers in the review queue and barcodes give some.")


def _print_outlook(report: dict[str, Any]) -> None:
    if (hour := report["next_hour"])["pairs"]:
        click.echo(
            f"\nThe next {counted(hour['minutes'], 'minute')} of review ({hour['pairs']:,} of "
            f"{counted(hour['questions'], 'pair')}) should remove "
            f"{counted(hour['duplicates'], 'duplicate')} and find "
            f"{counted(hour['wrong_merges'], 'wrong merge')}."
        )
    if trials := [each for each in report["targets"] if each["duplicates"]]:
        click.echo()
        print_table(
            ("target_precision", "More duplicates removed", "Of those, wrongly"),
            ((t["target"], f"{t['duplicates']:,}", f"about {t['wrong']:,.0f}") for t in trials),
        )
    elif report["offers"]:
        click.echo(
            f"No target_precision from {report['targets'][0]['target']} up would merge more."
        )


def _interval(estimate: dict[str, float] | None) -> str:
    return "{estimate:.1%} ({low:.1%} to {high:.1%})".format(**estimate) if estimate else "-"
