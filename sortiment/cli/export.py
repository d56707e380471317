from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from sortiment.cli.common import (
    counted,
    destination_name,
    open_installation,
    output_option,
    require_writable,
    say,
)

LARGEST_LIMIT = 10**9


@click.group()
def export() -> None:
    """Write offers, products, anomalies or a review queue to a file."""


@export.command()
@output_option
def offers(output: Path) -> None:
    """Every offer, with its cleaned price, barcode and category."""
    open_installation()
    from catalog.exports import offer_table

    _write(output, *offer_table())


@export.command()
@output_option
def products(output: Path) -> None:
    """Every offer, with the id of the product it is in now."""
    open_installation()
    from catalog.exports import product_table

    _write(output, *product_table())


@export.command()
@output_option
def anomalies(output: Path) -> None:
    """Every offer, with its suspicion and the likeliest other category."""
    open_installation()
    from anomalies.exports import anomaly_table

    _write(output, *anomaly_table())


@export.command()
@click.option(
    "--kind", type=click.Choice(["match", "anomalies"]), default="match", help="Which queue."
)
@click.option(
    "--limit",
    type=click.IntRange(0, LARGEST_LIMIT),
    default=LARGEST_LIMIT,
    metavar="N",
    help="At most this many rows. Default: all.",
)
@output_option
def queue(kind: str, limit: int, output: Path) -> None:
    """Open pairs or offers, in the order in which a curator gets them."""
    open_installation()
    from anomalies.exports import queue_table as open_offers
    from matcher.exports import queue_table as open_pairs

    _write(output, *(open_pairs if kind == "match" else open_offers)(limit))


def _write(output: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from catalog.tables import write_table

    require_writable(output)
    written = write_table(output, columns, rows)
    say(f"Wrote {counted(written, 'row')} to {destination_name(output)}.")
