"""Narrows a crash down to the items that cause it, each by itself."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from common.bulk import batches

AT_ONCE = 2000
# More than this in one search are hardly the items' fault. The next search finds the rest.
MOST_CULPRITS = 50

# Returns the error, or nothing if all went well.
Trial = Callable[[Sequence[int]], str]


def culprits(trial: Trial, suspects: Sequence[int], *, witnesses: Sequence[int]) -> dict[int, str]:
    """Each culprit's error. None unless something passes: a fault of the engine's fails them all.

    `witnesses` are items that have passed before.
    """
    passed = False

    def search(items: Sequence[int]) -> Iterator[tuple[int, str]]:
        nonlocal passed
        if not (error := trial(items)):
            passed = True
        elif len(items) == 1:
            yield items[0], error
        else:
            yield from search(items[: len(items) // 2])
            yield from search(items[len(items) // 2 :])

    failing = chain.from_iterable(map(search, batches(suspects, AT_ONCE)))
    found = dict(islice(failing, MOST_CULPRITS))
    if found and not passed:
        others = [item for item in (*witnesses, *suspects[-1:]) if item not in found]
        passed = any(not trial([item]) for item in others)
    return found if passed else {}
