import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import click

from common.errors import Refused
from common.progress import counted
from sortiment.cli.common import (
    FILE,
    destination_name,
    open_installation,
    printable,
    require_writable,
    say,
)

MOST_NAMED = 10


class _SetAside(Exception):
    """The draft has been given another name, and must not take the older file's place."""


@click.command()
@click.argument("file", type=FILE)
def backup(file: Path) -> None:
    """Write the database, the files and the secret key to FILE.

    Work may go on meanwhile. - is standard output.
    """
    progress = open_installation(migrate=False)
    from feeds.tables.destinations import STANDARD_OUTPUT, descriptor_of, open_destination
    from sortiment.ops.backups.saving import back_up

    require_writable(file)
    if file == STANDARD_OUTPUT and sys.stdout.isatty():
        raise Refused("A backup is not for the terminal. Name a file, or pipe it to a command.")
    written = file
    usual = os.umask(0o077)
    try:
        with suppress(_SetAside), open_destination(file) as stream:
            saved = back_up(stream, progress=progress)
            if file != STANDARD_OUTPUT:
                stream.flush()
                if Path(f"/dev/fd/{stream.fileno()}").is_file():
                    os.fsync(stream.fileno())  # before it takes an older backup's place
                if saved.missing and file.is_file() and descriptor_of(file) is None:
                    written = Path(stream.name).rename(_name_for_incomplete(file.resolve()))
                    raise _SetAside
    except OSError as error:
        if error.filename:
            raise
        raise Refused(f"Cannot write {destination_name(file)}: {error.strerror}.") from None
    finally:
        os.umask(usual)
    progress.close()
    contents = f"{counted(saved.rows, 'row')} and {counted(saved.files, 'file')}"
    say(f"Wrote {contents} to {destination_name(written)}.")
    if written != file:
        say(f"It is incomplete, so {file} was left as it was.")
    if saved.missing:
        say(f"The storage lacks {counted(len(saved.missing), 'file')}, and so does the backup:")
        _name_some(saved.missing)
        say("`sortiment doctor` says what to do.")
        raise click.exceptions.Exit(3)


def _name_for_incomplete(file: Path) -> Path:
    stem = f"{file.stem}.incomplete-{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}"
    while (name := file.with_name(stem + file.suffix)).exists():
        stem += "+"
    return name


def _name_some(missing: list[str]) -> None:
    say("\n".join(f"  {printable(name)}" for name in missing[:MOST_NAMED]))


def _say_incomplete(made_at: str, missing: list[str]) -> None:
    lacked = counted(len(missing), "file")
    say(f"The backup of {made_at} is incomplete. It is missing {lacked} that the storage lacked:")
    _name_some(missing)


@click.command()
@click.argument("file", type=FILE)
@click.option("--check", is_flag=True, help="Only verify the backup's checksums and version.")
def restore(file: Path, check: bool) -> None:
    """Fill an empty installation from a backup.

    Database and storage may be of another kind than those that were backed up.
    """
    progress = open_installation(migrate=False)
    from django.conf import settings

    from sortiment.config.storage import secret_key_file
    from sortiment.ops.backups import restoring

    if check:
        manifest = restoring.verify(file, progress=progress)
        progress.close()
        if manifest["missing"]:
            _say_incomplete(manifest["made_at"], manifest["missing"])
            say("This version can restore the rest.")
            raise click.exceptions.Exit(3)
        say(f"The backup of {manifest['made_at']} is whole, and this version can restore it.")
        return
    restored = restoring.restore(file, progress=progress)
    progress.close()
    contents = f"{counted(restored.rows, 'row')} and {counted(restored.files, 'file')}"
    say(f"Restored {contents} from the backup of {restored.made_at}.")
    if restored.missing:
        _say_incomplete(restored.made_at, restored.missing)
    kept = secret_key_file(settings.HOME)
    if os.environ.get("SORTIMENT_SECRET_KEY", "") not in ("", kept.read_text()):
        say(
            "SORTIMENT_SECRET_KEY is not the backup's, so people have to sign in again. "
            f"To spare them that, set it to the content of {kept}."
        )
