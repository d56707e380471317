from pathlib import Path

import click

from sortiment.cli.common import (
    FILE,
    counted,
    open_installation,
    output_option,
    pass_on_changes,
    require_writable,
    say,
)

# Job kinds, in the order in which they run.
ENGINES = ("match",)


@click.command()
@click.argument("engine", type=click.Choice(ENGINES), required=False)
def run(engine: str | None) -> None:
    """Train what is behind, then score what changed.

    Runs in the foreground, the same code that a worker runs. With no argument, every engine.
    """
    progress = open_installation()
    from jobs.services import run_now

    pass_on_changes()
    for kind in [engine] if engine else ENGINES:
        run_now(kind=kind, progress=progress)
        pass_on_changes()


@click.command()
@click.argument("file", type=FILE)
@output_option
def score(file: Path, output: Path) -> None:
    """Score listed pairs with the active models.

    FILE needs the columns left_seller, left_id, right_seller and right_id. Changes nothing.
    """
    require_writable(output, source=file)
    progress = open_installation()
    from matcher.pair_scoring import score_file

    from catalog.tables import write_table

    written = write_table(output, *score_file(file, progress=progress))
    progress.close()
    say(f"Wrote {counted(written, 'pair')} to {output}.")
