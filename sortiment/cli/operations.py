import click

from jobs.errors import Refused
from sortiment.cli.common import open_installation, say, set_up_django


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
