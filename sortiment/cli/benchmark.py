import click

from sortiment.cli.common import open_installation, print_table, say


@click.command()
@click.option(
    "--photos",
    type=click.IntRange(0, 100_000),
    metavar="N",
    help="How many photos to time; 0 leaves them out. Default: 128, or 4,096 on a GPU.",
)
@click.option(
    "--pairs",
    type=click.IntRange(100, 10_000_000),
    metavar="N",
    help="How many pairs, and how many titles, to time. Default: 16,384, or 131,072 on a GPU.",
)
def benchmark(photos: int | None, pairs: int | None) -> None:
    """Time the networks on this machine's device, beside a plain model.predict loop.

    It works on synthetic offers and stores nothing.
    """
    progress = open_installation()
    from engines.encoders.devices import current_device
    from engines.encoders.weights import NoWeights
    from sortiment.ops.benchmark import describe_software, measure_photos, measure_text

    device = current_device()
    click.echo(f"Device: {device.name}\n{describe_software()}\n")
    measures = []
    if photos != 0:
        try:
            measures.append(measure_photos(photos or (4096 if device.is_gpu else 128), progress))
        except NoWeights as error:
            say(f"{error} Photos are left out.")
    measures += measure_text(pairs or 16 * device.pair_batch, progress)
    progress.close()
    print_table(
        ("", "A second", "Plain loop", "Times", "Largest difference from the CPU"),
        (
            (
                each.name,
                f"{each.rate:,.0f}",
                f"{each.plain_rate:,.0f}",
                f"{each.rate / each.plain_rate:.1f}",
                f"{each.difference:.1e} in {each.unit}",
            )
            for each in measures
        ),
    )
