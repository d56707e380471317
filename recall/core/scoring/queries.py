"""From what a shopper typed to tags."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from common.arrays import Floats
from recall.core.graph.network import Network
from recall.core.sparse import Ints
from recall.core.tags.vocabulary import Origin
from recall.core.tags.words import measures_meant, name_key, read_terms

QUERY_TERMS = 40
# Of a measure that a query's bare number may mean.
GUESS_WEIGHT = 0.15


def tags_named(network: Network, texts: Sequence[str]) -> tuple[Ints, Floats]:
    """The tags that the texts name, each weighted by its rarity."""
    vocabulary, found = network.vocabulary, set()
    for text in texts:
        # As in "Patterson, James".
        if _is_whole_name(network, turned := " ".join(name_key(text).split()[::-1])):
            text = turned
        terms = list(islice(read_terms(text), QUERY_TERMS))
        if _is_whole_name(network, name_key(text)):
            terms = []
        apart = {w for t in terms if _is_whole_name(network, t.key) for w in t.parts or ()}
        terms = [term for term in terms if term.key not in apart]
        keys = name_key(text), *(term.key for term in terms)
        found |= {*map(network.find_key, keys)} - {None}
        words = [term.key for term in terms if not term.parts]
        for word in words:
            # Beside other words, a known one is seldom meant as somebody's name.
            if len(words) == 1 or network.find_key(word) is None:
                found.update(vocabulary.phrases_with(word)[:QUERY_TERMS])
    tags = np.array(sorted(tag for tag in found if tag is not None), np.int32)
    guesses = {vocabulary.positions.get(key) for text in texts for key in measures_meant(text)}
    guessed = np.array(sorted(tag for tag in guesses - found if tag is not None), np.int32)
    weights = np.r_[vocabulary.rarity[tags], GUESS_WEIGHT * vocabulary.rarity[guessed]]
    return np.r_[tags, guessed], weights


def _is_whole_name(network: Network, key: str) -> bool:
    """The words of an author's name, or of a curator's, need not be those of its products."""
    tag, origins = network.find_key(key), network.vocabulary.origins
    return network.is_new_name(key) or (tag is not None and origins[tag] == Origin.AUTHOR)
