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
    write_output,
)
from sortiment.cli.ingest import list_rows
from sortiment.cli.policies import read_assignments

_SHARES = {"precision": "PRECISION", "recall": "RECALL", "f1": "F1"}


@click.command()
@click.argument("file", type=FILE)
@click.option(
    "--merge-at", multiple=True, metavar="P", help="Also measure with this threshold. Repeatable."
)
@click.option(
    "--policy",
    multiple=True,
    metavar="NAME=VALUE",
    help="Also measure with this policy. Several are tried together.",
)
@click.option("--same-seller", is_flag=True, help="For products: count a seller's own pairs too.")
@click.option(
    "--leave-out-known",
    is_flag=True,
    help="Skip pairs that were decided, imported or learned from.",
)
@click.option(
    "--mistakes",
    type=FILE,
    metavar="OUT",
    help="Write the wrong and missed pairs, as a file of labels.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the metrics as JSON.")
def evaluate(
    *,
    file: Path,
    merge_at: tuple[str, ...],
    policy: tuple[str, ...],
    same_seller: bool,
    leave_out_known: bool,
    mistakes: Path | None,
    as_json: bool,
) -> None:
    """Measure the matching against your own truth.

    FILE holds true products (seller, id, product) or labelled pairs (left_seller, left_id,
    right_seller, right_id, match). Changes nothing.
    """
    policies = read_assignments(policy)
    require_writable(mistakes, source=file)
    progress = open_installation()
    from feeds.reports import Report
    from matcher.evaluation.files import evaluate_file
    from matcher.evaluation.results import Options

    report = Report()
    options = Options(merge_at, policies, same_seller, leave_out_known)
    evaluation = evaluate_file(file, options=options, report=report, progress=progress)
    progress.close()
    left_out = report.as_dict()["rejected"]
    list_rows("Left out", left_out, see_all="--json")
    _warn_of_unscored()
    if mistakes:
        write_output(mistakes, evaluation.mistake_table(), "pair")
    if as_json:
        click.echo(json.dumps(evaluation.metrics | {"left_out": left_out}, indent=2))
        return
    if tried := " ".join(f"{name}={text}" for name, text in policies.items()):
        click.echo(f"Trial: {tried}")
        for result in evaluation.metrics["results"]:
            result["name"] = result["name"].replace(tried, "trial")
    if evaluation.metrics["kind"] == "groups":
        _print_groups(evaluation.metrics, same_seller=same_seller, unknown_only=leave_out_known)
    else:
        _print_labels(evaluation.metrics)


def _print_groups(metrics: dict[str, Any], *, same_seller: bool, unknown_only: bool) -> None:
    click.echo(
        f"{counted(metrics['offers'], 'offer')} in "
        f"{counted(metrics['true_products'], 'true product')}, "
        f"the largest with {metrics['largest_true']:,}.\n"
        f"{counted(metrics['true_pairs'], 'true pair')}"
        f"{'' if same_seller else ' of different sellers'}"
        f"{', beyond those already known' if unknown_only else ''}.\n"
    )
    _print_results("PRODUCTS", metrics, _SHARES, ("wrong", "missed", "largest"))


def _print_labels(metrics: dict[str, Any]) -> None:
    click.echo(
        f"{counted(metrics['pairs'], 'pair')}, {metrics['true_pairs']:,} of one product. "
        f"The model was trained on {metrics['trained_on']:,} of them."
    )
    if metrics["known"]:
        click.echo(
            f"Decisions or imported groups settle {metrics['known']:,}, which flatters the "
            "metrics: --leave-out-known skips those."
        )
    click.echo()
    shares = _SHARES | {"recall_at_99": "RECALL AT 99%"}
    _print_results("JUDGED BY", metrics, shares, ("wrong", "missed", "pairs"))
    click.echo("\nA score says “same” from 0.5; a policy from its threshold, if its checks pass.")


def _print_results(
    heading: str, metrics: dict[str, Any], shares: dict[str, str], counts: tuple[str, ...]
) -> None:
    print_table(
        [heading, *shares.values(), *map(str.upper, counts)],
        (
            [
                result["name"],
                *("-" if result[name] is None else f"{result[name]:.4f}" for name in shares),
                *(f"{result[name]:,}" for name in counts),
            ]
            for result in metrics["results"]
        ),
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
    require_writable(output)
    open_installation()
    from catalog.categories.paths import find_category
    from feeds.tables.destinations import open_destination
    from matcher.evaluation.report import quality_report

    report = quality_report(find_category(category) if category else None)
    _warn_of_unscored()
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
        click.echo("\n- is too little evidence. Answers in the queue and barcodes give more.")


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


def _warn_of_unscored() -> None:
    from matcher.selectors import unscored_offers

    if waiting := unscored_offers():
        say(f"Warning: {counted(waiting, 'offer')} not matched yet. Run `sortiment run` first.")
