"""Studies a catalog: groups it by the written prior, learns its words, and does so again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from matcher.core.candidates import CandidateIndex, index_arrays, pack_terms
from matcher.core.closure import missing_pairs
from matcher.core.features.comparer import Comparer
from matcher.core.graph import Graph, Knowledge, distinct, distinct_keys
from matcher.core.listing import Features, Flags, Floats, Ints, Listing
from matcher.core.model import proof
from matcher.core.model.proof import Customs
from matcher.core.model.pseudo_labels import guess_groups, guess_labels
from matcher.core.model.screening import without_suspects
from matcher.core.model.words.columns import learn_columns
from matcher.core.model.words.names import learn_free_wording, learn_names
from matcher.core.model.words.words import WordLearner
from matcher.core.text.corpus import Corpus

ROUNDS = 2
RANDOM_PAIRS = 2000


@dataclass(frozen=True)
class Study:
    corpus: Corpus
    graph: Graph  # with the pairs that compare whole groups
    groups: Ints


@dataclass(frozen=True)
class Lessons:
    """What a catalog's pairs can teach."""

    known: Knowledge  # with trustworthy identifiers
    trusted: Knowledge  # the same, without the imported offers that seem wrongly grouped
    customs: Customs
    findable: Flags
    pseudo_labels: Floats


def study_catalog(listings: Sequence[Listing], graph: Graph, known: Knowledge) -> Study:
    corpus = Corpus.describe(listings)
    vocabulary = learn_names(listings, corpus)
    for done in range(ROUNDS):
        comparer = Comparer(listings, replace(corpus, vocabulary=vocabulary))
        features = comparer.compare(graph.left, graph.right).features
        labelled, _ = read_identifiers(comparer, graph, features, known)
        guess = guess_groups(graph, features, labelled)
        groups, labels = guess.groups, labelled.labels(graph.left, graph.right)
        idle, noisy = learn_columns(comparer.columns, graph, features, groups)
        vocabulary = replace(
            WordLearner(comparer.wording.aligner, graph, features, groups, labels).learn(
                vocabulary
            ),
            free_wording=learn_free_wording(graph, features, groups),
            idle_columns=idle,
            noisy_columns=noisy,
        )
        corpus = Corpus.describe(listings, groups)
        wider = missing_pairs(graph, guess.probabilities, groups)
        if done + 1 == ROUNDS and not np.isnan(labels).all():
            wider = np.r_[wider, _findable_keys(listings, graph, features)]
        graph = replace(graph, keys=distinct(np.r_[graph.keys, wider]))
    return Study(replace(corpus, vocabulary=vocabulary), graph, groups)


def gather_lessons(
    comparer: Comparer, graph: Graph, features: Features, known: Knowledge
) -> Lessons:
    known, customs = read_identifiers(comparer, graph, features, known)
    trusted = without_suspects(graph, features, known)
    findable = np.ones(len(graph.keys), bool)
    if not np.isnan(known.labels(graph.left, graph.right)).all():
        findable = np.isin(graph.keys, _findable_keys(comparer.listings, graph, features))
    return Lessons(known, trusted, customs, findable, guess_labels(graph, features, trusted))


def _findable_keys(listings: Sequence[Listing], graph: Graph, features: Features) -> Ints:
    """The pairs that would be compared if nothing were known.

    The others are mostly known matches, and would teach that unlike offers match.
    """
    index = CandidateIndex(index_arrays([pack_terms(listing) for listing in listings]))
    keys = distinct_keys(index.search_texts(np.arange(len(listings))))
    rows = np.flatnonzero(np.isin(graph.keys, keys))
    blind = replace(graph, keys=graph.keys[rows])
    nothing = Knowledge(np.zeros(len(listings), np.int64))
    guess = guess_groups(blind, {name: each[rows] for name, each in features.items()}, nothing)
    return np.union1d(keys, missing_pairs(blind, guess.probabilities, guess.groups))


def read_identifiers(
    comparer: Comparer, graph: Graph, features: Features, known: Knowledge
) -> tuple[Knowledge, Customs]:
    """What is known once trustworthy identifiers count as labels."""
    one, other = np.random.default_rng(0).integers(len(graph.sellers), size=(2, RANDOM_PAIRS))
    by_chance = comparer.compare(one[one != other], other[one != other]).features
    customs = Customs.learn(graph, features, proof.chance_likeness(by_chance))
    judged = proof.judge_identifiers(graph, proof.find(features, customs))
    return proof.with_identifiers(known, graph, *judged), customs
