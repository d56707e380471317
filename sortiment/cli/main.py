"""The entry point. It imports next to nothing, so that even an early Ctrl-C is caught."""

import gc
import os
import signal
import sys

from common.loading import loading_for_good

# Passed on to Django, for developers, and left out of the help.
DJANGO_COMMANDS = {"dbshell", "makemigrations", "shell", "showmigrations"}


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "sortiment.settings"
    # Being told to stop is the same as Ctrl-C: transactions roll back and children are stopped.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        _dispatch()
    except KeyboardInterrupt:
        sys.exit("Aborted!")
    finally:
        gc.freeze()  # or Python would search all that is loaded for cycles, just before it ends


def _dispatch() -> None:
    if len(sys.argv) > 1 and sys.argv[1] in DJANGO_COMMANDS:
        from django.core.management import execute_from_command_line

        execute_from_command_line()
        return

    with loading_for_good():
        from sortiment.cli.group import sortiment
        from sortiment.ops.failures import explain

    try:
        sortiment(prog_name="sortiment")
    except Exception as error:
        print(f"Error: {explain(error)}", file=sys.stderr)
        sys.exit(1)
