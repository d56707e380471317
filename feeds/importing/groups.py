"""Taking over the products that a marketplace already has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from catalog import limits, topics
from catalog.models import Import, ImportChunk, Offer, Product
from catalog.products import membership as products
from catalog.products.membership import Cause, Membership
from catalog.selectors import offer_ids_by_name
from catalog.text import has_control_character, quoted
from common.bulk import BATCH_SIZE, batches, insert_rows, rows_among, update_rows
from common.errors import Refused
from common.messages import Message
from common.progress import SILENT, Progress
from feeds.importing.records import Origin, add_chunk, last_move, new_record
from feeds.importing.report import OfferReport
from feeds.importing.storing import Storing
from feeds.reports import Report
from feeds.tables import Row, Source, read_rows
from feeds.values import about_cell
from jobs.locks import lock

COLUMNS = ("seller", "id", "product")
_SPREADSHEET_DAMAGE = re.compile(
    r"#[A-Z/0]{3,9}[!?]|#N/[AD]|N/A|NULL|null|NaN|nan|None|\\N|[0-9][.,][0-9]+E\+[0-9]{2}"
)


def import_groups(
    source: Source | list[Row],
    *,
    origin: Origin | None = None,
    dry_run: bool = False,
    progress: Progress = SILENT,
) -> Report:
    """Put each listed offer in the product that the file names, under that very id.

    The report counts offers: created, in an imported product for the first time; updated, moved
    from one to another. A row that repeats an earlier import leaves curators' work as it is.
    """
    report, counts = Report(), OfferReport()
    record = new_record(source, origin, kind=Import.Kind.GROUPS, seller=None)
    progress.stage("Reading products")
    wanted = read_groups(source, report, progress)
    progress.stage("Taking over products", total=len(wanted))
    if dry_run:
        _compare(wanted, products.product_ids(set(wanted.values())), counts)
    else:
        storing = Storing(record, counts, rows=len(wanted))
        chunks = _independent_chunks(wanted) if storing.is_batched else [wanted]
        with storing.whole():
            for chunk in chunks:
                with storing.batch():
                    _take_over(chunk, storing, counts)
                progress.advance(len(chunk))
    report.created, report.updated = counts.created, counts.updated
    report.unchanged = counts.unchanged
    return report


def _compare(
    wanted: Mapping[int, str], product_ids: Mapping[str, int], counts: Report
) -> dict[int, int | None]:
    """Count the rows. Returns the offers that move, each with its imported product so far."""
    moving = {
        offer: was.imported_product
        for offer, was in products.memberships(wanted).items()
        if was.imported_product is None or was.imported_product != product_ids.get(wanted[offer])
    }
    created = sum(imported is None for imported in moving.values())
    counts.created += created
    counts.updated += len(moving) - created
    counts.unchanged += len(wanted) - len(moving)
    return moving


def _take_over(wanted: Mapping[int, str], storing: Storing, counts: Report) -> None:
    lock(products.LOCK)
    record = storing.record
    earlier = _standing_of(set(wanted.values()))
    product_ids = _imported_products(dict.fromkeys(wanted.values()))
    moving = _compare(wanted, product_ids, counts)
    targets = {offer: product_ids[name] for offer, name in wanted.items() if offer in moving}
    if not targets:
        return
    if not record.pk:
        record.moves_after = last_move()
    touched = _move(targets, Cause("import", record.file_name or "groups"))
    record.moves_until = last_move()
    for offer_ids in batches(touched):
        storing.announce(topics.GROUPS_IMPORTED, offer_ids)
    # An id that the file brings stays an imported one, which never outranks an older id.
    for batch in batches(sorted(targets, key=targets.__getitem__)):
        entries = [
            (o, moving[o], targets[o], *earlier.get(targets[o], (True, None))) for o in batch
        ]
        add_chunk(record, ImportChunk.Kind.GROUPED, entries)


def _standing_of(public_ids: Iterable[str]) -> dict[int, tuple[bool, int | None]]:
    """Of the products that exist: whether each is imported, and its founder."""
    rows = Product.objects.values_list("pk", "imported", "founder")
    return {row[0]: row[1:] for row in rows_among(rows, "public_id", public_ids)}


def read_groups(source: Source | list[Row], report: Report, progress: Progress) -> dict[int, str]:
    """The public id that the file gives to each offer."""
    wanted: dict[int, str] = {}
    given = source if isinstance(source, list) else read_rows(source, required=COLUMNS)
    for rows in batches(given):
        offers = offer_ids_by_name((row.values["seller"], row.values["id"]) for row in rows)
        for row in rows:
            try:
                offer, public_id = _checked(row, offers)
                if wanted.setdefault(offer, public_id) != public_id:
                    raise Refused(
                        Message(
                            "An earlier row puts this offer in %(product)s.",
                            "offer_repeated",
                            product=quoted(wanted[offer]),
                        )
                    )
            except Refused as refusal:
                report.reject(row.number, row.values["id"], str(refusal))
        progress.advance(len(rows))
    return wanted


def _checked(row: Row, offers: Mapping[tuple[str, str], int]) -> tuple[int, str]:
    if row.fault:
        raise Refused(row.fault)
    for column in COLUMNS:
        if not row.values[column]:
            raise Refused(Message("The row has no %(column)s.", "value_missing", column=column))
    seller, name, public_id = (row.values[column] for column in COLUMNS)
    if len(public_id) > limits.NAME_LENGTH:
        raise Refused(
            Message(
                "The product is longer than %(most)s characters.",
                "too_long",
                most=limits.NAME_LENGTH,
            )
        )
    if has_control_character(public_id):
        raise Refused(
            Message("The product holds a line break or another control character.", "id_invalid")
        )
    if _SPREADSHEET_DAMAGE.fullmatch(public_id):
        finding = Message(
            "is what a spreadsheet left of an id, or of a failed lookup", "id_invalid"
        )
        raise Refused(about_cell("product", public_id, finding))
    if (seller, name) not in offers:
        raise Refused(
            Message(
                "The seller %(seller)s has no offer %(name)s.",
                "offer_unknown",
                seller=quoted(seller),
                name=quoted(name),
            )
        )
    return offers[seller, name], public_id


def _imported_products(public_ids: Iterable[str]) -> dict[str, int]:
    """The product of each id. One that this catalog issued, as in its own export, is adopted."""
    found = products.product_ids(public_ids)
    issued = Product.objects.filter(imported=False).values_list("pk", flat=True)
    adopted = [(pk, True) for pk in rows_among(issued, "pk", found.values())]
    update_rows(Product, ["imported"], adopted)
    new = [public_id for public_id in public_ids if public_id not in found]
    insert_rows(Product, ["public_id", "imported"], [(public_id, True) for public_id in new])
    return found | products.product_ids(new)


def _move(targets: Mapping[int, int], cause: Cause) -> list[int]:
    """Returns all offers of the products that it touches."""
    wanted = set(targets.values())
    rows = Product.objects.values_list("pk", "redirect_to_id")
    redirects = {pk: target or pk for pk, target in rows_among(rows, "pk", wanted)}
    before = products.related_memberships(
        products.memberships(targets) | products.offers_of_products(set(redirects.values()))
    )
    after = {
        offer: Membership(was.product, targets.get(offer, was.imported_product))
        for offer, was in before.items()
    }
    update_rows(Offer, ["imported_product_id"], targets.items())
    update_rows(Product, ["founder_id"], _founders(targets, before, after).items())

    # A product that still has imported offers is joined where it is now, even if a curator has
    # merged it into another. One without any starts anew with the offers that the file lists.
    staying = {was.imported_product for offer, was in before.items() if offer not in targets}
    groups = defaultdict(list)
    for offer, was in before.items():
        if offer not in targets:
            groups["current", was.product].append(offer)
        elif targets[offer] in staying:
            groups["current", redirects[targets[offer]]].append(offer)
        elif was.product == targets[offer]:
            groups["current", was.product].append(offer)
        else:
            groups["new", targets[offer]].append(offer)
    for pk in wanted - staying:
        if redirects[pk] == pk and ("current", pk) in groups:
            groups["current", pk] += groups.pop(("new", pk), [])

    products.assign_ids(groups=list(groups.values()), members=after, cause=cause)
    return sorted(before)


def _founders(
    targets: Mapping[int, int], before: Mapping[int, Membership], after: Mapping[int, Membership]
) -> dict[int, int | None]:
    """An id that keeps offers follows them; a replaced one follows most of those it had."""
    in_use = {membership.imported_product for membership in after.values()}
    former = defaultdict(list)
    for offer in sorted(targets):
        if (imported := before[offer].imported_product) and imported not in in_use:
            former[imported].append(offer)

    founders: dict[int, int | None] = dict.fromkeys(targets.values())
    for imported, offers in former.items():
        destinations = Counter(targets[offer] for offer in offers)
        founders[imported] = max(offers, key=lambda offer: destinations[targets[offer]])
    return founders


def _independent_chunks(wanted: Mapping[int, str]) -> Iterator[dict[int, str]]:
    """Rows that take offers from or to the same product stay together, in the file's order."""
    leaders: dict[int | str, int | str] = {}

    def leader(key: int | str) -> int | str:
        while (above := leaders.get(key, key)) != key:
            leaders[key] = leaders.get(above, above)
            key = above
        return key

    def tie(public_id: str, *product_ids: int | None) -> None:
        for product in filter(None, product_ids):
            leaders[leader(product)] = leader(public_id)

    for batch in batches(wanted):
        for offer, membership in products.memberships(batch).items():
            tie(wanted[offer], *membership)
    named = Product.objects.values_list("public_id", "pk", "redirect_to")
    for row in rows_among(named, "public_id", set(wanted.values())):
        tie(*row)

    together = defaultdict(list)
    for offer, public_id in wanted.items():
        together[leader(public_id)].append(offer)
    chunk: dict[int, str] = {}
    for offers in together.values():
        chunk |= {offer: wanted[offer] for offer in offers}
        if len(chunk) >= BATCH_SIZE:
            yield chunk
            chunk = {}
    if chunk:
        yield chunk
