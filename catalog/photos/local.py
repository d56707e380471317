"""Photos that lie in the folder of the file that names them."""

import hashlib
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from catalog import limits
from catalog.photos.decoding import TOO_MANY_BYTES, BrokenPhoto
from catalog.photos.files import Copies, keep_photos, make_copies, photo_ids, save_copies
from common.bulk import batches
from common.messages import Message
from common.progress import Progress

_BATCH_SIZE = 100
_THREADS = 4


class LocalPhoto(NamedTuple):
    """Either the file's hash, or why it gives no photo."""

    sha256: str = ""
    note: str = ""


def copy_photos(
    paths: Collection[str], *, folder: Path, dry_run: bool, progress: Progress
) -> dict[str, LocalPhoto]:
    """Read every path, and store the photos that are new. A dry run only checks them."""
    if not paths:
        return {}
    progress.stage(Message("Checking photos") if dry_run else Message("Copying photos"), len(paths))
    reader = _Folder(folder)
    found: dict[str, LocalPhoto] = {}
    with ThreadPoolExecutor(_THREADS) as pool:
        for batch in batches(paths, _BATCH_SIZE):
            found.update(zip(batch, pool.map(reader.identify, batch), strict=True))
            hashes = {path: found[path].sha256 for path in batch if found[path].sha256}
            if not dry_run:
                keep_photos(hashes.values())
            stored = photo_ids(hashes.values())
            new = [path for path, sha256 in hashes.items() if sha256 not in stored]
            copied = []
            for path, (photo, copies) in zip(new, pool.map(reader.copy, new), strict=True):
                found[path] = photo
                if copies:
                    copied.append(copies)
            if not dry_run:
                save_copies(copied)
            progress.advance(len(batch))
    return found


class _Folder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()

    def identify(self, path: str) -> LocalPhoto:
        try:
            return LocalPhoto(hashlib.sha256(self._read(path)).hexdigest())
        except BrokenPhoto as fault:
            return LocalPhoto(note=str(fault))

    def copy(self, path: str) -> tuple[LocalPhoto, Copies | None]:
        try:
            copies = make_copies(self._read(path))
        except BrokenPhoto as fault:
            return LocalPhoto(note=str(fault)), None
        return LocalPhoto(copies.sha256), copies

    def _read(self, path: str) -> bytes:
        try:
            # Sheets made on Windows write photos\cover.jpg.
            target = (self._folder / path.replace("\\", "/")).resolve()
            if not target.is_relative_to(self._folder):
                raise BrokenPhoto(
                    Message("The path leads out of the folder of the offers file.", "path_outside")
                )
            if not target.is_file():
                raise BrokenPhoto(
                    Message(
                        "It is neither a web address nor a file beside the offers file.",
                        "path_not_found",
                    )
                )
            if target.stat().st_size > limits.PHOTO_BYTES:
                raise BrokenPhoto(TOO_MANY_BYTES)
            return target.read_bytes()
        except (OSError, RuntimeError, ValueError):  # RuntimeError is a loop of symbolic links
            raise BrokenPhoto(Message("The file cannot be read.", "file_unreadable")) from None
