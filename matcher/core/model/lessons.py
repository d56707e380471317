"""What a catalog's pairs can teach: answers, imported products and identifiers."""

from dataclasses import dataclass

import numpy as np

from common.arrays import Flags, Floats, Ints
from matcher.core.candidates.rare_terms import CandidateIndex, index_arrays, pack_terms
from matcher.core.features.comparer import Comparer
from matcher.core.features.conflicts import VETOES, conflict_levels, has_any
from matcher.core.graph import Graph, Knowledge, distinct_keys
from matcher.core.model.answers import SUSPECT_WEIGHT, Answers, find_suspects, spread_answers
from matcher.core.model.identifiers import Customs, Identified
from matcher.core.model.proof import find_explained
from matcher.core.model.screening import without_suspects
from matcher.core.offer import Features

RANDOM_PAIRS = 2000
# From this many known pairs on, with this many of each kind, they replace the pseudo-labels.
MANY_LABELS, MANY_OF_EACH = 1000, 100


@dataclass(frozen=True)
class Lessons:
    """The arrays have an entry for each pair. A label is NaN where there is none."""

    trusted: Knowledge  # with identifiers, and without the imported offers that seem misplaced
    customs: Customs
    explained: Ints  # the findings of the texts alone
    acts: Ints  # shared by the answers that were given as one
    products: Ints  # one of the known products of the pair, or of its act
    labels: Floats
    weights: Floats  # less than 1 for an answer that is part of an act, or that may be a slip
    implied: Flags  # the label follows from answers about other pairs
    disputed: Flags  # the label rests on such an imported offer
    inferred: Flags  # the label rests on identifiers
    held_back: Flags  # the label rests on an identifier that was not trusted to merge the pair
    findable: Flags  # the pair would be compared if nothing were known


def gather_lessons(
    comparer: Comparer,
    graph: Graph,
    features: Features,
    given: Knowledge,
    answers: Answers | None = None,
) -> Lessons:
    customs, identified = read_identifiers(comparer, graph, features)
    labels = identified.added_to(given, graph).labels(graph.left, graph.right)
    findable = np.ones(len(labels), bool)
    if not np.isnan(labels).all() or (customs.own_titles and identified.held_back.any()):
        index = CandidateIndex(index_arrays([pack_terms(each) for each in comparer.offers]))
        findable = np.isin(
            graph.keys, distinct_keys(index.search_texts(np.arange(len(graph.sellers))))
        )
    return draw_lessons(graph, features, given, answers or Answers(), customs, findable=findable)


def draw_lessons(
    graph: Graph,
    features: Features,
    given: Knowledge,
    answers: Answers,
    customs: Customs,
    *,
    findable: Flags,
) -> Lessons:
    """As `gather_lessons`, where what takes the offers' texts has been found before."""
    findings = customs.find(features)
    identified = Identified.judge(graph, findings)
    known = identified.added_to(given, graph)
    trusted = without_suspects(graph, features, known)
    labels = known.labels(graph.left, graph.right)
    disputed = ~np.isnan(labels) & np.isnan(trusted.labels(graph.left, graph.right))

    # Leaving these out, and not their like with other barcodes, would overstate their conflicts.
    held_back = (
        identified.held_back & ~has_any(features, VETOES) & np.isnan(labels) & customs.own_titles
    )
    labels[held_back] = 1
    inferred = np.isin(graph.keys, np.r_[known.linked, known.unlinked]) | held_back
    imported = (known.imported[graph.left] > 0) & (known.imported[graph.right] > 0)

    # Pairs that were compared only as known matches would teach that unlike offers match.
    decided = known.decided(graph.keys)
    labels[~(decided | ((inferred | imported) & findable))] = np.nan

    acts = answers.acts_of(graph.keys)
    products = np.full(len(acts), len(graph.sellers))
    np.minimum.at(products, acts, np.minimum(known.groups[graph.left], known.groups[graph.right]))
    explained = find_explained(features)
    suspects = find_suspects(
        np.where(decided, labels, np.nan),
        findings | explained,
        conflict_levels(features),
        products[acts],
    )
    suspects &= ~np.isin(graph.keys, answers.seconded)
    weights = np.where(suspects, SUSPECT_WEIGHT, 1) / np.bincount(acts)[acts]
    spread, shares = spread_answers(graph, given, weights)
    implied = (shares > 0) & np.isnan(labels) & findable
    implied &= np.count_nonzero(implied | ~np.isnan(labels)) < MANY_LABELS
    labels[implied], weights[implied] = spread[implied], shares[implied]
    return Lessons(
        trusted=trusted,
        customs=customs,
        explained=explained,
        acts=acts,
        products=products[acts],
        labels=labels,
        weights=weights,
        implied=implied,
        disputed=disputed,
        inferred=inferred,
        held_back=held_back,
        findable=findable,
    )


def read_identifiers(
    comparer: Comparer, graph: Graph, features: Features
) -> tuple[Customs, Identified]:
    one, other = np.random.default_rng(0).integers(len(graph.sellers), size=(2, RANDOM_PAIRS))
    by_chance = comparer.compare(one[one != other], other[one != other]).features
    customs = Customs.learn(graph, features, by_chance)
    return customs, Identified.judge(graph, customs.find(features))
