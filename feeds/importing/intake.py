from collections import defaultdict
from collections.abc import Iterable, Iterator

from catalog.models import Seller
from catalog.text import fold, quoted
from common.bulk import BATCH_SIZE
from common.errors import Refused
from common.progress import Progress
from feeds.importing.offer_rows import CleanRow, clean_row
from feeds.importing.offer_store import OfferStore
from feeds.tables import Row

# Rows of long descriptions make smaller batches, so that memory does not grow with them.
_BATCH_CHARACTERS = 8_000_000


class Intake:
    """Takes rows through cleaning and storing, and reports on them in their order."""

    def __init__(self, store: OfferStore) -> None:
        self._store = store
        self._first_rows: dict[str, dict[str, int]] = defaultdict(dict)
        names = () if store.rules.only_seller else Seller.objects.values_list("name", flat=True)
        self._sellers = set(names)
        self._spellings = {fold(name): name for name in self._sellers}

    def take(self, rows: Iterable[Row], progress: Progress) -> None:
        report = self._store.report
        for batch in _batches(rows):
            cleaned = list(map(self._clean, batch))
            refused = self._store.store([row for row in cleaned if not isinstance(row, str)])
            for (number, values, *_), row in zip(batch, cleaned, strict=True):
                if isinstance(row, str):
                    report.reject(number, values.get("id"), row)
                elif refused and (reason := refused.get((row.seller, row.offer.external_id))):
                    report.reject(number, values["id"], reason)
                else:
                    for warning in row.warnings:
                        report.warn(number, values["id"], warning)
            progress.advance(len(batch))

    def _clean(self, raw: Row) -> CleanRow | str:
        """The row, or why it is refused."""
        if raw.fault:
            return raw.fault
        try:
            row = clean_row(raw.values, self._store.rules, raw.later_prices)
        except Refused as refusal:
            return str(refusal)
        if raw.doubt:
            row.warnings.append(raw.doubt)
        if row.seller not in self._sellers:
            self._sellers.add(row.seller)
            twin = self._spellings.setdefault(fold(row.seller), row.seller)
            if twin != row.seller:
                row.warnings.append(f"{quoted(row.seller)} is a new seller, not {quoted(twin)}.")
        first_rows = self._first_rows[row.seller]
        if (first := first_rows.get(row.offer.external_id)) is not None:
            return f"Row {first} already has this id."
        first_rows[row.offer.external_id] = raw.number
        for path in row.photos:
            if (photo := self._store.photos.get(path)) and photo.note:
                row.warnings.append(f"The photo {quoted(path)} is left out. {photo.note}")
        return row


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch: list[Row] = []
    characters = 0
    for row in rows:
        batch.append(row)
        characters += sum(map(len, row.values.values()))
        if len(batch) == BATCH_SIZE or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
