"""Whether an offer that changed is still the same product."""

from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz import fuzz

from catalog.attributes import specs
from matcher.core.offer import PlainOffer
from matcher.core.text.reading import read

SAME_TITLE_RATIO = 75
SAME_WORD_RATIO = 80


def is_other_product(before: Sequence[str], after: Sequence[str]) -> bool:
    """Each is a title and a barcode. Rewording is no change; another model or size is."""
    (old_title, old_barcode), (new_title, new_barcode) = before, after
    if old_barcode and new_barcode and old_barcode != new_barcode:
        return True
    if old_title == new_title:
        return False
    old, new = read(PlainOffer(0, old_title)), read(PlainOffer(0, new_title))
    old_specs, new_specs = specs.read_specs(old.title), specs.read_specs(new.title)
    dropped = {kind for kind, _ in old_specs - new_specs}
    added = {kind for kind, _ in new_specs - old_specs}
    if dropped & added or (dropped | added) & set(specs.IMPLIED_KINDS):
        return True
    old_runs, new_runs = _without_measures(old.tokens), _without_measures(new.tokens)
    gone, come = old_runs - new_runs, new_runs - old_runs
    if _has_number(gone) and _has_number(come):
        return True
    if old_barcode and new_barcode:
        return False
    replaced = [word for word in gone if not any(_respelled(word, other) for other in come)]
    if come and 4 * len(replaced) > len(set(old.tokens)):
        return True
    titles = (" ".join(runs) for runs in (old_runs or old.tokens, new_runs or new.tokens))
    return fuzz.token_set_ratio(*titles) < SAME_TITLE_RATIO


def _without_measures(runs: list[str]) -> set[str]:
    """Measures are compared as specs, where 1 TB is 1000 GB."""
    measured = {
        place
        for at, (number, unit) in enumerate(pairwise(runs))
        if specs.is_measure(f"{number} {unit}")
        for place in (at, at + 1)
    }
    return {run for at, run in enumerate(runs) if at not in measured}


def _respelled(word: str, other: str) -> bool:
    # A letter or two are found inside almost any word.
    return min(len(word), len(other)) > 2 and fuzz.partial_ratio(word, other) > SAME_WORD_RATIO


def _has_number(runs: set[str]) -> bool:
    return any(run[0].isdigit() for run in runs)
