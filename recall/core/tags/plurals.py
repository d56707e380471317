"""Which of a catalog's words are the plurals of others."""

from collections.abc import Container

import numpy as np
from scipy.sparse import csr_array, diags_array

from recall.core.sparse import Ints
from recall.core.tags.vocabulary import Origin, rarity
from recall.core.tags.words import singulars

# A word is not another's plural if both are this common, and their products' kinds this unlike.
TELLING_PRODUCTS, UNLIKE = 4, 0.15


def singular(key: str, known: Container[str], apart: Container[str] = ()) -> str:
    return " ".join(
        next((form for form in singulars(word) if form in known and word not in apart), word)
        for word in key.split(" ")
    )


def false_plurals(keys: list[str], weights: csr_array, counts: Ints, origins: Ints) -> set[str]:
    """The words that only look like another's plural, as the Portuguese "cores" does of "core"."""
    places = {key: term for term, key in enumerate(keys)}
    pairs = []
    for term in np.flatnonzero(counts >= TELLING_PRODUCTS).tolist():
        forms = [places[form] for form in singulars(keys[term]) if form in places]
        if forms and counts[forms[0]] >= TELLING_PRODUCTS:
            pairs.append((term, forms[0]))
    kinds = np.flatnonzero(origins == Origin.CATEGORY)
    if not (pairs and len(kinds)):
        return set()
    filed = weights[:, kinds] @ diags_array(rarity(counts[kinds], weights.shape[0]))
    one, other = (weights[:, list(terms)].T @ filed for terms in zip(*pairs, strict=True))
    lengths = np.sqrt((one**2).sum(axis=1) * (other**2).sum(axis=1))
    unlike = np.flatnonzero((one * other).sum(axis=1) < UNLIKE * lengths)
    return {keys[pairs[at][0]] for at in unlike}
