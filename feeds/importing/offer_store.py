"""Comparing batches of clean rows with what is stored, with a fixed number of queries for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from catalog.categories.paths import CategoryTree
from catalog.models import ImportChunk
from catalog.photos.local import LocalPhoto
from catalog.products import membership
from catalog.products.plain_sql import product_keys
from catalog.selectors import OfferName, offer_values_by_name
from catalog.taxonomy.category_names import has_imported_tree, load_mappings, outside_imported_tree
from common.messages import Message
from feeds.importing import journal
from feeds.importing.offer_writer import OfferWriter
from feeds.importing.records import add_chunk
from feeds.importing.report import OfferReport
from feeds.importing.requests import Turn
from feeds.importing.rows.changes import Change, Effect, digest_of, load_stored, plan_change
from feeds.importing.rows.offer_rows import CleanRow, FileRules
from feeds.importing.storing import Storing
from feeds.values import about_cell
from jobs.locks import lock

_UNKNOWN = Message(
    "There is no offer with this id to update. Send it whole first.", "offer_unknown"
)
_WITHDRAWN = Message("The offer is withdrawn. Send it whole to list it again.", "offer_withdrawn")


@dataclass
class OfferStore:
    """Counts what each batch of one import changes and, unless it is a dry run, stores it."""

    rules: FileRules
    photos: Mapping[str, LocalPhoto]
    report: OfferReport
    turn: Turn
    dry_run: bool
    storing: Storing | None = None

    def __post_init__(self) -> None:
        self._writer = None if self.dry_run else OfferWriter(self.turn.arrival, self.photos)

    def store(self, rows: Sequence[CleanRow]) -> dict[OfferName, str]:
        """Return why some rows are refused. Others may gain warnings."""
        self._warn_of_strays(rows)
        _warn_of_unknown_products(rows)
        if not (self.storing and self.storing.is_batched):
            return self._store(rows)
        self._writer = OfferWriter(self.turn.arrival, self.photos, self.storing.announce)
        with self.storing.batch():
            return self._store(rows)

    def _store(self, rows: Sequence[CleanRow]) -> dict[OfferName, str]:
        names = [(row.seller, row.offer.external_id) for row in rows]
        known = offer_values_by_name(names, "pk", "digest", "withdrawn_at")
        refused: dict[OfferName, str] = {}
        new: list[tuple[CleanRow, str]] = []
        suspects: dict[int, tuple[CleanRow, str]] = {}
        for name, row in zip(names, rows, strict=True):
            if name not in known:
                if self.rules.partial:
                    refused[name] = _UNKNOWN
                else:
                    new.append((row, digest_of(row, self.photos)))
                continue
            pk, digest, withdrawn_at = known[name]
            if self.rules.partial and withdrawn_at:
                refused[name] = _WITHDRAWN
            elif self.rules.partial or withdrawn_at or row.seller in self.turn.overtakes:
                suspects[pk] = row, ""
            elif digest != (sent := digest_of(row, self.photos)):
                suspects[pk] = row, sent

        changes = self._plan(suspects) if suspects else []
        updated = sum(change.effect is not Effect.NONE for change in changes)
        self.report.created += len(new)
        if self.dry_run:
            self.report.look_up([row for row, _ in new])
        self.report.updated += updated
        self.report.differences.add(changes)
        self.report.unchanged += len(rows) - len(refused) - len(new) - updated
        if self._writer and (new or changes):
            entries = journal.describe(changes) if self.storing else {}
            created = self._writer.write(new, changes)
            if self.storing:
                add_chunk(self.storing.record, ImportChunk.Kind.CREATED, created)
                journal.note_changed(self.storing.record, entries)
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
                partial=self.rules.partial,
                arrival=self.turn.arrival,
                local_photos=self.photos,
                digest=digest,
            )
            for pk, (row, digest) in rows.items()
        )
        return [
            change
            for change in filter(None, planned)
            if change.effect is not Effect.NONE or change.row.seller in self.turn.overtakes
        ]

    def _warn_of_strays(self, rows: Sequence[CleanRow]) -> None:
        """Of rows whose category is not in the tree that the marketplace imported."""
        filed = [row for row in rows if row.offer.product_type]
        if not (filed and self._tree):
            return
        tree, outside, mappings = self._tree
        for row in filed:
            category = tree.named(row.offer.product_type)
            if category is None or (
                category.pk in outside and (row.seller, category.pk) not in mappings
            ):
                row.warnings.append(
                    about_cell(
                        "product_type",
                        row.offer.product_type,
                        Message("is not in the marketplace's category tree", "category_unknown"),
                        Message("Send a path or an id from the tree, or have a curator map it."),
                    )
                )

    @cached_property
    def _tree(self) -> tuple[CategoryTree, set[int], dict[tuple[str, int | None], int]] | None:
        """As it was before the import created its first category."""
        if not has_imported_tree():
            return None
        outside = outside_imported_tree()
        return CategoryTree(), outside, load_mappings(outside)


def _warn_of_unknown_products(rows: Sequence[CleanRow]) -> None:
    naming = [row for row in rows if row.offer.for_product]
    known = product_keys({row.offer.for_product for row in naming})
    for row in naming:
        if row.offer.for_product not in known:
            row.warnings.append(
                about_cell(
                    "for_product",
                    row.offer.for_product,
                    Message("is no product's id", "product_unknown"),
                    Message("The offer is matched by its other values."),
                )
            )
