"""Whether an offer that changed is still the same goods."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from matcher.core import specs
from matcher.core.listing import Listing
from matcher.core.reading import read

SAME_TITLE_RATIO = 75


def other_goods(before: Sequence[str], after: Sequence[str]) -> bool:
    """Each is a title and a barcode. Rewording is no change of goods; another model or size is."""
    (old_title, old_barcode), (new_title, new_barcode) = before, after
    if old_barcode and new_barcode and old_barcode != new_barcode:
        return True
    if old_title == new_title:
        return False
    old, new = read(Listing(0, old_title)), read(Listing(0, new_title))
    old_specs, new_specs = specs.read_specs(old.title), specs.read_specs(new.title)
    dropped = {kind for kind, _ in old_specs - new_specs}
    added = {kind for kind, _ in new_specs - old_specs}
    if dropped & added or (dropped | added) & set(specs.IMPLIED_KINDS):
        return True
    if old_barcode and new_barcode:
        return False
    gone, come = set(old.parts) - set(new.parts), set(new.parts) - set(old.parts)
    if _has_number(gone) and _has_number(come) and old_specs - new_specs == new_specs - old_specs:
        return True
    replaced = [
        word for word in gone if not any(fuzz.partial_ratio(word, other) > 80 for other in come)
    ]
    if come and 4 * len(replaced) > len(set(old.parts)):
        return True
    return fuzz.token_set_ratio(" ".join(old.parts), " ".join(new.parts)) < SAME_TITLE_RATIO


def _has_number(runs: set[str]) -> bool:
    return any(run[0].isdigit() for run in runs)
