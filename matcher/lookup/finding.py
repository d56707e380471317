"""From offers as sellers send them to their likeliest published products."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from django.utils.translation import gettext

from catalog.attributes.barcodes import names_a_product
from catalog.attributes.names import AXES, Schema
from catalog.attributes.reading import read_attributes
from catalog.families.grouping import differ
from catalog.models import Category, Offer, Seller
from catalog.models.offers import HAS_BARCODE
from catalog.policies.services import PolicyBook, load_policies
from catalog.products.plain_sql import product_keys
from catalog.records.barcodes import MOST_RIVALS
from catalog.records.rules import RecordRules
from common.arrays import Floats
from common.bulk import batches, rows_among
from common.errors import Refused
from feeds.importing.rows.offer_rows import CleanRow
from matcher.core.model.decision import IDENTIFIED
from matcher.core.offer import NO_CATEGORY, PlainOffer
from matcher.core.reasons import COLUMNS_DIFFER, SAME_BARCODE, Reason
from matcher.core.text.reading import DESCRIPTION_CHARACTERS
from matcher.lookup.candidates import MOST_OF_A_PRODUCT, Candidates, find_candidates
from matcher.lookup.scoring import Scored
from matcher.store.named_products import find_anchors
from matcher.store.offers import under_policies
from matcher.store.stored_models import Models
from matcher.words.rules import RuleBook
from publishing.plain_sql import products_of_offers
from publishing.records import Record
from publishing.stored_records import published_records

LIKELIEST = 5
EVEN_ODDS, OTHER_VARIANT = 0.5, 0.1
OFFERS_AT_ONCE = 500
_USUAL = Schema()


class NotMatchedYet(Refused):
    def __init__(self) -> None:
        super().__init__(
            gettext("The catalog has not been matched yet, so only a barcode can be looked up.")
        )


@dataclass(frozen=True)
class Match:
    record: Record  # as it is published, but a large product has only the number of its offers
    probability: float
    reasons: list[Reason]

    @property
    def offer_count(self) -> int:
        offers = self.record["offers"]
        return offers if isinstance(offers, int) else len(offers)


@dataclass(frozen=True)
class Found:
    matches: list[Match] = field(default_factory=list)  # the likeliest first
    category: Record | None = None

    @property
    def likely(self) -> Match | None:
        return next((each for each in self.matches if each.probability >= EVEN_ODDS), None)


def look_up(
    rows: Iterable[CleanRow], *, most: int = LIKELIEST, reasons: bool = True
) -> Iterator[Found]:
    """For each row, which needs a title or a barcode."""
    for batch in batches(rows, OFFERS_AT_ONCE):
        carriers = _carriers({row.offer.gtin for row in batch})
        titled = [row for row in batch if row.offer.title]
        by_title = iter(_by_title(titled, carriers, most=most, reasons=reasons) if titled else ())
        coded = (carriers[row.offer.gtin] for row in batch if not row.offer.title)
        records = published_records({key for own in coded for key in own.values()}, offers=False)
        for row in batch:
            yield (
                next(by_title)
                if row.offer.title
                else _by_barcode(carriers[row.offer.gtin], records)
            )


def _carriers(barcodes: set[str]) -> defaultdict[str, dict[int, int]]:
    """For each barcode, the published offers that have it, with their products."""
    wanted = [each for each in barcodes if each and names_a_product(each)]
    columns = Offer.objects.filter(HAS_BARCODE).values_list("pk", "gtin")
    codes = dict(rows_among(columns, "gtin", wanted))
    found: defaultdict[str, dict[int, int]] = defaultdict(dict)
    for offer, product in sorted(products_of_offers(codes)):
        found[codes[offer]][offer] = product
    for barcode in [each for each, own in found.items() if len({*own.values()}) > MOST_RIVALS]:
        del found[barcode]
    return found


def _by_barcode(carriers: dict[int, int], records: dict[int, Record]) -> Found:
    """Products that share a barcode share its probability."""
    counts = Counter(product for product in carriers.values() if product in records)
    matches = [
        Match(records[key], IDENTIFIED * count / counts.total(), [Reason(SAME_BARCODE, True, 0)])
        for key, count in counts.most_common(LIKELIEST)
    ]
    return Found(matches, matches[0].record["category"] if matches else None)


def _by_title(
    rows: Sequence[CleanRow], carriers: dict[str, dict[int, int]], *, most: int, reasons: bool
) -> list[Found]:
    if (models := Models.active()) is None:
        if Offer.objects.exists():
            raise NotMatchedYet
        return [Found()] * len(rows)
    policies = load_policies()
    offers, anchors = _plain(rows, policies), _anchors(rows)
    given = [
        [
            *list(carriers[row.offer.gtin])[: MOST_RIVALS * MOST_OF_A_PRODUCT],
            *filter(None, [anchor]),
        ]
        for row, anchor in zip(rows, anchors, strict=True)
    ]
    candidates = find_candidates(offers, given)
    if not len(candidates.asked):
        return [Found()] * len(rows)
    scored = Scored(offers, candidates, anchors=np.array(anchors), models=models, policies=policies)
    ranked = [own[:most] for own in _rank(candidates, scored.probabilities, len(rows))]
    keys = {int(candidates.products[pair]) for own in ranked for pair, _ in own}
    records = published_records(keys, offers=False)
    found = []
    for row, own in zip(rows, ranked, strict=True):
        shown = [
            (pair, p, records[key])
            for pair, p in own
            if (key := candidates.products[pair]) in records
        ]
        matches = [
            Match(record, p, _for_sellers(scored.reasons(pair), record) if reasons else [])
            for pair, p, record in shown
        ]
        nearness = [float(candidates.cosines[pair]) for pair, _, _ in shown]
        matches = [_checked(match, row, policies) for match in matches]
        category = _category(matches, nearness)
        found.append(Found(sorted(matches, key=lambda each: -each.probability), category))
    return found


def _checked(match: Match, row: CleanRow, policies: PolicyBook) -> Match:
    """The matcher compares columns by their headings, and the record knows their other names."""
    if not row.offer.attributes:
        return match
    schema = RecordRules.of(policies, None).schema
    own, theirs = (
        {name: stated.value for name, stated in read.items()}
        for read in (
            read_attributes(title="", columns=columns, schema=schema)
            for columns in (row.offer.attributes, match.record["attributes"])
        )
    )
    if not (names := [name for name in AXES if differ(own, theirs, [name])]):
        return match
    reasons = [Reason(COLUMNS_DIFFER, False, 0, {"names": names})]
    reasons += [each for each in match.reasons if "names" not in each.values]
    return Match(match.record, match.probability * OTHER_VARIANT, reasons)


def _rank(
    candidates: Candidates, probabilities: Floats, count: int
) -> list[list[tuple[int, float]]]:
    """Each offer's products from the likeliest: the best pair of each, and its probability."""
    ranked: list[dict[int, tuple[int, float]]] = [{} for _ in range(count)]
    order = np.lexsort((-candidates.cosines, -probabilities))
    columns = order, candidates.asked[order], candidates.products[order], probabilities[order]
    for pair, asked, product, probability in zip(*(each.tolist() for each in columns), strict=True):
        ranked[asked].setdefault(product, (pair, probability))
    return [list(own.values()) for own in ranked]


