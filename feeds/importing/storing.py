"""The transactions in which a file is stored, and the record that commits with them.

On PostgreSQL a large file commits a batch at a time, so that other writers wait for one batch at
most. Storing a row twice changes nothing, so after a crash an upload is simply read again.
"""

import gc
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from django.db import Error, connection, transaction
from django.utils import timezone

from catalog.models import Import, Offer, OfferPhoto, PhotoSource, Product
from catalog.photos.linking import IMPORT_LOCK
from common.bulk import BATCH_SIZE, go_by_indexes, keep_statistics
from common.errors import Refused
from common.messages import Message
from feeds.importing.records import end_storing, last_move, storing_lock
from feeds.importing.report import OfferReport
from jobs import outbox
from jobs.locks import lock, wait_for_process_lock

_RUNNING = ("created", "updated", "withdrawn", "moves_until")
# Mapped pages would make the process as large as the catalog. A cache of 64 MB holds the indexes
# that every new offer touches.
_SQLITE = {"mmap_size": 0, "cache_size": -64 * 1024}


@contextmanager
def import_transaction() -> Iterator[None]:
    with transaction.atomic():
        lock(IMPORT_LOCK)
        yield


class Storing:
    """`record` is saved already if an earlier attempt at the file stored some of it."""

    def __init__(self, record: Import, report: OfferReport, *, rows: int) -> None:
        self.record = record
        # SQLite has one writer at a time, who keeps no queue for the others to join.
        self.is_batched = rows > BATCH_SIZE and connection.vendor == "postgresql"
        self._report = report
        self._earlier = record.created, record.updated

    @contextmanager
    def whole(self) -> Iterator[None]:
        with self._in_batches() if self.is_batched else self._at_once():
            yield
        # What the earlier attempt stored has looked unchanged to this one.
        report = self._report
        report.unchanged = max(report.unchanged - sum(self._earlier), 0)
        report.created, report.updated = self.record.created, self.record.updated
        report.withdrawn = self.record.withdrawn

    @contextmanager
    def batch(self) -> Iterator[None]:
        if not self.is_batched:
            yield
            return
        with import_transaction():
            go_by_indexes()
            yield
            self._count()
            record = self.record
            counts = {name: getattr(record, name) for name in _RUNNING}
            standing = Import.objects.filter(pk=record.pk, revert_ordered_at=None)
            if not standing.update(storing_at=timezone.now(), **counts):
                raise Refused(Message("The import was reverted before it ended.", "file_reverted"))
        keep_statistics(Offer, Product, OfferPhoto, PhotoSource)

    def announce(self, topic: str, offer_ids: list[int]) -> None:
        """Only when the whole file is stored, so that no engine acts on half of it."""
        if self.is_batched:
            self.record.held_news.create(topic=topic, offer_ids=offer_ids)
        else:
            outbox.publish(topic, {"offer_ids": offer_ids})

    @contextmanager
    def _at_once(self) -> Iterator[None]:
        record, is_new = self.record, self.record.pk is None
        with import_transaction():
            yield
            self._count()
            if record.storing_at:
                end_storing(record)
            if record.pk:
                if is_new and record.kind == Import.Kind.OFFERS:
                    record.moves_after = record.moves_until = last_move()
                record.save()

    @contextmanager
    def _in_batches(self) -> Iterator[None]:
        record = self.record
        if not record.pk:
            record.moves_after = record.moves_until = last_move()
        record.save()
        with wait_for_process_lock(storing_lock(record)):
            record.storing_at = timezone.now()
            record.save(update_fields=["storing_at"])
            # After an error it stays unfinished. An upload is tried again, and all else reverted.
            yield
            self._end()

    def _end(self) -> None:
        end_storing(self.record)
        if not self.record.chunks.exists():
            self.record.delete()

    def _count(self) -> None:
        self.record.created = self._earlier[0] + self._report.created
        self.record.updated = self._earlier[1] + self._report.updated


@contextmanager
def tuned_for_many_rows() -> Iterator[None]:
    with ExitStack() as restore:
        # Rows hold no cycles, and searching each batch for some takes an eighth of the time.
        restore.callback(gc.set_threshold, *gc.get_threshold())
        gc.set_threshold(100_000)
        if connection.vendor == "sqlite":
            for name, value in _SQLITE.items():
                with connection.cursor() as cursor:
                    # A database in memory has no mmap_size.
                    if before := cursor.execute(f"PRAGMA {name}").fetchone():
                        restore.callback(_set_pragma, name, before[0])
                _set_pragma(name, value)
        yield


def _set_pragma(name: str, value: int) -> None:
    # A broken transaction refuses it, and its own error is the one to report.
    with suppress(Error), connection.cursor() as cursor:
        cursor.execute(f"PRAGMA {name} = {value}")
