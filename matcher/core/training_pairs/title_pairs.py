"""Training pairs for the text siamese: offers as they are, and titles altered on purpose."""

import random
import string
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from common.arrays import Flags, Floats, Ints

Title = list[str]

FEWEST_ALTERED, MOST_ALTERED = 300, 2000
VALIDATION_SHARE = 0.15


@dataclass(frozen=True)
class TitlePairs:
    titles: list[Title]
    left: Ints
    right: Ints
    labels: Floats
    weights: Floats
    validation: Flags


def made_wrong(title: Title, *, counts: Counter[str], other: Title, rng: random.Random) -> Title:
    """The title with another number or, failing that, with its rarest words from another title."""
    numbered = [at for at, word in enumerate(title) if any(map(str.isdigit, word))]
    wrong = list(title)
    if numbered and rng.random() < 0.7:
        at = min(numbered, key=lambda at: counts[title[at]])
        place = rng.choice([place for place, char in enumerate(title[at]) if char.isdigit()])
        digit = rng.choice(string.digits.replace(title[at][place], ""))
        wrong[at] = title[at][:place] + digit + title[at][place + 1 :]
        return wrong
    foreign = sorted(set(other) - set(title), key=lambda word: (counts[word], word))
    rarest = sorted(range(len(title)), key=lambda at: counts[title[at]])
    for at, word in zip(rarest[:2], foreign or [title[0][::-1] + "x"], strict=False):
        wrong[at] = word
    return wrong


def reworded(title: Title, *, counts: Counter[str], rng: random.Random) -> Title:
    """The title as another seller might write it: without some common words, in another order."""
    common = sorted(title, key=lambda word: -counts[word])[: len(title) // 2]
    kept = [word for word in title if word not in common or rng.random() < 0.6] or title
    cut = rng.randrange(len(kept)) if rng.random() < 0.3 else 0
    return kept[cut:] + kept[:cut]


def title_pairs(
    titles: Sequence[Title],
    left: Ints,
    right: Ints,
    *,
    labels: Floats,
    weights: Floats,
    groups: Ints,
) -> TitlePairs:
    """The given pairs, and altered titles beside them. Validation takes whole groups of offers."""
    rng = random.Random(0)
    counts = Counter(word for title in titles for word in set(title))
    worded = [at for at, title in enumerate(titles) if title]
    sources = (
        rng.choices(worded, k=np.clip(len(left) // 8, FEWEST_ALTERED, MOST_ALTERED))
        if worded
        else []
    )
    altered, altered_labels = [], []
    for at in sources:
        title = reworded(titles[at], counts=counts, rng=rng)
        same = rng.random() < 0.4
        other = titles[rng.choice(worded)]
        altered.append(title if same else made_wrong(title, counts=counts, other=other, rng=rng))
        altered_labels.append(same)
    left = np.r_[left, sources].astype(np.int64)
    held_out = np.random.default_rng(0).random(len(titles)) < VALIDATION_SHARE
    return TitlePairs(
        titles=[*titles, *altered],
        left=left,
        right=np.r_[right, len(titles) + np.arange(len(altered))].astype(np.int64),
        labels=np.r_[labels, altered_labels].astype(np.float32),
        weights=np.r_[weights, np.full(len(altered), 0.3)].astype(np.float32),
        validation=held_out[groups[left]],
    )
