"""Whether the storage has every file that the database names."""

import hashlib
from collections.abc import Iterator

from django.core.files.storage import default_storage

from common.progress import counted
from engines.versions.models import ModelVersion
from recall.models import Build
from sortiment.ops.doctor.findings import Finding, fine, problem, warning
from sortiment.ops.stored_files import PHOTO_PREFIXES, attached_files, files_under, photo_files

RESTORE = "Copy what is missing from a backup."


def models() -> Iterator[Finding]:
    in_reach = ModelVersion.objects.exclude(status=ModelVersion.Status.DAMAGED)
    versions = list(in_reach.defer("metrics").order_by("kind", "number"))
    whole = True
    for version in versions:
        files = {f"{version.folder}/{name}": sha256 for name, sha256 in version.checksums.items()}
        broken = [name for name, sha256 in files.items() if _checksum(name) != sha256]
        if broken and ModelVersion.objects.filter(pk=version.pk).exists():
            whole, text = False, f"{broken[0]} of {version} is missing or damaged."
            if version.status == ModelVersion.Status.ACTIVE:
                yield problem(text, "Copy it from a backup, or roll the model back.")
            else:
                yield warning(text, "Nothing uses it now, but it cannot be returned to.")
    if whole:
        yield fine(f"Checked the files of {counted(len(versions), 'version')}.")


def photos() -> Iterator[Finding]:
    expected, missing, example = 0, 0, ""
    for prefix in PHOTO_PREFIXES:
        if not (named := photo_files(prefix)):
            continue
        expected += len(named)
        if absent := named.difference(files_under(f"photos/{prefix}")):
            absent &= photo_files(prefix)  # a clean-up may have taken both row and file
            missing, example = missing + len(absent), example or min(absent, default="")
    if missing:
        yield problem(f"Missing: {missing:,} of {expected:,} files, such as {example}.", RESTORE)
    else:
        yield fine(f"Found all of {counted(expected, 'file')}.")


def others() -> Iterator[Finding]:
    absent = {name for name in attached_files() if not default_storage.exists(name)}
    # An upload's file goes as soon as it is imported.
    if missing := sorted(absent & attached_files()):
        text = f"Missing: {counted(len(missing), 'file')}, such as {missing[0]}."
        yield problem(text, RESTORE)
    else:
        yield fine("Every waiting upload and kept report is there.")
    builds = Build.objects.values_list("file", "checksum")
    for name, sha256 in builds:
        if _checksum(name) != sha256 and builds.filter(file=name).exists():
            yield problem("The tag network is missing or damaged.", "Run: sortiment run recall")


def _checksum(name: str) -> str | None:
    try:
        with default_storage.open(name) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except FileNotFoundError:
        return None
