"""The candidate index as it is kept: one file, which processes map and share, and beside it the
terms of the offers that were read since it was built.
"""

import logging
import mmap
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from math import isqrt
from tempfile import TemporaryFile
from typing import IO, Any
from uuid import uuid4
from zlib import crc32

import numpy as np
from django.core.files import File
from django.core.files.storage import default_storage
from django.db.models import Max, Q, QuerySet
from numpy.typing import DTypeLike, NDArray

from common.arrays import Arrays, Ints
from common.bulk import put_rows
from common.progress import Progress
from matcher.core.candidates.rare_terms import CandidateIndex, index_arrays
from matcher.core.candidates.segments import Terms, build_segment
from matcher.models import CatalogState, IndexBuild, OfferState, OfferTerms

logger = logging.getLogger(__name__)

FOLDER = "candidates"
OFFERS_AT_ONCE = 50_000
# A smaller catalog needs no file.
FEWEST_TO_BUILD = 3000
# Each search reads the recent offers, and a build reads all. For uploads of 100 offers, the two
# cost least together if a build waits for the square root of this many times the catalog.
BALANCE = 200
# A large import's terms are stored long before they are indexed. A web process reads only so many.
MOST_RECENT = 50_000
_BYTES_AT_ONCE = 2**22


def store_terms(packed: dict[int, bytes]) -> None:
    """Unchanged terms stay as they are, so that a new price adds nothing to the recent offers."""
    scored = OfferState.objects.filter(offer__among=packed).exclude(text_digest="")
    rows = OfferTerms.objects.filter(offer__among=list(scored.values_list("offer", flat=True)))
    stored = {offer: bytes(terms) for offer, terms in rows.values_list("offer", "packed")}
    build = IndexBuild.objects.aggregate(last=Max("pk", default=0))["last"]
    if changed := [(pk, terms, build) for pk, terms in packed.items() if stored.get(pk) != terms]:
        put_rows(OfferTerms, ["offer_id", "packed", "after_build"], changed)
        CatalogState.note(terms_stamp=uuid4().hex)


def shared_index() -> CandidateIndex:
    """For lookups: opened once for as long as no terms are stored."""
    return _opened(CatalogState.objects.values_list("terms_stamp", flat=True).first())


@lru_cache(maxsize=1)
def _opened(stamp: str | None) -> CandidateIndex:
    return open_index(most_recent=MOST_RECENT)


def open_index(*, beside_run: Ints | None = None, most_recent: int | None = None) -> CandidateIndex:
    """`beside_run` are fresh offers. Those that the long run has yet to score are left out."""
    build, kept = _latest()
    recent = _read_since(build)
    if beside_run is not None:
        recent = recent.filter(Q(offer__among=beside_run) | Q(offer__match_state__isnull=False))
    offer_ids, packed = _columns(recent[:most_recent])
    if kept is None:
        return CandidateIndex(index_arrays(packed, offer_ids))
    return CandidateIndex(kept, index_arrays(packed, offer_ids) if packed else None)


def renew_index(progress: Progress) -> None:
    """Build the file anew if it is lost, or if many offers were read since. For the long run."""
    build, kept = _latest()
    most = max(FEWEST_TO_BUILD, isqrt(BALANCE * len(kept["offers"])) if kept else 0)
    if not _read_since(build).order_by("after_build")[most:].exists():
        return
    progress.stage("Indexing offers")
    # First, so that what is read meanwhile counts as recent.
    new = IndexBuild.objects.create()
    with TemporaryFile() as file:
        new.layout = _write_index(file)
        new.checksum = _checksum(file)
        new.file = default_storage.save(f"{FOLDER}/{uuid4().hex}", File(file))
    new.save()
    CatalogState.note(terms_stamp=uuid4().hex)
    IndexBuild.objects.filter(pk__lt=new.pk).delete()
    with suppress(OSError):  # the next build finds them
        for name in default_storage.listdir(FOLDER)[1]:
            if f"{FOLDER}/{name}" != new.file:
                default_storage.delete(f"{FOLDER}/{name}")


def _latest() -> tuple[int, Arrays | None]:
    if build := IndexBuild.objects.exclude(file="").order_by("pk").last():
        try:
            content = _mapped(build.file, build.checksum)
        except (FileNotFoundError, ValueError) as error:
            logger.info("The candidate index has to be built again: %r", error)
        else:
            return build.pk, {
                name: np.frombuffer(content, *at) for name, at in build.layout.items()
            }
    return 0, None


@lru_cache(maxsize=1)
def _mapped(name: str, checksum: int) -> mmap.mmap:
    with default_storage.open(name) as file:
        if _checksum(file) != checksum:
            raise ValueError(f"{name} is damaged.")
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _checksum(file: "IO[bytes] | File[Any]") -> int:
    file.seek(0)
    checksum = 0
    while block := file.read(_BYTES_AT_ONCE):
        checksum = crc32(block, checksum)
    return checksum


def _read_since(build: int) -> QuerySet[OfferTerms]:
    return OfferTerms.objects.filter(after_build__gte=build)


def _columns(rows: QuerySet[OfferTerms]) -> tuple[Ints, list[bytes]]:
    # Sorted here, or the database would go through all rows in order to find the few.
    found = sorted((pk, bytes(packed)) for pk, packed in rows.values_list("offer", "packed"))
    return np.array([row[0] for row in found], np.int64), [row[1] for row in found]


def _write_index(file: IO[bytes]) -> dict[str, tuple[str, int, int]]:
    """Returns each array's type, length and place."""
    places: dict[int, int] = {}

    def allocate(count: int, dtype: DTypeLike) -> NDArray[Any]:
        start = file.seek(0, os.SEEK_END)
        # Written out, since a full disk would kill the process at a write to a mapped hole.
        size = 8 * (1 + count * np.dtype(dtype).itemsize // 8)
        for done in range(0, size, _BYTES_AT_ONCE):
            file.write(bytes(min(size - done, _BYTES_AT_ONCE)))
        file.flush()
        array = np.frombuffer(mmap.mmap(file.fileno(), 0), dtype, count, start)
        places[id(array)] = start
        return array

    with TemporaryFile() as copy:
        starts = range(0, OfferTerms.objects.aggregate(last=Max("offer"))["last"], OFFERS_AT_ONCE)
        for start in starts:
            rows = OfferTerms.objects.filter(offer__gt=start, offer__lte=start + OFFERS_AT_ONCE)
            for column in Terms.unpack(*_columns(rows)):
                np.save(copy, column)

        def read() -> Iterator[Terms]:
            copy.seek(0)
            return (Terms(*(np.load(copy) for _ in Terms._fields)) for _ in starts)

        arrays = build_segment(read, allocate)
    return {name: (each.dtype.str, len(each), places[id(each)]) for name, each in arrays.items()}
