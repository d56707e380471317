"""A product and its candidates as a curator sees them."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from access.models import User
from catalog.models import Offer
from matcher.review.differences import Span, mark_differences
from matcher.review.presentation import Fact, compare_facts
from matcher.review.screens.candidates import Candidate, screen_for
from matcher.review.screens.settling import seals_of
from reviews.models import ReviewItem

OTHERS_SHOWN = 3


@dataclass(frozen=True)
class Shown:
    """A product, by one of its offers."""

    offer: Offer
    others: list[Offer]
    size: int

    @property
    def more(self) -> int:
        return self.size - 1 - len(self.others)


@dataclass(frozen=True)
class Line:
    candidate: Candidate
    product: Shown
    token: str
    anchor_offer: Offer  # the other of its pair
    title: list[Span]
    anchor_title: list[Span]  # with what this candidate lacks marked
    differences: list[Fact]
    apart_from: list[int]  # the numbers of the lines that it was decided to differ from


def present_screen(item: ReviewItem, curator: User) -> dict[str, Any] | None:
    if (screen := screen_for(item, curator)) is None:
        return None
    candidates = screen.candidates
    # Taken before the offers are read, so that a change in between counts as one after it.
    seals = seals_of([each.pair for each in candidates], item=item, curator=curator)
    lead = next(each for each in candidates if each.item == item)
    heads = {screen.anchor: lead.anchor_offer} | {each.product: each.offer for each in candidates}
    members = defaultdict(list)
    listed = Offer.objects.filter(product__in=heads).order_by("-available", "pk")
    for pk, product in listed.exclude(pk__in=heads.values()).values_list("pk", "product"):
        members[product].append(pk)
    wanted = [pk for each in candidates for pk in each.pair]
    wanted += [pk for others in members.values() for pk in others[:OTHERS_SHOWN]]
    offers = (
        Offer.objects.select_related("seller", "product", "photo").defer("sent").in_bulk(wanted)
    )
    shown = {
        product: Shown(
            offers[head],
            [offers[pk] for pk in members[product][:OTHERS_SHOWN]],
            size=len(members[product]) + 1,
        )
        for product, head in heads.items()
    }
    anchor = shown[screen.anchor].offer
    numbers = {each.product: number for number, each in enumerate(candidates, 1)}
    lines = [
        Line(
            candidate=each,
            product=shown[each.product],
            token=":".join(map(str, (*each.pair, seals[each.pair]))),
            anchor_offer=offers[each.anchor_offer],
            title=mark_differences(offers[each.offer].title, anchor.title),
            anchor_title=mark_differences(anchor.title, offers[each.offer].title),
            differences=[
                fact for fact in compare_facts(anchor, offers[each.offer]) if fact.differs
            ],
            apart_from=[numbers[product] for product in each.apart_from],
        )
        for each in candidates
    ]
    return {
        "screen": "matcher/screen.html",
        "screen_answers": "matcher/screen_answers.html",
        "anchor": shown[screen.anchor],
        "lines": lines,
        "has_photo": any(each.offer.trusted_photo for each in shown.values()),
        "has_price": any(each.offer.trusted_price for each in shown.values()),
        "together": [each.item for each in candidates if each.item],
    }
