"""Invented catalogs, and the matcher's algorithms run on them without a database or networks."""

import random
from dataclasses import dataclass

import numpy as np

from matcher.core.automation.thresholds import Automation
from matcher.core.candidates.rare_terms import CandidateIndex, index_arrays, pack_terms
from matcher.core.clustering.closure import likely_groups
from matcher.core.clustering.linkage import plan_groups
from matcher.core.features.conflicts import Conflict
from matcher.core.features.networks import NETWORKS
from matcher.core.graph import Graph, Knowledge, distinct_keys
from matcher.core.model.decision import DecisionModel
from matcher.core.model.fitting import fit_decision_model
from matcher.core.model.lessons import gather_lessons
from matcher.core.model.study import study_catalog
from matcher.core.offer import PlainOffer
from matcher.core.text.vocabulary import Vocabulary

BRANDS = ["Hallmar", "Brenko", "Vostag", "Quellwerk", "Norlicht", "Tessmann", "Ulvik", "Dornau"]
THINGS = [
    "Wasserkocher",
    "Toaster",
    "Mixer",
    "Staubsauger",
    "Bohrer",
    "Lampe",
    "Waage",
    "Radio",
    "Lüfter",
    "Föhn",
]
PHRASES = [
    "leise",
    "kompakt",
    "robust",
    "Küche",
    "Haushalt",
    "Edelstahl",
    "Garantie",
    "Versand",
    "schnell",
    "günstig",
    "Angebot",
    "Technik",
    "Gerät",
    "elektrisch",
    "modern",
    "praktisch",
    "handlich",
    "sparsam",
    "Qualität",
    "Markenware",
]


def gtin(number):
    return f"040{number:011}"


def ordinary(products, *, free=False, barcoded=0.0):
    """Three sellers' offers of each product, in turn. Each model has a close relative.

    With `free`, each seller adds words of their own.
    """
    rng, offers = random.Random(0), []
    for product in range(products):
        if product % 2 == 0:
            brand, thing = rng.choice(BRANDS), rng.choice(THINGS)
            series = "".join(rng.sample("BCDFGHKLMNPRSTVX", 3)) + str(rng.randrange(100, 999))
        for seller in rng.sample(range(8), 3):
            words = [brand, thing, f"{series}{product % 2}"]
            title = " ".join([*words, *rng.sample(PHRASES, rng.randrange(6) * free)])
            code = gtin(product) if rng.random() < barcoded else ""
            offers.append(PlainOffer(seller, title, gtin=code))
    return offers


@dataclass
class Matched:
    products: np.ndarray  # under `merge_at=auto`
    likely: np.ndarray  # at even odds
    graph: Graph
    probabilities: np.ndarray
    vocabulary: Vocabulary
    model: DecisionModel
    calibrated_on: int

    def together(self, one, other):
        return self.products[one] == self.products[other]

    def probability(self, one, other):
        count = len(self.products)
        [at] = self.graph.find(np.array([one % count]), np.array([other % count]))
        return self.probabilities[at] if at >= 0 else 0


def match(offers):
    count, sellers = len(offers), np.array([offer.seller for offer in offers])
    index = CandidateIndex(index_arrays([pack_terms(offer) for offer in offers]))
    known = Knowledge(np.zeros(count, np.int64))
    study = study_catalog(
        offers, Graph(sellers, distinct_keys(index.search(np.arange(count)))), known
    )
    graph, comparer = study.graph, study.comparer
    comparison = comparer.compare(graph.left, graph.right)
    comparison = comparison.extended(dict.fromkeys(NETWORKS, np.zeros(len(graph.keys))))
    lessons = gather_lessons(comparer, graph, comparison.features, known)
    fit = fit_decision_model(graph, comparison, lessons, seen_by_networks=graph.keys < 0)
    model = DecisionModel.from_arrays(fit.model.to_arrays())
    weighed = model.weigh(comparison)
    probabilities, _ = model.verdicts(graph, weighed, known)
    clear = weighed.conflict == Conflict.NONE
    threshold = Automation.estimate(probabilities[clear], answers=fit.calibrated_on).threshold(0.99)
    products = plan_groups(
        graph,
        probabilities * clear,
        known=known,
        thresholds=np.full(count, threshold),
        relisting=model.priors.relisting_of(sellers),
    )
    return Matched(
        products,
        likely_groups(graph, probabilities, known, model.priors),
        graph,
        probabilities,
        study.corpus.vocabulary,
        model,
        fit.calibrated_on,
    )
