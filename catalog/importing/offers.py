from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from pathlib import Path

from django.db import transaction

from catalog.bulk import batches
from catalog.importing.offer_rows import OPTIONAL, REQUIRED, CleanRow, FileRules, clean_row
from catalog.importing.offer_store import OfferStore
from catalog.models import Seller
from catalog.photos.addresses import is_web_address, photo_addresses
from catalog.photos.linking import IMPORT_LOCK
from catalog.photos.local import LocalPhoto, copy_photos
from catalog.reports import Report
from catalog.sellers import clean_seller_name
from catalog.tables import Source, Table, open_table
from catalog.text import fold, quoted
from catalog.values.prices import decimal_mark
from jobs.errors import Refused
from jobs.locks import lock
from jobs.progress import SILENT, Progress


def import_offers(
    source: Source,
    *,
    seller: str | None = None,
    dry_run: bool = False,
    only_seller: bool = False,
    progress: Progress = SILENT,
) -> Report:
    """Store a file's good rows in one transaction, each new offer as a product of its own.

    `seller` is for rows that name none. With `only_seller` the file comes from that seller, who
    can neither name another nor point at pictures on this machine.
    """
    seller = None if seller is None else clean_seller_name(seller)
    if only_seller and seller is None:
        raise ValueError("only_seller needs a seller.")
    progress.stage("Checking the file")
    with open_table(source, required=REQUIRED, optional=OPTIONAL) as table:
        if seller is None and "seller" not in table.columns:
            raise Refused("The file has no seller column. Add one, or give --seller NAME.")
        row_count, decimal_marks, paths = _survey(table)
        folder = source.parent if isinstance(source, Path) and not only_seller else None
        rules = FileRules(seller, only_seller, folder is not None, decimal_marks)
        # Before the transaction, which on SQLite keeps every other writer waiting.
        photos = (
            copy_photos(paths, folder=folder, dry_run=dry_run, progress=progress) if folder else {}
        )

        report = Report()
        progress.stage("Comparing offers" if dry_run else "Storing offers", total=row_count)
        with nullcontext() if dry_run else transaction.atomic():
            if not dry_run:
                lock(IMPORT_LOCK)
            store = OfferStore(report=report, dry_run=dry_run, local_photos=photos)
            done = 0
            for batch in batches(_clean_rows(table, rules, photos, report)):
                store.store(batch)
                done += len(batch)
                progress.advance(len(batch))
            progress.advance(row_count - done)
    return report


def _survey(table: Table) -> tuple[int, dict[str, set[str]], list[str]]:
    """The count of rows, how prices are written, and the paths of photos.

    Damage shows here, before any write.
    """
    marks: dict[str, set[str]] = {"price": set(), "shipping_price": set()}
    count = 0
    paths: set[str] = set()
    for row in table.rows():
        count += 1
        paths.update(a for a in photo_addresses(row.values) if not is_web_address(a))
        for column, found in marks.items():
            if (text := row.values.get(column)) and not row.fault and (mark := decimal_mark(text)):
                found.add(mark)
    return count, marks, sorted(paths)


def _clean_rows(
    table: Table, rules: FileRules, photos: Mapping[str, LocalPhoto], report: Report
) -> Iterator[CleanRow]:
    first_rows: dict[str, dict[str, int]] = defaultdict(dict)
    known = set(Seller.objects.values_list("name", flat=True))
    spellings = {fold(name): name for name in known}
    for number, values, fault, doubt in table.rows():
        name = values["id"]
        if fault:
            report.reject(number, name, fault)
            continue
        try:
            row = clean_row(values, rules)
        except Refused as refusal:
            report.reject(number, name, str(refusal))
            continue
        if doubt:
            row.warnings.append(doubt)
        if row.seller not in known:
            known.add(row.seller)
            twin = spellings.setdefault(fold(row.seller), row.seller)
            if twin != row.seller:
                row.warnings.append(f"{quoted(row.seller)} is a new seller, not {quoted(twin)}.")
        if (first := first_rows[row.seller].setdefault(name, number)) != number:
            report.reject(number, name, f"Row {first} already has this id.")
            continue
        for path in row.photos:
            if path in photos and (note := photos[path].note):
                row.warnings.append(f"The photo {quoted(path)} is left out. {note}")
        for warning in row.warnings:
            report.warn(number, name, warning)
        yield row


def import_rows(rows, *, seller, mode, dry_run):
    raise NotImplementedError
