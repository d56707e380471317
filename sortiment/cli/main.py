"""The `sortiment` command.

Commands import models inside their functions: Django has to be set up first, and `--help`
should neither wait for that nor create a home.
"""

import os
import signal
import sys

import click

from sortiment.cli import engines, export, ingest, models, people, policies, serving
from sortiment.cli.failures import explain

# Passed on to Django, for developers, and left out of the help.
DJANGO_COMMANDS = {"check", "dbshell", "makemigrations", "migrate", "shell", "showmigrations"}


@click.group(
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    commands=[
        serving.demo,
        serving.serve,
        serving.worker,
        ingest.ingest,
        engines.run,
        engines.score,
        export.export,
        policies.policy,
        models.model,
        people.key,
        people.seller,
        people.user,
    ],
)
@click.version_option(package_name="sortiment")
def sortiment() -> None:
    """Keep a marketplace's catalog in order: offers in, products out.

    Everything lives in the folder SORTIMENT_HOME (default: your data folder). DATABASE_URL selects
    PostgreSQL, and REDIS_URL selects Redis.

    Exit status: 0 done, 1 refused or failed, 2 wrong usage, 3 stored but for some refused rows.
    """


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "sortiment.settings"
    if len(sys.argv) > 1 and sys.argv[1] in DJANGO_COMMANDS:
        from django.core.management import execute_from_command_line

        execute_from_command_line()
        return

    # Being told to stop is the same as Ctrl-C: transactions roll back and children are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sortiment(prog_name="sortiment")
    except Exception as error:
        click.echo(f"Error: {explain(error)}", err=True)
        sys.exit(1)
