import os
import sys
from pathlib import Path

import click

from jobs.errors import Refused
from sortiment.cli.common import (
    FILE,
    counted,
    destination_name,
    open_installation,
    require_writable,
    say,
)

MOST_NAMED = 10


@click.command()
@click.argument("file", type=FILE)
def backup(file: Path) -> None:
    """Write the database, the files and the secret key to FILE.

    Work may go on meanwhile. - is standard output.
    """
    progress = open_installation(migrate=False)
    from catalog.tables.destinations import STANDARD_OUTPUT, open_destination
    from sortiment.backups.saving import back_up

    require_writable(file)
    if file == STANDARD_OUTPUT and sys.stdout.isatty():
        raise Refused("A backup is not for the terminal. Name a file, or pipe it to a command.")
    usual = os.umask(0o077)
    try:
        with open_destination(file) as stream:
            saved = back_up(stream, progress=progress)
            if file != STANDARD_OUTPUT:
                stream.flush()
                if Path(f"/dev/fd/{stream.fileno()}").is_file():
                    os.fsync(stream.fileno())  # before it takes an older backup's place
    except OSError as error:
        if error.filename:
            raise
        raise Refused(f"Cannot write {destination_name(file)}: {error.strerror}.") from None
    finally:
        os.umask(usual)
    progress.close()
    contents = f"{counted(saved.rows, 'row')} and {counted(saved.files, 'file')}"
    say(f"Wrote {contents} to {destination_name(file)}.")
    if saved.missing:
        say(f"The storage lacks {counted(len(saved.missing), 'file')}, and so does the backup:")
        say("\n".join(f"  {name}" for name in saved.missing[:MOST_NAMED]))
        say("`sortiment doctor` says what to do.")
        raise click.exceptions.Exit(3)


@click.command()
@click.argument("file", type=FILE)
@click.option("--check", is_flag=True, help="Only verify the backup's checksums and version.")
def restore(file: Path, check: bool) -> None:
    """Fill an empty installation from a backup.

    Database and storage may be of another kind than those that were backed up.
    """
    progress = open_installation(migrate=False)
    from django.conf import settings

    from sortiment.backups import restoring
    from sortiment.storage import secret_key_file

    if check:
        manifest = restoring.verify(file, progress=progress)
        progress.close()
        say(f"The backup of {manifest['made_at']} is whole, and this version can restore it.")
        return
    restored = restoring.restore(file, progress=progress)
    progress.close()
    contents = f"{counted(restored.rows, 'row')} and {counted(restored.files, 'file')}"
    say(f"Restored {contents} from the backup of {restored.made_at}.")
    kept = secret_key_file(settings.HOME)
    if os.environ.get("SORTIMENT_SECRET_KEY", "") not in ("", kept.read_text()):
        say(
            "SORTIMENT_SECRET_KEY is not the backup's, so people have to sign in again. "
            f"To spare them that, set it to the content of {kept}."
        )
