"""A file that names offers, and nothing more."""

from catalog.selectors import offer_ids_by_name
from common.bulk import batches
from common.errors import Refused
from feeds.reports import Report
from feeds.tables import Source, read_rows
from recall.events.intake import named_offer


def read_offer_list(source: Source) -> tuple[set[int], Report]:
    """The offers' keys. The report holds the rows that name none."""
    keys, report = set(), Report()
    for rows in batches(read_rows(source, required=("seller", "id"))):
        offers = offer_ids_by_name((row.values["seller"], row.values["id"]) for row in rows)
        for row in rows:
            try:
                if row.fault:
                    raise Refused(row.fault)
                keys.add(named_offer(offers, row.values["seller"], row.values["id"]))
            except Refused as refusal:
                report.reject(row.number, row.values["id"], str(refusal))
    return keys, report
