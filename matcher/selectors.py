"""What pages ask of the matcher."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from django.db.models import F, Q

from catalog.families.selectors import family_of
from catalog.models import Offer
from catalog.policies.services import load_policies
from catalog.selectors import counted
from engines.versions.cache import opened
from engines.versions.files import CorruptModel
from engines.versions.selectors import active_version
from matcher import names
from matcher.core.automation.cells import Cell, Kind
from matcher.core.automation.thresholds import ANYWHERE
from matcher.core.features.checks import PriceVerdict, check_offer_price
from matcher.core.features.comparer import Comparer
from matcher.core.features.networks import network_features
from matcher.core.model.decision import EXPLAINED
from matcher.core.reasons import Reason, give_reasons
from matcher.engine import ENGINE
from matcher.grouping.rules import Rules
from matcher.models import Judgement, Pair
from matcher.store.named_products import naming_sides
from matcher.store.offers import id_array, keys_of, load_offers
from matcher.store.pair_table import OUTPUTS
from matcher.store.stored_models import Models

PAIRS_PER_PRODUCT = 25


@dataclass(frozen=True)
class Explanation:
    probability: float
    reasons: list[Reason]
    price: PriceVerdict | None


@dataclass(frozen=True)
class Link:
    left_id: int
    right_id: int
    probability: float | None
    confirmed: bool


def unscored_offers() -> int:
    return ENGINE.unscored().filter(is_reverted=False).count()


def automatic_threshold(rules: Rules | None = None) -> float | None:
    """The lowest from which `merge_at=auto` now merges anywhere; None if it merges nothing."""
    rules = rules or Rules()
    automation, target = rules.automation, rules.policies.value("target_precision")
    departments = automation.departments or {ANYWHERE.department}
    cells = (Cell(department, kind) for department in departments for kind in Kind)
    return min(filter(None, (automation.threshold(target, cell) for cell in cells)), default=None)


def product_links(offer_ids: Collection[int]) -> list[Link]:
    inside = {"left__in": offer_ids, "right__in": offer_ids}
    scores = Pair.objects.filter(**inside).values_list("left", "right", "probability")
    probabilities = {(left, right): probability for left, right, probability in scores}
    confirmed = set(Judgement.objects.filter(same=True, **inside).values_list("left", "right"))
    return [
        Link(*pair, probabilities.get(pair), pair in confirmed)
        for pair in sorted({*probabilities, *confirmed})
    ]


def likeliest_products(product_id: int, *, limit: int) -> list[int]:
    """The other products that the model finds most like this one, the likeliest first.

    Its other variants are not among them.
    """
    family = family_of(product_id)
    unwanted = {
        product_id,
        *(k for k, at in family.items() if at.is_other_variant(family[product_id])),
    }
    own = Offer.objects.filter(product=product_id).values("pk")
    pairs = Pair.objects.filter(Q(left__in=own) | Q(right__in=own)).order_by("-probability")
    apart = pairs.exclude(left__product=F("right__product"))
    rows = apart.values_list("left__product", "right__product")[: limit * PAIRS_PER_PRODUCT]
    return list(dict.fromkeys(pk for two in rows for pk in two if pk not in unwanted))[:limit]


def explain_pair(left_id: int, right_id: int) -> Explanation | None:
    offer_ids = id_array((left_id, right_id))
    pair = Pair.objects.filter(left=offer_ids[0], right=offer_ids[-1]).first()
    version = active_version(names.DECISION_MODEL)
    if pair is None or version is None:
        return None
    models = opened(Models, version)
    try:
        corpus, decision = models.corpus, models.decision
    except CorruptModel:
        return None  # curators go on without the reasons, until a run has replaced the model
    left, right = offers = load_offers(offer_ids)
    named = naming_sides(keys_of([pair.pair]), offer_ids)
    features = Comparer(offers, corpus).compare(np.array([0]), np.array([1]), named=named).features
    features |= network_features({name: np.array([getattr(pair, name)], float) for name in OUTPUTS})
    reasons = give_reasons(
        left,
        right,
        values={name: float(values[0]) for name, values in features.items()},
        weights=decision.contributions(features),
        rivalry=pair.rivalry,
        identified=pair.probability > EXPLAINED,
    )
    return Explanation(pair.probability, reasons, _price_verdict(*offer_ids.tolist()))


def _price_verdict(older: int, newer: int) -> PriceVerdict | None:
    """The newer offer's price against those of the older one's product."""
    product = counted().filter(product__offers=older).exclude(pk=newer)
    [offer] = load_offers(id_array([newer]))
    others = load_offers(id_array(product.values_list("pk", flat=True)))
    return check_offer_price(
        offer, others, band=load_policies().value("price_band", offer.category)
    )
