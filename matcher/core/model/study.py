"""Studies a catalog: groups it by the written prior, and learns its words from the groups."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from matcher.core.clustering.closure import missing_pairs
from matcher.core.features.comparer import Comparer
from matcher.core.graph import Graph, Knowledge, distinct
from matcher.core.model.lessons import read_identifiers
from matcher.core.model.pseudo_labels import guess_groups
from matcher.core.model.words.columns import learn_columns
from matcher.core.model.words.names import learn_free_wording, learn_names
from matcher.core.model.words.words import WordLearner
from matcher.core.offer import PlainOffer
from matcher.core.text.bagged import Bagged
from matcher.core.text.corpus import Corpus


@dataclass(frozen=True)
class Study:
    corpus: Corpus
    graph: Graph  # with the pairs that compare whole groups
    comparer: Comparer


def study_catalog(offers: Sequence[PlainOffer], graph: Graph, known: Knowledge) -> Study:
    bags = Bagged(offers)
    corpus = Corpus.describe(offers, bags=bags)
    vocabulary = learn_names(offers, corpus)
    comparer = Comparer(offers, replace(corpus, vocabulary=vocabulary), bags)
    features = comparer.compare(graph.left, graph.right).features
    known = read_identifiers(comparer, graph, features)[1].added_to(known, graph)
    guess = guess_groups(graph, features, known)
    groups, labels = guess.groups, known.labels(graph.left, graph.right)
    vocabulary = WordLearner(comparer.wording.aligner, graph, features, groups, labels).learn(
        vocabulary
    )
    vocabulary = learn_columns(vocabulary, comparer.columns, graph, features, groups)
    vocabulary = replace(vocabulary, free_wording=learn_free_wording(graph, features, groups))
    corpus = replace(Corpus.describe(offers, groups, bags), vocabulary=vocabulary)
    wider = distinct(np.r_[graph.keys, missing_pairs(graph, guess.probabilities, groups)])
    return Study(corpus, replace(graph, keys=wider), comparer.under(corpus))
