from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from common.errors import Refused
from sortiment.cli.common import (
    FILE,
    limit_option,
    open_installation,
    output_option,
    require_writable,
    say,
    write_output,
)
from sortiment.cli.ingest import list_rows
from sortiment.cli.shadow import differences

LARGEST_LIMIT = 10**9
LONGEST_LIST = 1_000
QUEUES = ("match", "anomalies", "edges", "tags", "similar")

length_option = limit_option(10, most=LONGEST_LIST, help="How many products each list has.")


@click.group(commands=[differences])
def export() -> None:
    """Write the catalog, an engine's results or a review queue to a file."""


@export.command()
@output_option
def offers(output: Path) -> None:
    """Every offer, with its cleaned price, barcode and category."""
    open_installation()
    from catalog.exports import offer_table

    _write(output, offer_table())


@export.command()
@output_option
def products(output: Path) -> None:
    """Every offer, with the id of the product it is in now."""
    open_installation()
    from catalog.exports import product_table

    _write(output, product_table())


@export.command()
@output_option
def matches(output: Path) -> None:
    """As products, with the probability of each offer's strongest tie in its product."""
    open_installation()
    from matcher.exports import match_table

    _write(output, match_table())


@export.command()
@output_option
def catalog(output: Path) -> None:
    """Publish what waits, write the published catalog, and print the change feed's cursor."""
    require_writable(output)
    progress = open_installation()
    from feeds.importing.later_prices import apply_due_prices
    from publishing import exports, feed, publisher

    apply_due_prices()
    publisher.publish_waiting(progress)
    progress.close()
    cursor = feed.latest_cursor()
    nests = output.name.lower().removesuffix(".gz").endswith(".jsonl")
    _write(output, (exports.record_table if nests else exports.flat_table)(cursor))
    say(f"The change feed goes on from the cursor {cursor}")


@export.command()
@output_option
def categories(output: Path) -> None:
    """The category tree with the marketplace's ids, as `ingest categories` reads it."""
    open_installation()
    from feeds.taxonomy import tree_table

    _write(output, tree_table())


@export.command()
@output_option
def anomalies(output: Path) -> None:
    """Every offer, with its suspicion and the likeliest other category."""
    open_installation()
    from anomalies.exports import anomaly_table

    _write(output, anomaly_table())


@export.command()
@length_option
@click.option("--among", type=FILE, metavar="FILE", help="Choose among these offers (seller, id).")
@click.option(
    "--method",
    type=click.Choice(["blend", "network"], case_sensitive=False),
    default="blend",
    show_default=True,
    help="The tag network with shoppers' paths and popularity, or the network alone.",
)
@output_option
def recommendations(limit: int, among: Path | None, method: str, output: Path) -> None:
    """For every user with events, the best products that they have no event for."""
    require_writable(output, source=among)
    open_installation()
    from recall.exports.recommendations import recommendation_table

    offer_keys = _listed_offers(among) if among else None
    _write(output, recommendation_table(limit=limit, among=offer_keys, blend=method == "blend"))


@export.command()
@output_option
def tags(output: Path) -> None:
    """Every product's tags, as curators have left them."""
    open_installation()
    from recall.exports.search_index import tag_table

    _write(output, tag_table())


@export.command()
@output_option
def synonyms(output: Path) -> None:
    """The tags that curators renamed, or said to mean the same."""
    open_installation()
    from recall.exports.search_index import synonym_table

    _write(output, synonym_table())


@export.command()
@length_option
@output_option
def similar(limit: int, output: Path) -> None:
    """For every product, the most similar ones that are available."""
    progress = open_installation()
    from recall.exports.search_index import similar_table

    _write(output, similar_table(limit=limit, progress=progress))


@export.command()
@click.option(
    "--kind", type=click.Choice(QUEUES), default="match", help="The queue. Default: match."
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
    """A queue's open items, in the order in which a curator gets them."""
    open_installation()
    from anomalies.exports import queue_table as open_offers
    from matcher.exports import queue_table as open_pairs
    from recall.exports.queues import QUEUE_TABLES

    tables = {"match": open_pairs, "anomalies": open_offers, **QUEUE_TABLES}
    _write(output, tables[kind](limit))


@export.command()
@click.option(
    "--kind",
    type=click.Choice([*QUEUES, "appeals"]),
    default="match",
    help="The queue. Default: match.",
)
@output_option
def labels(kind: str, output: Path) -> None:
    """A queue's decisions in force. Those on pairs are as `ingest labels` reads them."""
    open_installation()
    from console.labels import label_table

    _write(output, label_table(kind))


def _listed_offers(path: Path) -> set[int]:
    from recall.exports.recommendations import read_offer_list

    keys, report = read_offer_list(path)
    list_rows("Left out", report.rejected, see_all=None)
    if not keys:
        raise Refused(f"{path} names no offer of this catalog.")
    return keys


def _write(output: Path, table: tuple[Sequence[str], Iterable[Any]]) -> None:
    require_writable(output)
    write_output(output, table)
