"""Comparing batches of clean rows with what is stored, with a fixed number of queries for each."""

from collections.abc import Mapping, Sequence
from functools import cached_property, partial

from catalog import topics
from catalog.categories.paths import CategoryTree
from catalog.models import ImportChunk
from catalog.photos.local import LocalPhoto
from catalog.products import membership
from catalog.selectors import OfferName, offer_values_by_name
from catalog.taxonomy.category_names import has_imported_tree, load_mappings, outside_imported_tree
from catalog.text import quoted
from feeds.importing import journal
from feeds.importing.changes import Change, Effect, digest_of, load_stored, plan_change
from feeds.importing.offer_rows import CleanRow
from feeds.importing.offer_writer import OfferWriter
from feeds.importing.records import add_chunk
from feeds.importing.report import OfferReport
from feeds.importing.requests import Turn
from feeds.importing.storing import Storing
from jobs.locks import lock

_UNKNOWN = "There is no offer with this id to update. Send it whole first."
_WITHDRAWN = "The offer is withdrawn. Send it whole to list it again."


class OfferStore:
    """Counts what each batch changes and, unless it is a dry run, stores it."""

    def __init__(
        self,
        *,
        report: OfferReport,
        partial: bool,
        dry_run: bool,
        turn: Turn,
        local_photos: Mapping[str, LocalPhoto],
        storing: Storing | None = None,
    ) -> None:
        self._storing = storing
        self._record = storing.record if storing else None
        self._report = report
        self._partial = partial
        self._turn = turn
        self._local_photos = local_photos
        self._strays = Strays()
        self._writer = None if dry_run else OfferWriter(turn.arrival, local_photos)

    def store(self, rows: Sequence[CleanRow]) -> dict[OfferName, str]:
        """Return why some rows are refused. Others may gain warnings."""
        self._strays.warn(rows)
        if not (self._storing and self._storing.is_batched):
            return self._store(rows)
        announce = partial(self._storing.announce, topics.OFFERS_STORED)
        self._writer = OfferWriter(self._turn.arrival, self._local_photos, announce)
        with self._storing.batch():
            return self._store(rows)

    def _store(self, rows: Sequence[CleanRow]) -> dict[OfferName, str]:
        names = [(row.seller, row.offer.external_id) for row in rows]
        known = offer_values_by_name(names, "pk", "digest", "withdrawn_at")
        refused: dict[OfferName, str] = {}
        new: list[tuple[CleanRow, str]] = []
        suspects: dict[int, tuple[CleanRow, str]] = {}
        for name, row in zip(names, rows, strict=True):
            if name not in known:
                if self._partial:
                    refused[name] = _UNKNOWN
                else:
                    new.append((row, digest_of(row, self._local_photos)))
                continue
            pk, digest, withdrawn_at = known[name]
            if self._partial and withdrawn_at:
                refused[name] = _WITHDRAWN
            elif self._partial or withdrawn_at or row.seller in self._turn.overtakes:
                suspects[pk] = row, ""
            elif digest != (sent := digest_of(row, self._local_photos)):
                suspects[pk] = row, sent

        changes = self._plan(suspects) if suspects else []
        updated = sum(change.effect is not Effect.NONE for change in changes)
        self._report.created += len(new)
        self._report.updated += updated
        self._report.unchanged += len(rows) - len(refused) - len(new) - updated
        if self._writer and (new or changes):
            entries = journal.describe(changes) if self._record else {}
            created = self._writer.write(new, changes)
            if self._record:
                add_chunk(self._record, ImportChunk.Kind.CREATED, created)
                journal.note_changed(self._record, entries)
        return refused

    def _plan(self, rows: Mapping[int, tuple[CleanRow, str]]) -> list[Change]:
        if self._writer:
            # Regrouping writes the same rows in another order; together they would deadlock.
            # Nor may a curator's answer fall between reading and writing.
            lock(membership.LOCK)
        stored = load_stored(list(rows))
        planned = (
            plan_change(
                row,
                stored[pk],
                partial=self._partial,
                arrival=self._turn.arrival,
                local_photos=self._local_photos,
                digest=digest,
            )
            for pk, (row, digest) in rows.items()
        )
        return [
            change
            for change in filter(None, planned)
            if change.effect is not Effect.NONE or change.row.seller in self._turn.overtakes
        ]


class Strays:
    """Warns of rows whose category is not in the tree that the marketplace imported.

    For one import. It reads the tree before the first of its categories is created.
    """

    def warn(self, rows: Sequence[CleanRow]) -> None:
        filed = [row for row in rows if row.offer.product_type]
        if not (filed and self._known):
            return
        tree, outside, mappings = self._known
        for row in filed:
            category = tree.named(row.offer.product_type)
            if category is None or (
                category.pk in outside and (row.seller, category.pk) not in mappings
            ):
                row.warnings.append(
                    f"The product_type {quoted(row.offer.product_type)} is not in the "
                    "marketplace's category tree. Send a path or an id from the tree, "
                    "or have a curator map it."
                )

    @cached_property
    def _known(self) -> tuple[CategoryTree, set[int], dict[tuple[str, int | None], int]] | None:
        if not has_imported_tree():
            return None
        outside = outside_imported_tree()
        return CategoryTree(), outside, load_mappings(outside)
