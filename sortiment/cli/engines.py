from pathlib import Path

import click

from common.memory import tune_for_heavy_work
from common.progress import counted
from sortiment.cli.common import (
    FILE,
    open_installation,
    output_option,
    pass_on_changes,
    printable,
    require_writable,
    say,
    set_up_django,
    write_output,
)


@click.command()
@click.argument("engine", metavar="[match|anomalies|recall]", required=False)
def run(engine: str | None) -> None:
    """Fetch photos, train what is behind, then score what changed.

    match groups offers into products, anomalies flags wrong ones, and recall builds the tag
    network. With no argument, all three. It also starts and ends sales, and publishes to the change
    feed. A running worker does all this by itself.
    """
    tune_for_heavy_work()
    set_up_django()
    from engines.runs.registry import engines

    known = [each.job for each in engines()]
    if engine is not None and engine not in known:
        raise click.UsageError(
            f"This version has no engine named {engine!r}. It can run: {', '.join(known)}."
        )
    progress = open_installation()
    from catalog.photos import work as photos
    from catalog.policies import pause
    from common.errors import Refused
    from engines.runs.culprits.triggers import run_past_culprits
    from feeds.importing.later_prices import apply_due_prices
    from feeds.reverts.services import revert_abandoned
    from jobs.services import run_now
    from matcher.runs.approval import going_ahead
    from publishing.publisher import publish_waiting

    if pause.is_paused():
        raise Refused("Automation is paused. `sortiment automation resume` lets it go on.")
    revert_abandoned(progress)
    apply_due_prices()
    if photos.has_due_photos():
        run_now(kind=photos.JOB, progress=progress, payload={"foreground": True})
    pass_on_changes()
    for kind in [engine] if engine else known:
        with going_ahead():
            run_past_culprits(engine=kind, progress=progress)
        pass_on_changes()
    publish_waiting(progress)
    if engine in (None, "match"):
        progress.close()
        _ask_for_evidence()


def _ask_for_evidence() -> None:
    from catalog.policies.services import load_policies
    from matcher.review.answers.acts import evidence_wanted

    if wanted := evidence_wanted(load_policies()):
        say(
            "Only offers that leave nothing unexplained were merged. The rest wait for "
            f"{counted(wanted.missing, 'more answer')} about this catalog.\n"
            f"Answer {counted(wanted.questions, 'question')}: `sortiment serve`, then "
            "Review. Or write them to a file with\n"
            f"  sortiment export queue --kind match --limit {wanted.questions} -o questions.csv\n"
            "add a column `match` (1 or 0), and `sortiment ingest labels questions.csv`.\n"
            "Barcodes (a `gtin` column) and imported groups (`ingest groups`) are evidence too.\n"
            "Words that say nothing can be named: `sortiment policy set sales_talk=new,original`."
        )


@click.command()
@click.argument("file", type=FILE)
@output_option
def score(file: Path, output: Path) -> None:
    """Score listed pairs with the active models.

    FILE needs the columns left_seller, left_id, right_seller and right_id. OUT adds probability,
    and the scores from the text and from the photo alone. It changes no product or score, but
    trains the text network if the catalog has none.
    """
    require_writable(output, source=file)
    progress = open_installation()
    from matcher.evaluation.pair_scoring import score_file

    write_output(output, score_file(file, progress=progress), "pair")


@click.command("fetch-photos")
@click.option("--retry", is_flag=True, help="Also try the links that have failed, at once.")
def fetch_photos(retry: bool) -> None:
    """Fetch every photo that is due, however long it takes.

    Workers and `sortiment run` fetch photos too, but `run` moves on when none arrive.
    """
    progress = open_installation()
    from catalog.photos.selectors import commonest_failures
    from catalog.photos.sources import retry_failed
    from catalog.photos.work import JOB, has_due_photos
    from jobs.services import run_now

    if retry:
        retry_failed()
    if not has_due_photos():
        say("No photo is due.")
        return
    run_now(kind=JOB, progress=progress, payload={"foreground": True, "patient": True})
    pass_on_changes()
    for note, links in commonest_failures():
        say(printable(f"{links:,} not fetched: {note}"))
