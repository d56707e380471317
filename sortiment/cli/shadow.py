from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from common.progress import counted
from sortiment.cli.common import (
    open_installation,
    output_option,
    print_table,
    printable,
    require_writable,
    say,
    write_output,
)
from sortiment.cli.policies import category_option

if TYPE_CHECKING:
    from catalog.models import Category

_STATES = {"live": "live", "shadow": "in shadow", "mixed": "partly in shadow"}


@click.group()
def shadow() -> None:
    """Try a department without publishing it, see what would change, and go live."""


@shadow.command("list")
def list_departments() -> None:
    """Say which departments are live, and which in shadow."""
    open_installation()
    from console.going_live.departments import departments

    print_table(
        ["DEPARTMENT", "MODE"],
        ([each.category or "the whole catalog", _STATES[each.state]] for each in departments()),
    )


@shadow.command()
@category_option
def start(category: str | None) -> None:
    """Stop publishing. Offers are still scored and reviewed."""
    open_installation()
    from catalog.policies.warnings import policy_warnings
    from console.going_live.departments import switch

    place = _find(category)
    if not switch(category=place, shadow=True):
        say("No change.")
        return
    say(f"In shadow: {_name(place)}.")
    for warning in policy_warnings({"shadow": "true"}):
        say(f"Warning: {warning}")


@shadow.command()
@category_option
def report(category: str | None) -> None:
    """Count what going live would publish, with examples."""
    progress = open_installation()
    from console.going_live.report import Tally
    from console.going_live.table import difference_lines

    place, tally = _find(category), Tally()
    for line in difference_lines(place, progress):
        tally.add(line)
    progress.close()
    metrics = tally.metrics()
    click.echo(
        f"Taking {_name(place)} live would publish {counted(metrics['total'], 'change')} "
        f"to {counted(metrics['products'], 'product')}."
    )
    for finding in metrics["changes"]:
        _heading(finding)
        for each in finding["examples"]:
            _indented(1, f"{each['product']}  {each['title'] or ''}")
            _indented(2, f"before: {' | '.join(each['before']) or 'nothing'}")
            _indented(2, f"after:  {' | '.join(each['after']) or 'nothing'}")
    if metrics["total"]:
        _print_departures(metrics)


@shadow.command("go-live")
@category_option
def go_live(category: str | None) -> None:
    """Publish the differences, and from now on every change."""
    progress = open_installation()
    from console.going_live.departments import switch
    from publishing.models import Change
    from publishing.publisher import publish_waiting

    place = _find(category)
    publish_waiting(progress)
    last = Change.objects.order_by("pk").values_list("pk", flat=True).last() or 0
    if not switch(category=place, shadow=False):
        say("No change.")
        return
    publish_waiting(progress)
    progress.close()
    published = Change.objects.filter(pk__gt=last).count()
    say(f"Live: {_name(place)}. Published {counted(published, 'change')}.")


@click.command()
@category_option
@output_option
def differences(category: str | None, output: Path) -> None:
    """Every change that going live would publish."""
    require_writable(output)
    progress = open_installation()
    from console.going_live.table import difference_table

    write_output(output, difference_table(_find(category), progress))


def _print_departures(metrics: dict[str, Any]) -> None:
    click.echo(
        f"\nAgainst the groups and categories that you sent: {metrics['as_sent']:,} as sent, "
        f"{metrics['departing']:,} different."
    )
    for finding in metrics["departures"]:
        _heading(finding)
        for each in finding["examples"]:
            _indented(1, each["product"])
            for offer in each["members"]:
                notes = [f"sent in {offer['sent_product']}"] if offer["sent_product"] else []
                if offer["sent_category"] != offer["category"]:
                    notes.append(f"{offer['sent_category'] or 'none'} → {offer['category']}")
                remark = f" ({'; '.join(notes)})" if notes else ""
                _indented(2, f"{offer['seller']}/{offer['id']}  {offer['title']}{remark}")


def _heading(finding: dict[str, Any]) -> None:
    from console.names import LABELS

    click.echo(f"\n{LABELS[finding['kind']]} ({finding['kind']}): {finding['count']:,}")


def _indented(depth: int, text: str) -> None:
    click.echo("  " * depth + printable(text).rstrip())


def _find(path: str | None) -> "Category | None":
    from catalog.categories.paths import find_category

    return None if path is None else find_category(path)


def _name(category: "Category | None") -> str:
    return printable(category.path) if category else "the whole catalog"
