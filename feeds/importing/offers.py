from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from django.utils import timezone

from catalog.models import Import
from catalog.photos.local import copy_photos
from catalog.selectors import unfinished_imports
from catalog.sellers import clean_seller_name
from catalog.text import quoted
from common.bulk import BATCH_SIZE, batches
from common.errors import Refused
from common.progress import SILENT, Progress
from feeds.importing.intake import Intake
from feeds.importing.offer_rows import FileRules
from feeds.importing.offer_store import OfferStore
from feeds.importing.records import Origin, new_record
from feeds.importing.report import OfferReport
from feeds.importing.requests import EverySeller, Mode, Turn
from feeds.importing.storing import Storing, import_transaction, tuned_for_many_rows
from feeds.importing.survey import Survey, survey_rows
from feeds.importing.withdrawals import find_missing, withdraw
from feeds.reading.reader import Feed, open_feed, preview_feed
from feeds.tables import Row, Source

_TRY_UPDATE = "To change only some columns of stored offers, such as prices, use the mode update."


def import_offers(
    source: Source,
    *,
    seller: str | None = None,
    dry_run: bool = False,
    only_seller: bool = False,
    mode: Mode = Mode.MERGE,
    confirmed: bool = False,
    mapping: Mapping[str, str] | None = None,
    turn: Turn | None = None,
    report: OfferReport | None = None,
    origin: Origin | None = None,
    progress: Progress = SILENT,
) -> OfferReport:
    """Store a file's good rows, each new offer as a product of its own.

    `seller` is for rows that name none. With `only_seller` the file comes from that seller, who
    can neither name another nor point at pictures on this machine. A replacement whose report has
    a `hold` stored nothing, and needs `confirmed`.
    """
    seller = None if seller is None else clean_seller_name(seller)
    if only_seller and seller is None:
        raise ValueError("only_seller needs a seller.")
    mode, turn, report = Mode(mode), turn or Turn(timezone.now()), report or OfferReport()
    folder = source.parent if isinstance(source, Path) and not only_seller else None
    progress.stage("Checking the file")
    record = new_record(source, origin, kind=Import.Kind.OFFERS, seller=seller)
    with _open(source, mapping, mode) as feed:
        if seller is None and "seller" not in feed.columns:
            advice = "Add one, or give --seller NAME" if folder else "Add one"
            if record.channel == Import.Channel.CONSOLE:
                advice = "Send it again with a seller’s name"
            raise Refused(f"The file has no seller column. {advice}.")
        rows = _counted(feed.rows(), progress)
        survey = survey_rows(rows, paths=folder is not None, ids=mode is Mode.REPLACE)
        replaced = None
        if mode is Mode.REPLACE:
            replaced = seller if only_seller else _sole_seller(seller, survey)
        rules = FileRules(
            seller, only_seller, folder is not None, survey.decimal_marks, mode is Mode.UPDATE
        )
        # Before the transaction, which on SQLite keeps every other writer waiting.
        paths = sorted(survey.photo_paths)
        photos = (
            copy_photos(paths, folder=folder, dry_run=dry_run, progress=progress) if folder else {}
        )

        missing: Sequence[int] = ()
        if replaced:
            missing, report.withdrawn_examples, hold = find_missing(
                replaced, named=survey.ids, unclear=survey.unclear, arrival=turn.arrival
            )
            survey.ids.clear()
            report.replaced_seller, report.withdrawn = replaced, len(missing)
            # An attempt that has stored something has passed this check.
            report.hold = "" if confirmed or record.pk else hold

        progress.stage("Comparing offers" if dry_run else "Storing offers", total=survey.row_count)
        with tuned_for_many_rows():
            if dry_run or report.hold:
                store = OfferStore(rules, photos, report, turn, dry_run=True)
                Intake(store).take(feed.rows(), progress)
                return report
            record.arrived_at, record.seller_name = turn.arrival, seller or replaced or ""
            if unfinished_imports().filter(arrived_at__lt=turn.arrival).exists():
                turn = turn._replace(overtakes=EverySeller())
            storing = Storing(record, report, rows=max(survey.row_count, len(missing)))
            with storing.whole():
                store = OfferStore(rules, photos, report, turn, dry_run=False, storing=storing)
                Intake(store).take(feed.rows(), progress)
                for batch in batches(missing):
                    with storing.batch():
                        withdraw(batch, turn.arrival, record)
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
def _open(source: Source, mapping: Mapping[str, str] | None, mode: Mode) -> Iterator[Feed]:
    with ExitStack() as stack:
        try:
            feed = stack.enter_context(open_feed(source, mapping=mapping, required=mode.required))
        except Refused as refusal:
            if mode is not Mode.UPDATE and _lacks_only_titles(source, mapping):
                raise Refused(f"{refusal} {_TRY_UPDATE}") from None
            raise
        yield feed


def _lacks_only_titles(source: Source, mapping: Mapping[str, str] | None) -> bool:
    # A pipe cannot be read again.
    if not (source.is_file() if isinstance(source, Path) else source.seekable()):
        return False
    if not isinstance(source, Path):
        source.seek(0)
    with suppress(Refused):
        return preview_feed(source, mapping=mapping).missing == ["title"]
    return False


def _counted(rows: Iterable[Row], progress: Progress) -> Iterator[Row]:
    for number, row in enumerate(rows, 1):
        yield row
        if number % BATCH_SIZE == 0:
            progress.advance(BATCH_SIZE)


def _sole_seller(given: str | None, survey: Survey) -> str:
    sellers = sorted(survey.sellers | ({given} if given else set()))
    if len(sellers) != 1:
        found = f"names {' and '.join(map(quoted, sellers[:2]))}" if sellers else "names none"
        raise Refused(f"A replacement is of one seller's offers, and this one {found}.")
    return sellers[0]
