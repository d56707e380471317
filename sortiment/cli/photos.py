import click

from sortiment.cli.common import open_installation, pass_on_changes, printable, say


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
