"""A pair of offers as a curator sees it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from django.utils.formats import number_format
from django.utils.translation import gettext as _

from catalog.attributes.wording import column_label
from catalog.models import Condition, Offer
from matcher import names
from matcher.core.features.checks import comparable
from matcher.core.reasons import Reason, Value
from matcher.grouping.imported_groups import sides_of
from matcher.models import Judgement, Pair
from matcher.review.answers.contradictions import EARLIER_SHOWN, contradiction_of, with_offers
from matcher.review.differences import Span, mark_differences
from matcher.review.questions.items import pair_of
from matcher.selectors import explain_pair
from matcher.store.offers import ledger_around, rows_touching
from reviews.models import ReviewItem
from reviews.summaries import Subject, Summary, summarise_pairs

COMPANIONS_SHOWN = 6
# Longer values are prose, where marks would cover nearly every word.
LONGEST_MARKED_VALUE = 1000


@dataclass(frozen=True)
class Side:
    offer: Offer
    title: list[Span]
    companions: list[Offer]  # other offers in its product
    more: int  # how many of them are not shown
    dearer_by: Decimal | None  # as a share of the other side's price


@dataclass(frozen=True)
class Fact:
    name: str
    values: tuple[list[Span], list[Span]]

    @property
    def differs(self) -> bool:
        return any(span.differs for spans in self.values for span in spans)

    @property
    def agrees(self) -> bool:
        return all(self.values) and not self.differs


def present_pair(item: ReviewItem) -> dict[str, Any]:
    ids = pair_of(item)
    offers = Offer.objects.select_related("seller", "category", "product", "photo").in_bulk(ids)
    left, right = offers[ids[0]], offers[ids[1]]
    explanation = explain_pair(left.pk, right.pk)
    reasons = explanation.reasons if explanation else []
    sides = _sides(item, left, right)
    facts = compare_facts(left, right)
    if left.category and left.category == right.category:
        path = [Span(left.category.path, differs=False)]
        facts.append(Fact(_("category"), (path, path)))
    return {
        **_contradicted(*ids),
        "check": _check(item, left, right),
        "sides": sides,
        "has_companions": any(side.companions for side in sides),
        "differences": [fact for fact in facts if fact.differs],
        "agreements": [fact for fact in facts if fact.agrees],
        "one_sided": [fact for fact in facts if not all(fact.values)],
        "prices_differ": bool(left.trusted_price and right.trusted_price)
        and not _same_price(left, right),
        "price_verdict": explanation.price if explanation else None,
        "has_photo": bool(left.photo_id or right.photo_id),
        "has_description": bool(left.description or right.description),
        "blind": item.payload.get("blind", False),
        "probability": explanation.probability if explanation else item.score,
        "reasons_for": [worded(reason) for reason in reasons if reason.supports],
        "reasons_against": [worded(reason) for reason in reasons if not reason.supports],
    }


def _check(item: ReviewItem, left: Offer, right: Offer) -> str:
    """Why a product is checked, while that is still how the two offers stand."""
    fitting = (
        (names.MIXED, names.DOUBTED) if left.product_id == right.product_id else [names.DOUBLE]
    )
    return item.reason if item.reason in fitting and not item.payload.get("blind") else ""


def compare_facts(left: Offer, right: Offer) -> list[Fact]:
    """What either offer states."""
    stated = sorted(left.attributes.keys() | right.attributes.keys())
    rows = [
        (_("brand"), left.brand, right.brand),
        (_("model code"), left.mpn, right.mpn),
        (_("barcode"), left.gtin.removeprefix("0"), right.gtin.removeprefix("0")),
        *(
            (column_label(name), left.attributes.get(name, ""), right.attributes.get(name, ""))
            for name in stated
        ),
    ]
    if {left.condition, right.condition} - {"", Condition.NEW}:
        rows.append((_("condition"), left.get_condition_display(), right.get_condition_display()))
    return [
        Fact(name, (_marked(one, other), _marked(other, one)))
        for name, one, other in rows
        if one or other
    ]


def _marked(value: str, other: str) -> list[Span]:
    if other and max(len(value), len(other)) <= LONGEST_MARKED_VALUE:
        return mark_differences(value, other)
    return [Span(value, differs=bool(other) and value != other)] if value else []


def _sides(item: ReviewItem, left: Offer, right: Offer) -> list[Side]:
    companions = _companions(item, left, right)
    wanted = [pk for each in companions for pk in each[:COMPANIONS_SHOWN]]
    shown = Offer.objects.select_related("seller", "photo").in_bulk(wanted)
    return [
        Side(
            offer=offer,
            title=mark_differences(offer.title, other.title),
            companions=[shown[pk] for pk in ids[:COMPANIONS_SHOWN]],
            more=max(0, len(ids) - COMPANIONS_SHOWN),
            dearer_by=_dearer_by(offer, other),
        )
        for offer, other, ids in zip((left, right), (right, left), companions, strict=True)
    ]


def _companions(item: ReviewItem, left: Offer, right: Offer) -> tuple[list[int], list[int]]:
    """Each side's other offers. One product is dealt out by likeness, to look like two."""
    others = Offer.objects.filter(product__in=(left.product_id, right.product_id))
    members = others.exclude(pk__in=(left.pk, right.pk)).order_by("-available", "pk")
    product_of = dict(members.values_list("pk", "product"))
    on_right = {pk for pk, product in product_of.items() if product != left.product_id}
    if left.product_id == right.product_id and product_of:
        rows = rows_touching(Pair.objects.all(), (left.pk, right.pk), "probability")
        scores = defaultdict(float, {frozenset(row[:2]): row[2] for row in rows})
        on_right = {
            pk
            for pk in product_of
            if scores[frozenset((pk, right.pk))] > scores[frozenset((pk, left.pk))]
        }
        put_left, put_right = sides_of(item, product_of)
        on_right = on_right.difference(put_left).union(put_right)
    on_left = [pk for pk in product_of if pk not in on_right]
    return on_left, [pk for pk in product_of if pk in on_right]


