"""The products, as they stand or as they would be, against the true ones."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from catalog.models import Offer
from common.arrays import Ints
from common.messages import Message
from common.progress import Progress
from feeds.importing.groups import read_groups
from feeds.reports import Report
from matcher.core.quality.metrics import TrueGroups, largest_group
from matcher.evaluation.results import Evaluation, Mistake, Options, nothing_to_measure
from matcher.grouping.regrouping import plan_products
from matcher.grouping.rules import Rules
from matcher.pipeline.networks import store_text_outputs
from matcher.store.offers import Offers, id_array

AS_THEY_STAND = "as they stand"


def evaluate_groups(path: Path, options: Options, report: Report, progress: Progress) -> Evaluation:
    trials = options.trials()
    progress.stage("Reading products")
    named = read_groups(path, report, progress)
    if not named:
        raise nothing_to_measure(report)
    offers = Offers.load(id_array(named))
    numbers: dict[str, int] = {}
    alone = np.arange(len(offers.ids))
    truth = TrueGroups(
        np.array([numbers.setdefault(named[offer], len(numbers)) for offer in offers.ids.tolist()]),
        sources=alone if options.same_seller else offers.sellers,
        given=_known_groups(offers.ids) if options.leave_out_known else alone,
    )
    groupings = {AS_THEY_STAND: offers.products}
    if any(rules.uses_siamese for rules in trials.values()):
        store_text_outputs(progress)
    for name, rules in trials.items():
        progress.stage(Message("Grouping with %(name)s", name=name))
        groupings[name] = _planned(offers.ids, rules)
    metrics = {
        "kind": "groups",
        "offers": len(offers.ids),
        "true_products": len(numbers),
        "true_pairs": truth.tally(truth.products).true,
        "largest_true": largest_group(truth.products),
        "results": [
            {"name": name, **truth.tally(found).metrics(), "largest": largest_group(found)}
            for name, found in groupings.items()
        ],
    }
    return Evaluation(metrics, _mistakes(offers.ids.tolist(), truth, groupings))


def _known_groups(offer_ids: Ints) -> Ints:
    """A chain of decisions may pass through offers that the file does not list."""
    catalog = Offers.load(id_array(Offer.objects.values_list("pk", flat=True)))
    return catalog.knowledge().groups[np.searchsorted(catalog.ids, offer_ids)]


def _planned(offer_ids: Ints, rules: Rules) -> Ints:
    groups = plan_products(offer_ids=offer_ids.tolist(), rules=rules).groups
    group_of = {offer: number for number, members in enumerate(groups) for offer in members}
    return np.array([group_of[offer] for offer in offer_ids.tolist()])


def _mistakes(ids: list[int], truth: TrueGroups, groupings: dict[str, Ints]) -> Iterator[Mistake]:
    for name, found in groupings.items():
        for same, pairs in ((False, truth.wrong_pairs(found)), (True, truth.missed_pairs(found))):
            yield from (Mistake(ids[one], ids[other], same, name) for one, other in pairs)
