import click

from common.errors import Refused
from common.progress import counted
from sortiment.cli.common import open_installation, print_table, printable, say, set_up_django


@click.command()
@click.option("--check", "only_check", is_flag=True, help="Only fail if the database is behind.")
def migrate(only_check: bool) -> None:
    """Bring the database up to this version."""
    if only_check:
        set_up_django()
        from sortiment.schema import is_behind

        if is_behind():
            raise Refused("The database is behind this version. Run: sortiment migrate")
    else:
        open_installation()
    say("The database is up to date.")


@click.command()
@click.option("--deploy", is_flag=True, help="Also check what a public installation needs.")
def check(deploy: bool) -> None:
    """Check the settings. Any warning fails."""
    set_up_django()
    from django.conf import settings
    from django.core.management import call_command
    from django.core.management.base import SystemCheckError

    try:
        call_command("check", deploy=deploy, fail_level="WARNING")
    except SystemCheckError as error:
        say(str(error).removeprefix("SystemCheckError: "))
        advice = ""
        if deploy and not settings.SECURE_SSL_REDIRECT:
            advice = " Set SORTIMENT_PUBLIC_URL to the https address of your reverse proxy."
        raise Refused(f"The settings need attention.{advice}") from None


@click.command()
@click.option("--quick", is_flag=True, help="Check only the services, workers and jobs.")
def doctor(quick: bool) -> None:
    """Check the services, the stored files and the catalog.

    It says what to do about each fault, and changes nothing. Status 1 means that it found one.
    """
    set_up_django()
    from sortiment.ops.doctor import examine
    from sortiment.ops.doctor.findings import Level

    problems = 0
    for subject, finding in examine(quick=quick):
        problems += finding.level is Level.PROBLEM
        click.echo(f"{finding.level:<9}{subject}: {printable(finding.text)}")
        if finding.advice:
            click.echo(f"{'':<9}{finding.advice}")
    if problems:
        raise Refused(f"Found {counted(problems, 'problem')}.")


@click.command()
@click.option("--dry-run", is_flag=True, help="Only count what would be removed.")
def cleanup(dry_run: bool) -> None:
    """Remove old jobs and models, unused photos and orphaned files.

    Workers do this once a day by themselves.
    """
    progress = open_installation()
    from jobs.services import run_now
    from sortiment.ops.cleanup import clean_up
    from sortiment.ops.timetable import CLEAN_UP_JOB

    if dry_run:
        removed = clean_up(progress=progress, dry_run=True)
    else:
        removed = run_now(kind=CLEAN_UP_JOB, progress=progress)
    progress.close()
    rows = [(name, f"{count:,}") for name, count in removed.counts().items()]
    print_table(("what", "would go" if dry_run else "removed"), rows)
