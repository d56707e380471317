from collections import defaultdict
from collections.abc import Iterable, Iterator

from catalog.models import Seller
from catalog.text import fold, quoted
from common.bulk import BATCH_SIZE
from common.errors import Refused
from common.messages import Message
from common.progress import Progress
from feeds.importing.offer_store import OfferStore
from feeds.importing.rows.offer_rows import CleanRow, clean_row
from feeds.tables import Row

# Rows of long descriptions make smaller batches, so that memory does not grow with them.
_BATCH_CHARACTERS = 8_000_000


class Intake:
    """Takes rows through cleaning and storing, and reports on them in their order."""

    def __init__(self, store: OfferStore) -> None:
        self._store = store
        self._first_rows: dict[str, dict[str, int | str]] = defaultdict(dict)
        names = () if store.rules.only_seller else Seller.objects.values_list("name", flat=True)
        self._sellers = set(names)
        self._spellings = {fold(name): name for name in self._sellers}

    def take(self, rows: Iterable[Row], progress: Progress) -> None:
        report = self._store.report
        for batch in _batches(rows):
            cleaned = list(map(self._clean, batch))
            refused = self._store.store([row for row in cleaned if not isinstance(row, str)])
            for raw, row in zip(batch, cleaned, strict=True):
                if isinstance(row, str):
                    report.reject(raw.number, raw.values.get("id"), row, raw.sheet)
                elif refused and (reason := refused.get((row.seller, row.offer.external_id))):
                    report.reject(raw.number, raw.values["id"], reason, raw.sheet)
                else:
                    for warning in row.warnings:
                        report.warn(raw.number, raw.values["id"], warning, raw.sheet)
            progress.advance(len(batch))

    def _clean(self, raw: Row) -> CleanRow | str:
        """The row, or why it is refused."""
        if raw.fault:
            return raw.fault
        try:
            row = clean_row(raw, self._store.rules)
        except Refused as refusal:
            return str(refusal)
        row.warnings.extend(raw.doubts)
        if row.seller not in self._sellers:
            self._sellers.add(row.seller)
            twin = self._spellings.setdefault(fold(row.seller), row.seller)
            if twin != row.seller:
                row.warnings.append(
                    Message(
                        "%(name)s is a new seller, not %(twin)s.",
                        "seller_new",
                        name=quoted(row.seller),
                        twin=quoted(twin),
                    )
                )
        first_rows = self._first_rows[row.seller]
        if (first := first_rows.get(row.offer.external_id)) is not None:
            return Message("Row %(row)s already has this id.", "id_repeated", row=first)
        first_rows[row.offer.external_id] = (
            f"{raw.number} ({raw.sheet})" if raw.sheet else raw.number
        )
        for path in row.photos:
            if (photo := self._store.photos.get(path)) and photo.note:
                row.warnings.append(
                    Message(
                        "The photo %(path)s is left out. %(cause)s",
                        "photo_left_out",
                        path=quoted(path),
                        cause=photo.note,
                    )
                )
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
