"""The backup file: a tar archive, written and read as a stream.

Each entry's header holds its SHA-256. The last entry holds a digest of all the names and checksums
before it, so that nothing can be missing or out of order unnoticed.
"""

import hashlib
import io
import json
import shutil
import tarfile
import time
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from tempfile import TemporaryFile
from typing import IO, Any

from common.errors import Refused

FORMAT = 1
MANIFEST = "sortiment.json"
MISSING = "missing.json"
SEAL = "seal"
_CHECKSUM = "comment"  # the one header that tar programs pass over in silence
_IN_MEMORY_BYTES = 4 * 2**20


class Writer:
    def __init__(self, stream: IO[bytes], manifest: dict[str, Any]) -> None:
        self._stream = stream
        self._seal = hashlib.sha256()
        self.add(MANIFEST, io.BytesIO(json.dumps({"format": FORMAT, **manifest}).encode()))

    def add(self, name: str, content: IO[bytes]) -> None:
        checksum = _checksum(content)
        entry = tarfile.TarInfo(name)
        entry.size, entry.mode, entry.mtime = content.seek(0, io.SEEK_END), 0o600, int(time.time())
        entry.pax_headers = {_CHECKSUM: checksum}
        content.seek(0)
        # Not through TarFile, which would remember each of millions of entries.
        self._stream.write(entry.tobuf(tarfile.PAX_FORMAT))
        shutil.copyfileobj(content, self._stream)
        self._stream.write(bytes(-entry.size % tarfile.BLOCKSIZE))
        self._seal.update(f"{name} {checksum}\n".encode())

    def seal(self) -> None:
        self.add(SEAL, io.BytesIO(self._seal.hexdigest().encode()))
        self._stream.write(bytes(2 * tarfile.BLOCKSIZE))


def read_manifest(path: Path) -> dict[str, Any]:
    _, content = next(entries(path))
    try:
        manifest: dict[str, Any] = json.load(content)
        is_known = manifest["format"] == FORMAT
    except (ValueError, KeyError, TypeError):
        raise _not_a_backup(path) from None
    if not is_known:
        raise Refused(f"{path} was made by a newer Sortiment. Upgrade this one first.")
    return manifest


def entries(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Each name and content, checked, for the caller to close. Ends only after a seal that fits."""
    seal = hashlib.sha256()
    begun = False
    try:
        with path.open("rb") as file, tarfile.open(fileobj=file, mode="r:") as archive:
            while entry := archive.next():
                archive.members.clear()  # type: ignore[attr-defined]
                if not (begun := begun or entry.name == MANIFEST):
                    break
                content = _checked(archive, entry)
                if entry.name == SEAL:
                    if content.read() != seal.hexdigest().encode():
                        raise tarfile.ReadError("parts of it are missing or renamed")
                    return
                seal.update(f"{entry.name} {entry.pax_headers[_CHECKSUM]}\n".encode())
                yield entry.name, content
        raise tarfile.ReadError("it breaks off before its end")
    except (tarfile.TarError, UnicodeError) as error:
        if not begun:
            raise _not_a_backup(path) from None
        raise Refused(f"{path} is damaged: {error}. Use another copy.") from None


def _checked(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> IO[bytes]:
    name = PurePosixPath(entry.name)
    stays_inside = not name.is_absolute() and ".." not in name.parts
    stored = archive.extractfile(entry) if entry.isfile() and stays_inside else None
    if stored is None:
        raise tarfile.ReadError(f"{entry.name!r} does not belong in a backup")
    content = io.BytesIO() if entry.size <= _IN_MEMORY_BYTES else TemporaryFile()  # noqa: SIM115
    shutil.copyfileobj(stored, content)
    if _checksum(content) != entry.pax_headers.get(_CHECKSUM):
        content.close()
        raise tarfile.ReadError(f"{entry.name!r} does not fit its checksum")
    return content


def _checksum(content: IO[bytes]) -> str:
    content.seek(0)
    digest = hashlib.sha256()
    while block := content.read(2**20):
        digest.update(block)
    content.seek(0)
    return digest.hexdigest()


def _not_a_backup(path: Path) -> Refused:
    return Refused(
        f"{path} is not a file as `sortiment backup` writes it. "
        "If you have compressed or encrypted it, undo that first."
    )
