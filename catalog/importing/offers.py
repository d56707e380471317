from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from django.db import transaction

from catalog.bulk import batches
from catalog.importing.offer_rows import OPTIONAL, REQUIRED, CleanRow, FileRules, clean_row
from catalog.importing.offer_store import OfferStore
from catalog.models import Seller
from catalog.reports import Report
from catalog.sellers import clean_seller_name
from catalog.tables import Source, Table, open_table
from catalog.text import fold, quoted
from catalog.values.prices import decimal_mark
from jobs.errors import Refused
from jobs.locks import lock
from jobs.progress import SILENT, Progress

_LOCK = "catalog.import"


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
        row_count, decimal_marks = _survey(table)
        local_images = isinstance(source, Path) and not only_seller
        rules = FileRules(seller, only_seller, local_images, decimal_marks)

        report = Report()
        progress.stage("Comparing offers" if dry_run else "Storing offers", total=row_count)
        with nullcontext() if dry_run else transaction.atomic():
            if not dry_run:
                lock(_LOCK)
            store = OfferStore(report=report, dry_run=dry_run)
            done = 0
            for batch in batches(_clean_rows(table, rules, report)):
                store.store(batch)
                done += len(batch)
                progress.advance(len(batch))
            progress.advance(row_count - done)
    return report


def _survey(table: Table) -> tuple[int, dict[str, set[str]]]:
    """Count the rows and see how prices are written. Damage shows here, before any write."""
    marks: dict[str, set[str]] = {"price": set(), "shipping_price": set()}
    count = 0
    for row in table.rows():
        count += 1
        for column, found in marks.items():
            if (text := row.values.get(column)) and not row.fault and (mark := decimal_mark(text)):
                found.add(mark)
    return count, marks


def _clean_rows(table: Table, rules: FileRules, report: Report) -> Iterator[CleanRow]:
    first_rows: dict[str, dict[str, int]] = defaultdict(dict)
    known = set(Seller.objects.values_list("name", flat=True))
    spellings = {fold(name): name for name in known}
    for number, values, fault in table.rows():
        name = values["id"]
        if fault:
            report.reject(number, name, fault)
            continue
        try:
            row = clean_row(values, rules)
        except Refused as refusal:
            report.reject(number, name, str(refusal))
            continue
        if row.seller not in known:
            known.add(row.seller)
            twin = spellings.setdefault(fold(row.seller), row.seller)
            if twin != row.seller:
                row.warnings.append(f"{quoted(row.seller)} is a new seller, not {quoted(twin)}.")
        if (first := first_rows[row.seller].setdefault(name, number)) != number:
            report.reject(number, name, f"Row {first} already has this id.")
            continue
        for warning in row.warnings:
            report.warn(number, name, warning)
        yield row
