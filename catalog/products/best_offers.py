"""The offer to show a shopper, for each condition in which a product is sold."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from django.utils.translation import gettext as _

from catalog.models import Category, Condition, Offer
from catalog.policies.services import PolicyBook

# Silence must not pay: it counts as the worst that a rival states, and as no less than these.
UNSTATED_SHIPPING_SHARE = Decimal("0.1")
UNSTATED_DELIVERY_DAYS = 14


class Weights(NamedTuple):
    price: Decimal
    shipping: Decimal
    delivery: Decimal  # for each day, as a share of the lowest price


@dataclass(frozen=True)
class Bid:
    """An offer's weighted costs, in its currency."""

    offer: Offer
    price: Decimal
    shipping: Decimal
    delivery: Decimal

    @property
    def total(self) -> Decimal:
        return self.price + self.shipping + self.delivery


@dataclass(frozen=True)
class Contest:
    """The offers of one condition that can be bought, the best first."""

    condition: str
    bids: list[Bid]

    @property
    def condition_label(self) -> str:
        return str(Condition(self.condition).label)

    @property
    def winner(self) -> Offer:
        return self.bids[0].offer

    @property
    def rests_on_assumptions(self) -> bool:
        return any(_unstated(bid.offer) for bid in self.bids[:2])

    @property
    def reason(self) -> str:
        if len(self.bids) == 1:
            return _("No other offer competes with it.")
        best, second = self.bids[:2]
        if best.total == second.total:
            if _unstated(best.offer) < _unstated(second.offer):
                return _("Level with the next best, and states more of its terms.")
            return _("Level with the next best, and was listed first.")
        leads = {
            _("price"): second.price - best.price,
            _("shipping"): second.shipping - best.shipping,
            _("delivery time"): second.delivery - best.delivery,
        }
        ahead = _listed([name for name, lead in leads.items() if lead > 0])
        if behind := [name for name, lead in leads.items() if lead < 0]:
            said = _("Beats the next best on %(ahead)s, which outweighs %(behind)s.")
            return said % {"ahead": ahead, "behind": _listed(behind)}
        return _("Beats the next best on %(ahead)s.") % {"ahead": ahead}


def _listed(names: list[str]) -> str:
    *first, last = names
    return (
        _("%(first)s and %(last)s") % {"first": ", ".join(first), "last": last} if first else last
    )


def competing(offers: Iterable[Offer]) -> list[Offer]:
    """Without suspended sellers' offers. Select `seller` with them."""
    return [offer for offer in offers if offer.seller.suspended_at is None]


def best_offers(
    offers: Iterable[Offer], policies: PolicyBook, filed_in: Category | None = None
) -> list[Contest]:
    """One contest for each condition, from new to used.

    The weights are those of the product's category or, without one, of the first offer's.
    """
    offers = list(offers)
    places = (offer.category_id for offer in offers)
    category = filed_in.pk if filed_in else next(filter(None, places), None)
    weights = Weights(
        *(Decimal(str(policies.value(f"{name}_weight", category))) for name in Weights._fields)
    )
    buyable = defaultdict(list)
    for offer in sorted(offers, key=lambda offer: offer.pk):
        if _is_buyable(offer):
            buyable[offer.condition or Condition.NEW.value].append(offer)
    return [
        Contest(condition, _ranked(_in_main_currency(buyable[condition]), weights))
        for condition in Condition.values
        if condition in buyable
    ]


def best_offer(
    offers: Iterable[Offer], policies: PolicyBook, filed_in: Category | None = None
) -> Offer | None:
    """The winner in the best condition that is on sale."""
    offers = list(offers)
    if len(buyable := list(filter(_is_buyable, offers))) < 2:
        return next(iter(buyable), None)
    return best_offers(offers, policies, filed_in)[0].winner


def _is_buyable(offer: Offer) -> bool:
    return offer.available and bool(offer.trusted_price)


def _in_main_currency(offers: list[Offer]) -> list[Offer]:
    currencies = Counter(offer.currency for offer in offers)
    currency = max(currencies, key=lambda code: (currencies[code], bool(code)))
    return [offer for offer in offers if offer.currency == currency]


def _ranked(offers: list[Offer], weights: Weights) -> list[Bid]:
    lowest = min(offer.price for offer in offers if offer.price)
    dearest = max(
        lowest * UNSTATED_SHIPPING_SHARE, *(o.shipping_price or Decimal() for o in offers)
    )
    slowest = max(UNSTATED_DELIVERY_DAYS, *(offer.delivery_days or 0 for offer in offers))
    bids = []
    for offer in offers:
        shipping = dearest if offer.shipping_price is None else offer.shipping_price
        days = slowest if offer.delivery_days is None else offer.delivery_days
        bids.append(
            Bid(
                offer,
                price=weights.price * (offer.price or 0),
                shipping=weights.shipping * shipping,
                delivery=weights.delivery * days * lowest,
            )
        )
    return sorted(bids, key=lambda bid: (bid.total, _unstated(bid.offer)))


def _unstated(offer: Offer) -> int:
    return (offer.shipping_price is None) + (offer.delivery_days is None)
