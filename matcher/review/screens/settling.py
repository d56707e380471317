"""The answer to a product's screen: one decision for each candidate, in one batch.

Each row goes out with a seal of its two products as they were, and comes back as
"left:right:seal:verdict", followed for "cannot tell" by what is missing and from which offer.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from uuid import NAMESPACE_OID, uuid5

import numpy as np
from django.db.models import F, Max
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext

from access.models import User
from catalog.models import Offer
from common.errors import Refused
from matcher import names
from matcher.core.asking import MOST_CANDIDATES
from matcher.models import Pair
from matcher.review.answers.contradictions import explain_contradiction
from matcher.review.missing import LACKING, MISSING
from matcher.review.questions.askable import closed_links, decided_apart, product_keys
from matcher.review.questions.items import item_key, pair_of, proposal_for
from matcher.store.neighbourhoods import lock_around
from matcher.store.offers import keys_of, rows_touching
from reviews import services, stamps
from reviews.models import Decision, ReviewItem
from reviews.registry import queue_for
from reviews.selectors import open_items, standing_decisions

OfferPair = tuple[int, int]

_VERDICTS = "|".join((names.SAME, names.DIFFERENT, names.VARIANT, names.UNCLEAR))
_KEY = "([0-9]{1,9})"
_ROW = re.compile(rf"{_KEY}:{_KEY}:([0-9a-f]+):({_VERDICTS})(?::{_KEY})?(?::{_KEY})?")


@dataclass(frozen=True)
class Row:
    pair: OfferPair
    seal: str
    verdict: str
    detail: dict[str, int]

    @classmethod
    def read(cls, text: str) -> "Row":
        if not (found := _ROW.fullmatch(text)):
            raise _unreadable()
        left, right, seal, verdict, *keys = found.groups()
        said = zip((MISSING, LACKING), keys, strict=True) if verdict == names.UNCLEAR else ()
        return cls((int(left), int(right)), seal, verdict, {n: int(key) for n, key in said if key})


def seals_of(
    pairs: Collection[OfferPair], *, item: ReviewItem, curator: User
) -> dict[OfferPair, str]:
    """Each changes with the offers of the pair's two products, and with any answer to the pair.

    They are signed, so that a curator can answer only the rows that they were shown.
    """
    named = Offer.objects.filter(pk__in={offer for pair in pairs for offer in pair})
    members = Offer.objects.filter(product__in=named.values("product")).order_by("pk")
    content = F("revision") - F("repricings")
    product_of, offers_in = {}, defaultdict(list)
    for product, *offer in members.values_list("product", "pk", content, "withdrawn_at"):
        product_of[offer[0]] = product
        offers_in[product].append(offer)
    items = ReviewItem.objects.filter(
        kind=names.QUEUE, key__in=[item_key(*pair) for pair in pairs], first_answer=None
    )
    latest = dict(items.values_list("key").annotate(Max("decisions")))

    def seal(pair: OfferPair) -> str:
        products = [offers_in[product_of.get(offer)] for offer in pair]
        seen = item.pk, curator.pk, pair, products, latest.get(item_key(*pair))
        return salted_hmac(__name__, repr(seen), algorithm="sha256").hexdigest()[:16]

    return {pair: seal(pair) for pair in pairs}


def settle_screen(
    *, item: ReviewItem, curator: User, sent: Sequence[str], seen: Mapping[int, stamps.Stamp]
) -> list[Decision]:
    """A candidate that changed or was settled meanwhile is left out.

    If that is the item's own, as when the product itself changed, nothing is saved.
    """
    lead = pair_of(item)
    rows = sorted(map(Row.read, sent), key=lambda row: row.pair != lead)
    if rows[0].pair != lead or not len(rows) == len({row.pair for row in rows}) <= MOST_CANDIDATES:
        raise _unreadable()
    offer_ids = {offer for row in rows for offer in row.pair}
    return lock_around(offer_ids, lambda: _settle(rows, item, curator, seen))


def _settle(
    rows: list[Row], item: ReviewItem, curator: User, seen: Mapping[int, stamps.Stamp]
) -> list[Decision]:
    # The same answer to the same screen is the same batch, so a retry finds it.
    batch = uuid5(NAMESPACE_OID, repr(rows))
    if repeated := list(standing_decisions(names.QUEUE).filter(batch=batch).order_by("pk")):
        return repeated
    stamps.require_unchanged([item.pk], seen)
    rows = _still_open(rows, item, curator)
    if not rows or rows[0].pair != pair_of(item):
        raise stamps.Outdated(gettext("The products changed, or were decided on, meanwhile."))
    _require_consistent([row.pair for row in rows if row.verdict == names.SAME])
    items = _items_for([row.pair for row in rows], priority=item.priority)
    decisions = [
        Decision(
            item=items[item_key(*row.pair)],
            curator=curator,
            verdict=row.verdict,
            detail=row.detail,
            batch=batch,
            at_desk=True,
        )
        for row in rows
    ]
    return services.settle(queue_for(names.QUEUE), decisions)


def _still_open(rows: list[Row], item: ReviewItem, curator: User) -> list[Row]:
    seals = seals_of([row.pair for row in rows], item=item, curator=curator)
    rows = [row for row in rows if row.seal == seals[row.pair]]
    members = Offer.objects.filter(product__offers__in=item.offers).values_list("pk", flat=True)
    closed = np.isin(product_keys(keys_of([row.pair for row in rows])), closed_links(set(members)))
    return [row for row, is_closed in zip(rows, closed, strict=True) if not is_closed]


def _require_consistent(same: list[OfferPair]) -> None:
    """The ticked candidates all become one product, so no two may have been decided to differ."""
    offers = Offer.objects.filter(pk__in={offer for pair in same for offer in pair})
    titles = dict(offers.values_list("product", "title"))
    apart = decided_apart(list(titles))
    for two in combinations(titles, 2):
        if keys_of([two])[0] in apart:
            clash = explain_contradiction(*(f"“{titles[each]}”" for each in two), same=True)
            advice = gettext("Untick one of them, or first merge the two on a product’s page.")
            raise Refused(f"{clash} {advice}")


def _items_for(pairs: list[OfferPair], *, priority: float) -> dict[str, ReviewItem]:
    """Candidates that were not open get an item, which an undo leaves beside the screen's own."""
    by_key = {item_key(*pair): pair for pair in pairs}
    are_open = set(open_items(names.QUEUE).filter(key__in=by_key).values_list("key", flat=True))
    lefts = [pair[0] for pair in pairs]
    stored = rows_touching(Pair.objects.all(), lefts, "probability")
    scores = {row[:2]: row[2] for row in stored}
    categories = dict(Offer.objects.filter(pk__in=lefts).values_list("pk", "category"))
    proposals = [
        proposal_for(
            *pair, priority=priority, score=scores.get(pair, 0), category=categories[pair[0]]
        )
        for key, pair in by_key.items()
        if key not in are_open
    ]
    services.propose(kind=names.QUEUE, proposals=proposals)
    items = ReviewItem.objects.filter(kind=names.QUEUE, key__in=by_key, first_answer=None)
    return {item.key: item for item in items}


def _unreadable() -> Refused:
    return Refused(gettext("The answer could not be read. Reload the page."))
