from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any

from django.utils import timezone

from catalog.models import Import
from catalog.photos.local import copy_photos
from catalog.selectors import unfinished_imports
from catalog.sellers import clean_seller_name
from catalog.text import quoted
from common.bulk import BATCH_SIZE, batches
from common.errors import Refused
from common.messages import Message, sentences
from common.progress import SILENT, Progress
from feeds.importing.blanking import blanking_hold, may_blank
from feeds.importing.feed_rows import rows_of, tell_notices
from feeds.importing.intake import Intake
from feeds.importing.offer_store import OfferStore
from feeds.importing.records import Origin, new_record
from feeds.importing.report import OfferReport
from feeds.importing.requests import EverySeller, Mode, Turn
from feeds.importing.rows.offer_rows import FileRules
from feeds.importing.storing import Storing, import_transaction, tuned_for_many_rows
from feeds.importing.survey import Survey, survey_rows
from feeds.importing.withdrawals import Missing, find_missing, withdraw
from feeds.reading.reader import Feed, open_feed, preview_feed
from feeds.tables import Row, Source

_TRY_UPDATE = Message(
    "To change only some columns of stored offers, such as prices, use the mode update."
)


def import_offers(
    source: Source,
    *,
    seller: str | None = None,
    dry_run: bool = False,
    only_seller: bool = False,
    mode: Mode = Mode.MERGE,
    confirmed: bool = False,
    announced: Container[int] | None = None,
    mapping: Mapping[str, str] | None = None,
    header_row: int | None = None,
    turn: Turn | None = None,
    report: OfferReport | None = None,
    origin: Origin | None = None,
    progress: Progress = SILENT,
) -> OfferReport:
    """Store a file's good rows, each new offer as a product of its own.

    `seller` is for rows that name none. With `only_seller` the file comes from that seller, who
    can neither name another nor point at pictures on this machine. A file whose report has a
    `hold` stored nothing, and needs `confirmed`. A replacement withdraws only `announced` offers,
    if those are given.
    """
    seller = None if seller is None else clean_seller_name(seller)
    if only_seller and seller is None:
        raise ValueError("only_seller needs a seller.")
    mode, turn, report = Mode(mode), turn or Turn(timezone.now()), report or OfferReport()
    folder = source.parent if isinstance(source, Path) and not only_seller else None
    progress.stage("Checking the file")
    record = new_record(source, origin, kind=Import.Kind.OFFERS, seller=seller)
    with _open(source, mode, mapping=mapping, header_row=header_row) as feed, tuned_for_many_rows():
        if seller is None and "seller" not in feed.columns:
            raise _no_seller(record.channel)
        rows = partial(rows_of, feed, mode, seller)
        survey = survey_rows(
            _counted(rows(), progress), paths=folder is not None, ids=mode is Mode.REPLACE
        )
        missing = Missing([], [], "", 0)
        if mode is Mode.REPLACE:
            report.replaced_seller = (
                seller if seller and only_seller else _sole_seller(seller, survey)
            )
            missing = find_missing(
                report.replaced_seller,
                survey,
                arrival=turn.arrival,
                announced=announced,
                other_cells=feed.other_cells,
            )
            survey.ids.clear()
            report.missing, report.withdrawn_examples = missing.offer_ids, missing.examples
            report.withdrawn = len(missing.offer_ids)
        rules = FileRules(
            seller, only_seller, folder is not None, survey.decimal_marks, mode.is_partial
        )
        # Before the transaction, which on SQLite keeps every other writer waiting.
        paths = sorted(survey.photo_paths)
        photos = (
            copy_photos(paths, folder=folder, dry_run=dry_run, progress=progress) if folder else {}
        )

        comparing = partial(OfferStore, rules, photos, turn=turn, dry_run=True)

        def compare(some: Iterable[Row], into: OfferReport, progress: Progress = SILENT) -> None:
            Intake(comparing(into)).take(some, progress)

        # An attempt that has stored something has passed the checks.
        is_cleared = confirmed or record.pk is not None
        if dry_run or (not is_cleared and (missing.hold or may_blank(survey, compare))):
            progress.stage("Comparing offers", total=survey.row_count)
            tell_notices(feed, mode, missing.spared, report)
            compare(rows(), report, progress)
            report.hold = "" if is_cleared else sentences(missing.hold, blanking_hold(report))
            if dry_run or report.hold:
                return report
            report.forget_rows()

        progress.stage("Storing offers", total=survey.row_count)
        tell_notices(feed, mode, missing.spared, report)
        record.arrived_at, record.seller_name = turn.arrival, seller or report.replaced_seller
        if unfinished_imports().filter(arrived_at__lt=turn.arrival).exists():
            turn = turn._replace(overtakes=EverySeller())
        storing = Storing(record, report, rows=max(survey.row_count, report.withdrawn))
        with storing.whole():
            store = OfferStore(rules, photos, report, turn, dry_run=False, storing=storing)
            Intake(store).take(rows(), progress)
            for batch in batches(missing.offer_ids):
                with storing.batch():
                    withdraw(batch, turn.arrival, storing)
    return report


def import_rows(
    rows: Sequence[Row], *, seller: str | None, partial: bool = False, dry_run: bool = False
) -> OfferReport:
    """Store rows at once, ahead of any file that is waiting. Without `seller`, each names one."""
    turn, report = Turn(timezone.now(), overtakes=EverySeller()), OfferReport()
    rules = FileRules(seller, seller is not None, False, survey_rows(rows).decimal_marks, partial)
    with nullcontext() if dry_run else import_transaction():
        Intake(OfferStore(rules, {}, report, turn, dry_run)).take(rows, SILENT)
    return report


@contextmanager
def _open(source: Source, mode: Mode, **reading: Any) -> Iterator[Feed]:
    with ExitStack() as stack:
        try:
            feed = stack.enter_context(open_feed(source, required=mode.required, **reading))
        except Refused as refusal:
            if not mode.is_partial and _lacks_only_titles(source, reading):
                raise Refused(sentences(str(refusal), _TRY_UPDATE)) from None
            raise
        yield feed


def _no_seller(channel: str) -> Refused:
    advice = Message("Add one.")
    if channel == Import.Channel.COMMAND:
        advice = Message("Add one, or give --seller NAME.")
    elif channel == Import.Channel.CONSOLE:
        advice = Message("Send it again with a seller’s name.")
    return Refused(sentences(Message("The file has no seller column.", "seller_missing"), advice))


def _lacks_only_titles(source: Source, reading: Mapping[str, Any]) -> bool:
    # A pipe cannot be read again.
    if not (source.is_file() if isinstance(source, Path) else source.seekable()):
        return False
    if not isinstance(source, Path):
        source.seek(0)
    with suppress(Refused):
        return preview_feed(source, **reading).missing == ["title"]
    return False


def _counted(rows: Iterable[Row], progress: Progress) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        yield row
        if number % BATCH_SIZE == 0:
            progress.advance(BATCH_SIZE)


def _sole_seller(given: str | None, survey: Survey) -> str:
    sellers = sorted(survey.sellers | ({given} if given else set()))
    if len(sellers) != 1:
        names = ", ".join(map(quoted, sellers[:2])) or Message("none")
        raise Refused(
            Message(
                "A replacement is of one seller's offers, and this one names %(names)s.",
                "several_sellers",
                names=names,
            )
        )
    return sellers[0]
