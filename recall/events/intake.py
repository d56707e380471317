"""Taking in shoppers' events, from a file or from a storefront, and erasing them."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

from django.db import connection, transaction

from catalog import limits
from catalog.selectors import OfferName, offer_ids_by_name
from catalog.text import has_control_character, quoted
from common.bulk import batches
from common.errors import Refused
from common.progress import SILENT, Progress
from feeds.reports import Report
from feeds.tables import Row, Source, open_table
from recall import triggers
from recall.events.times import Clock, day_comes_first
from recall.models import Action, Shopper

COLUMNS = ("user", "seller", "id", "event", "timestamp")

_ACTIONS = tuple(Action.values)
_INSERT = (
    "INSERT INTO recall_shopperevent (shopper_id, offer_id, action, at) VALUES {} "
    "ON CONFLICT DO NOTHING"
)


class Intake:
    """Checked events, kept in a few bytes each, so that the transaction has only to write."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._places: dict[str, int] = {}
        self._users, self._offers, self._times = (array("q") for _ in range(3))
        self._actions = bytearray()

    def add(self, *, user: str, offer: int, event: str, timestamp: str) -> None:
        """Raises Refused."""
        if len(user) > limits.NAME_LENGTH:
            raise Refused(f"The user is longer than {limits.NAME_LENGTH} characters.")
        if has_control_character(user):
            raise Refused("The user holds a line break or another control character.")
        if event.lower() not in _ACTIONS:
            raise Refused(f"The event must be one of {', '.join(_ACTIONS)}, not {quoted(event)}.")
        self._times.append(self._clock.read(timestamp))
        self._users.append(self._places.setdefault(user, len(self._places)))
        self._offers.append(offer)
        self._actions.append(_ACTIONS.index(event.lower()))

    def store(self, report: Report, progress: Progress = SILENT) -> None:
        """In the order in which they were added. A repeated event counts as unchanged."""
        if not self._times:
            return
        progress.stage("Storing events", len(self._times))
        with transaction.atomic(), connection.cursor() as cursor:
            keys = _lock_shoppers(self._places)
            shoppers = map([keys[name] for name in self._places].__getitem__, self._users)
            actions = map(_ACTIONS.__getitem__, self._actions)
            for batch in batches(zip(shoppers, self._offers, actions, self._times, strict=True)):
                placeholders = ", ".join(["(%s, %s, %s, %s)"] * len(batch))
                cursor.execute(_INSERT.format(placeholders), list(chain.from_iterable(batch)))
                report.created += cursor.rowcount
                progress.advance(len(batch))
            report.unchanged = len(self._times) - report.created
            if report.created:
                triggers.request_build(triggers.SECONDS_FOR_EVENTS)


def import_events(source: Source, *, progress: Progress = SILENT) -> Report:
    report = Report()
    with open_table(source, required=COLUMNS) as table:
        progress.stage("Reading events")
        day_first = day_comes_first(row.values["timestamp"] for row in table.rows())
        intake = Intake(Clock(day_first=day_first))
        for rows in batches(table.rows()):
            _take(rows, intake, report)
            progress.advance(len(rows))
    intake.store(report, progress)
    return report


def named_offer(offers: Mapping[OfferName, int], seller: str, name: str) -> int:
    if (seller, name) not in offers:
        raise Refused(f"The seller {quoted(seller)} has no offer {quoted(name)}.")
    return offers[seller, name]


@transaction.atomic
def erase_shopper(name: str) -> None:
    """Their name and events go now, and their nameless profile with the build that this starts."""
    # The lock waits for events that are being stored, which then go too.
    if shopper := Shopper.objects.select_for_update().filter(name=name).first():
        shopper.delete()
        triggers.request_build()


def _take(rows: Sequence[Row], intake: Intake, report: Report) -> None:
    offers = offer_ids_by_name((row.values["seller"], row.values["id"]) for row in rows)
    for row in rows:
        user, seller, name, event, timestamp = values = [row.values[each] for each in COLUMNS]
        try:
            if fault := row.fault or next(iter(row.doubts), None):
                raise Refused(fault)
            if not all(values):
                raise Refused(f"The row has no {COLUMNS[values.index('')]}.")
            offer = named_offer(offers, seller, name)
            intake.add(user=user, offer=offer, event=event, timestamp=timestamp)
        except Refused as refusal:
            report.reject(row.number, name, str(refusal))


def _lock_shoppers(names: Iterable[str]) -> dict[str, int]:
    """Their keys, creating the new. Each stays locked, so that an erasure waits its turn."""
    keys = {}
    # Every writer locks in the same order, so none can deadlock with another.
    for batch in batches(sorted(names)):
        locked = Shopper.objects.bulk_create(
            [Shopper(name=name) for name in batch],
            update_conflicts=True,
            unique_fields=["name"],
            update_fields=["name"],
        )
        keys.update({shopper.name: shopper.pk for shopper in locked})
    return keys
