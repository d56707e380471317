"""What going live would publish: a row for each change that the feed would get."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from catalog.exports import ExportTable
from catalog.models import Category
from common.bulk import batches
from common.progress import SILENT, Progress
from console.going_live.departments import live_with
from console.going_live.departures import Departure, departures
from publishing.differences import Difference, changed_details, pending
from publishing.models import ChangeType
from publishing.publisher import publish_waiting
from publishing.records import EMPTY, Record

COLUMNS = (
    *("type", "product", "title", "category", "before", "after", "offers", "other_products"),
    *("against_sent", "sent_products", "sent_categories"),
    *("brand", "gtins", "attributes", "family"),
)
LIST_SEPARATOR = "|"


class Line(NamedTuple):
    difference: Difference
    departure: Departure | None

    @property
    def title(self) -> str | None:
        return self._field("title")

    @property
    def before(self) -> str | None:
        return _worded(self.difference, self.difference.before)

    @property
    def after(self) -> str | None:
        return _worded(self.difference, self.difference.after)

    def row(self) -> tuple[str | None, ...]:
        change, (kinds, members) = self.difference, self.departure or ([], [])
        category, record = self._field("category"), change.after or EMPTY
        return (
            *(change.type, change.product, self.title, category, self.before, self.after),
            _listed(_name(offer) for offer in change.details.get("offers", ())),
            _listed(change.details.get("products", ())),
            _listed(kinds),
            _listed(member.sent_product for member in members),
            _listed(member.sent_category for member in members),
            *(record["brand"], _listed(record["gtins"]), _listed(_named(record["attributes"]))),
            record["family"] and record["family"]["id"],
        )

    def _field(self, name: str) -> str | None:
        """As it will be; of a product that goes, as it was."""
        records = (self.difference.after, self.difference.before)
        value = next((record[name] for record in records if record and record["offers"]), None)
        return value["path"] if isinstance(value, dict) else value


def difference_lines(category: Category | None, progress: Progress = SILENT) -> Iterator[Line]:
    # What is live and merely waits for its turn is no effect of going live.
    publish_waiting(progress)
    progress.stage("Comparing with what is published")
    for batch in batches(pending(live_with(category)), 500):
        found = departures({each.product_key for each in batch})
        yield from (Line(each, found.get(each.product_key)) for each in batch)
        progress.advance(len(batch))


def difference_table(category: Category | None, progress: Progress = SILENT) -> ExportTable:
    return COLUMNS, (line.row() for line in difference_lines(category, progress))


def _worded(difference: Difference, record: Record | None) -> str | None:
    """That part of a record which this type of change is about."""
    if record is None:
        return None
    if record["redirect_to"]:
        return f"→ {record['redirect_to']}"
    match difference.type:
        case ChangeType.TITLE_CHANGED:
            return record["title"]
        case ChangeType.PHOTO_CHANGED:
            return record["photo"]
        case ChangeType.CATEGORY_CHANGED:
            category = record["category"]
            return category and category["path"] + (
                f" ({category['id']})" if category["id"] else ""
            )
        case ChangeType.BEST_OFFER_CHANGED:
            return record["best_offer"] and _terms(record["best_offer"])
        case ChangeType.FAMILY_CHANGED:
            family = record["family"]
            return family and _listed([family["id"], *_named(family["axes"])])
        case ChangeType.DETAILS_CHANGED:
            return _listed(_details(record, difference))
        case ChangeType.OFFERS_CHANGED:
            names = set(map(_name, difference.details["offers"]))
            return _listed(_terms(offer) for offer in record["offers"] if _name(offer) in names)
    return _listed(map(_name, record["offers"]))


def _details(record: Record, difference: Difference) -> Iterator[str]:
    before, after = difference.before or record, difference.after or record
    for name in changed_details(before, after):
        if name == "attributes":
            same = before[name].items() & after[name].items()
            yield from _named(dict(record[name].items() - same))
        elif value := record[name]:
            yield f"{name}: {value if isinstance(value, str) else ' '.join(value)}"


def _named(values: dict[str, str]) -> list[str]:
    return [f"{name}: {text}" for name, text in sorted(values.items())]


def _name(offer: Record) -> str:
    return f"{offer['seller']}/{offer['id']}"


def _terms(offer: Record) -> str:
    terms = (
        " ".join(filter(None, (offer["price"], offer["currency"]))),
        "in_stock" if offer["available"] else "out_of_stock",
        offer["condition"],
        offer["shipping_price"] and f"+{offer['shipping_price']}",
        None if offer["delivery_days"] is None else f"{offer['delivery_days']}d",
    )
    return f"{_name(offer)}: {', '.join(filter(None, terms))}"


def _listed(values: Iterable[str | None]) -> str | None:
    return LIST_SEPARATOR.join(dict.fromkeys(filter(None, values))) or None