def _category(matches: Sequence[Match], nearness: Sequence[float]) -> Record | None:
    """That of a likely product, or else the one that the nearest agree on."""
    votes: dict[str, float] = defaultdict(float)
    filed = {}
    for match, cosine in zip(matches, nearness, strict=True):
        if category := match.record["category"]:
            votes[category["path"]] += cosine**2 + LIKELIEST * (match.probability >= EVEN_ODDS)
            filed[category["path"]] = category
    return filed[max(votes, key=votes.__getitem__)] if votes else None


def _for_sellers(reasons: list[Reason], record: Record) -> list[Reason]:
    """None may tell of a rival's own words, or of a column that is not published."""
    kept = []
    for reason in reasons:
        if isinstance(names := reason.values.get("names"), list):
            shown = [name for name in names if _USUAL.name_of(name)[0] in record["attributes"]]
            kept += [replace(reason, values={"names": shown})] if shown else []
        elif not reason.is_private:
            kept.append(reason)
    return kept


def _anchors(rows: Sequence[CleanRow]) -> list[int]:
    products = product_keys({row.offer.for_product for row in rows} - {""})
    wanted = [
        (-at, row.offer.title, row.offer.gtin, products[row.offer.for_product])
        for at, row in enumerate(rows)
        if row.offer.for_product in products
    ]
    anchors = find_anchors(wanted)
    return [anchors.get(-at, 0) for at in range(len(rows))]


def _plain(rows: Sequence[CleanRow], policies: PolicyBook) -> list[PlainOffer]:
    names, paths = {row.seller for row in rows}, {row.offer.product_type for row in rows} - {""}
    sellers = dict(rows_among(Seller.objects.values_list("name", "pk"), "name", names))
    # An offer that is already listed must not be its own rival.
    own = Offer.objects.filter(seller__in=sellers.values()).values_list(
        "seller__name", "external_id"
    )
    listed = set(rows_among(own, "external_id", {row.offer.external_id for row in rows}))
    categories = dict(rows_among(Category.objects.values_list("path", "pk"), "path", paths))
    words = RuleBook(policies)
    plain = []
    for row in rows:
        sent, category = row.offer, categories.get(row.offer.product_type, NO_CATEGORY)
        offer = PlainOffer(
            seller=0 if (row.seller, sent.external_id) in listed else sellers.get(row.seller, 0),
            title=sent.title,
            description=sent.description[:DESCRIPTION_CHARACTERS],
            brand=sent.brand,
            gtin=sent.gtin,
            mpn=sent.mpn,
            price=float(sent.price) if sent.price else None,
            currency=sent.currency,
            category=category,
            item_group=sent.item_group_id,
            attributes=sent.attributes,
            # A seller's own name for a category would count against every product.
            product_type=sent.product_type if category != NO_CATEGORY else "",
            product_kind=sent.product_kind,
            condition=sent.condition,
            word_rules=words[category],
        )
        plain.append(under_policies(offer, policies))
    return plain
