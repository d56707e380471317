"""From a file as it was sent to its text."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from math import inf
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, BinaryIO

from charset_normalizer import from_bytes

from catalog import limits
from common.errors import Refused
from common.messages import Message
from feeds.tables import refusals

Source = Path | BinaryIO

ZIP_MARK = b"PK\x03\x04"
_START = 4 * limits.MEGABYTE
_GZIP_MARK = b"\x1f\x8b"
_OTHER_FORMATS = {
    ZIP_MARK: Message("an Excel workbook or a zip archive"),
    b"\xd0\xcf\x11\xe0": Message("an Excel workbook of the old kind (.xls) or with a password"),
    b"%PDF-": Message("a PDF document"),
    _GZIP_MARK: Message("compressed twice"),
}
# What spreadsheets and shop systems write, and how noisy a text may look in each. Valid Unicode is
# no accident, however full of symbols. Nearly any bytes are valid Windows-1252, but Cyrillic or
# Chinese read as such scores about 1.
_ENCODINGS = ((["utf_8", "utf_16", "utf_32"], inf), (["cp1252"], 0.6))
NOT_TEXT = Message(
    "The file is not text, or is UTF-16 without its mark. Save it as CSV in UTF-8 and send it "
    "again.",
    "encoding_unknown",
)
EMPTY = Message("The file is empty.", "file_empty")


@contextmanager
def open_unpacked(source: Source, *, start_only: bool = False) -> Iterator[IO[bytes]]:
    """A private, unpacked copy of the file, which can be read twice and cannot change meanwhile.

    With `start_only` it ends after a few megabytes, unless it is a zip archive.
    """
    with TemporaryFile() as copy:
        _unpack(source, copy, start_only)
        yield copy


def as_text(copy: IO[bytes], *, encoding: str | None = None) -> io.TextIOWrapper:
    for mark, kind in _OTHER_FORMATS.items():
        if begins_with(copy, mark):
            raise Refused(
                Message(
                    "The file is %(kind)s, not delimited text. Save it as CSV in UTF-8 and send "
                    "it again.",
                    "unknown_format",
                    kind=kind,
                )
            )
    return io.TextIOWrapper(copy, encoding=encoding or _encoding(copy), newline="")


def _unpack(source: Source, copy: IO[bytes], start_only: bool) -> None:
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            _copy(stream, copy, limits.FILE_BYTES, refusals.too_large, start_only)
            if begins_with(copy, _GZIP_MARK):
                packed = stack.enter_context(TemporaryFile())
                _copy(copy, packed, limits.FILE_BYTES, refusals.too_large, start_only)
                with gzip.open(packed) as unpacked:
                    _copy(
                        unpacked,
                        copy,
                        limits.UNPACKED_BYTES,
                        refusals.too_large_unpacked,
                        start_only,
                    )
        except EOFError:
            raise Refused(
                Message("The compressed file is cut short. Send it again, whole.", "file_cut_short")
            ) from None
        except (gzip.BadGzipFile, zlib.error) as error:
            raise Refused(
                Message(
                    "The compressed file is damaged: %(cause)s.", "file_damaged", cause=str(error)
                )
            ) from None
        except OSError as error:
            raise Refused(
                Message(
                    "Cannot read %(name)s: %(cause)s.",
                    "file_unreadable",
                    name=str(error.filename or "the file"),
                    cause=str(error.strerror),
                )
            ) from error


def _copy(
    source: io.BufferedIOBase | IO[bytes],
    target: IO[bytes],
    limit: int,
    refusal: Callable[[], Refused],
    start_only: bool,
) -> None:
    target.seek(0)
    while block := source.read(limits.MEGABYTE):
        if target.tell() + len(block) > limit:
            raise refusal()
        if not target.tell() and block.startswith((ZIP_MARK, _GZIP_MARK)):
            start_only = False
        target.write(block)
        if start_only and target.tell() >= _START:
            break
    target.truncate()
    target.seek(0)


def begins_with(file: IO[bytes], mark: bytes) -> bool:
    beginning = file.read(len(mark))
    file.seek(0)
    return beginning == mark


def _encoding(file: IO[bytes]) -> str:
    sample = _sample(file)
    # Asked about all at once, the library takes some short UTF-8 files for Windows-1252.
    for names, noise in _ENCODINGS:
        if found := from_bytes(sample, cp_isolation=names, threshold=noise).best():
            return found.encoding
    raise Refused(
        Message(
            "The file is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV in "
            "UTF-8 and send it again.",
            "encoding_unknown",
        )
    )


def _sample(file: IO[bytes]) -> bytes:
    """The first megabyte that is more than ASCII, or else the last, ending on a whole character."""
    part = b""
    while part.isascii() and (block := file.read(limits.MEGABYTE)):
        part = block
    for _ in range(limits.VALUE_LENGTH):
        part += (tail := file.read(4))
        if tail.isascii():
            break
    file.seek(0)
    return part