def _contradicted(left: int, right: int) -> dict[str, Any]:
    # A pair that is shown for a second opinion must not tell of the first.
    if Judgement.objects.filter(left=left, right=right).exists():
        return {}
    if (found := contradiction_of(left, right)) is None:
        return {}
    impossible = ledger_around((left, right)).settles(left, right)
    alike = [found.verdict, names.VARIANT] if found.verdict == names.DIFFERENT else [found.verdict]
    return {
        "contradiction": found,
        "earlier": with_offers(found.decisions[:EARLIER_SHOWN]),
        "earlier_count": len(found.decisions),
        "ruled_out": alike if impossible else [],
    }


def worded(reason: Reason) -> str:
    def local(value: Value) -> str:
        if isinstance(value, float):
            return number_format(round(value, 1), 1, force_grouping=True)
        *first, last = [value] if isinstance(value, str) else value
        named = {"first": ", ".join(first), "last": last}
        return _("%(first)s and %(last)s") % named if first else last

    values = dict(reason.values)
    if isinstance(columns := values.get("names"), list):
        values["names"] = [*map(column_label, columns)]
    return _(reason.message) % {name: local(value) for name, value in values.items()}


def _same_price(left: Offer, right: Offer) -> bool:
    return left.price == right.price and comparable(left.currency, right.currency)


def _dearer_by(offer: Offer, other: Offer) -> Decimal | None:
    price, other_price = offer.trusted_price, other.trusted_price
    if not (price and other_price and comparable(offer.currency, other.currency)):
        return None
    return price / other_price - 1 if price > other_price else None


def summarise_matches(items: Sequence[ReviewItem]) -> dict[int, Summary]:
    pairs = {item.pk: pair_of(item) for item in items}
    return {
        pk: Summary((_against(*pair.subjects), _against(*reversed(pair.subjects))))
        for pk, pair in summarise_pairs(pairs).items()
    }


def _against(one: Subject, other: Subject) -> Subject:
    spans = mark_differences(one.text, other.text)
    return replace(one, marked=tuple((span.text, span.differs) for span in spans))
