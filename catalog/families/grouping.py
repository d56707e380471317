"""Which products form a family, on which axes, and under which id. Plain values in and out."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import combinations, pairwise, product, starmap
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from catalog.attributes.names import AXES
from catalog.attributes.specs import is_measure
from catalog.attributes.values import AXIS_WORDS, Value, conflict
from catalog.records.texts import words_of
from catalog.text import fold

MOST_VARIANTS = 250
# The title is kept among a product's attributes, under a name that no attribute can have. Its key
# has the words that most of the product's titles have, a bar, and then all but their stray words.
TITLE = ""
# The axis of variants that differ in nothing but words of their titles.
WORDING = "variant"
# Products that differ in one of these are more than variants, whatever else is alike.
_OF_THE_MODEL = ("pack", "volume", "edition", "author", "model", "power")
_NO_AXES = (TITLE, "part_number")
_MOST_FURTHER_AXES, _MOST_WORDS = 3, 300
_STRAY_BELOW, _NAME_WORDS, _A_SWAP = 0.2, 5, 3
# The codes of one model's variants differ in so many characters at most.
_CODE, _VARIANT_LETTERS = re.compile(r"(?=.{6})[a-z]+\d+[a-z\d]*"), 2
_MODEL_NUMBER = re.compile(r"[a-z]?\d\d?|\d\d?[a-fh-z]")
_WORD = re.compile(r"[^\W_]+(?:[-.,][^\W_]+)*")

Values = Mapping[str, Value]
# The products on each side of a curator's join or parting. A join has one side.
Act = Sequence[Collection[int]]


class Evidence(NamedTuple):
    acts: list[Act]  # the newest first
    # Those that a curator's answer or a seller says are variants.
    stated: list[Collection[int]]
    # Two that the matcher would take for one, were it not for such words as a colour.
    alike: list[tuple[int, int]]


def differ(one: Values, other: Values, names: Iterable[str]) -> bool:
    both = (name for name in names if name in one and name in other)
    return any(conflict(one[name].key, other[name].key) for name in both)


def title_value(title: str, titles: Collection[str]) -> Value:
    """`titles` are those of the product's offers."""
    uses = Counter(word for each in titles for word in words_of(each) if word not in AXIS_WORDS)
    words = [word for word in uses if word.isalpha() or word.isdigit()]
    # "5" is found in "5a" and in "15", which are other models.
    numbers = Counter(f"<{word}>" for each in titles for word in _model_numbers(each))
    uses += numbers
    said = sorted(word for word in (*words, *numbers) if uses[word] >= _STRAY_BELOW * len(titles))
    usual = (word for word in said if uses[word] > max(len(titles) / 2, 1))
    return Value(f"{' '.join(usual)}|{' '.join(said[:_MOST_WORDS])}", title)


def _model_numbers(title: str) -> set[str]:
    return set(filter(_is_model_number, fold(title).split()[:_NAME_WORDS]))


def _is_model_number(word: str) -> bool:
    return bool(_MODEL_NUMBER.fullmatch(word)) and not is_measure(word)


def _are_one_model(one: Values, other: Values) -> bool:
    """One vague offer must not tie its product to every model that it could be short for."""
    (usual, said), (theirs, heard) = (each[TITLE].key.split("|") for each in (one, other))
    sides = (usual, heard), (theirs, said)
    return all(word in text for words, text in sides for word in words.split())


def _closest_first(
    alike: Iterable[tuple[int, int]], values: Mapping[int, Values]
) -> list[tuple[int, int]]:
    """Those that differ as variants do."""
    found = []
    for a, b in alike:
        both = values.get(a, {}), values.get(b, {})
        if differ(*both, AXES) and not differ(*both, _OF_THE_MODEL) and _are_one_model(*both):
            found.append((len(_own_words(*both)), a, b))
    return [(a, b) for _, a, b in sorted(found)]


def _own_words(one: Values, other: Values) -> set[str]:
    """Those of either title alone, but for colours, amounts and the like."""
    words, theirs = (_lines(each[TITLE].text)[0] for each in (one, other))
    return {word for word in words ^ theirs if word not in AXIS_WORDS and not is_measure(word)}


def _are_two_lines(one: Values, other: Values) -> bool:
    """As "X2" and "X2 Plus" are: only one title has the word after the number that both have. So
    are two with unlike codes, and two of one colour and size whose titles differ in a word or two.
    """
    (words, lines), (theirs, their_lines) = (_lines(each[TITLE].text) for each in (one, other))
    sides = (lines, theirs), (their_lines, words)
    if any(number in said and word not in said for own, said in sides for number, word in own):
        return True
    codes = ([word for word in own if _CODE.fullmatch(word)] for own in (words, theirs))
    if min(starmap(Levenshtein.distance, product(*codes)), default=0) > _VARIANT_LETTERS:
        return True
    return not differ(one, other, AXES) and 0 < len(_own_words(one, other)) <= _A_SWAP


@lru_cache(maxsize=20_000)
def _lines(title: str) -> tuple[set[str], list[tuple[str, str]]]:
    words = _WORD.findall(fold(title))
    return set(words), [
        (number, word)
        for number, word in pairwise(words)
        if _is_model_number(number)
        and word.isalpha()
        and word not in AXIS_WORDS
        and not is_measure(f"{number} {word}")
    ]


def group_products(values: Mapping[int, Values], evidence: Evidence) -> list[list[int]]:
    """The families among these products. The stronger evidence is followed first."""
    groups = {key: {key} for key in values}
    apart: dict[int, set[int]] = defaultdict(set)

    def join(products: Iterable[int]) -> None:
        first, *others = sorted(key for key in products if key in groups) or [0]
        for other in others:
            own, theirs = groups[first], groups[other]
            is_free = own is not theirs and len(own) + len(theirs) <= MOST_VARIANTS
            if is_free and not any(apart[key] & own for key in theirs):
                own |= theirs
                groups.update(dict.fromkeys(theirs, own))

    for sides in evidence.acts:
        for one, other in combinations(sides, 2):
            for own, theirs in (one, other), (other, one):
                for key in own:
                    apart[key].update(theirs)
        for side in sides:
            join(side)
    for products in evidence.stated:
        join(products)
    for a, b in _closest_first(evidence.alike, values):
        ends = product(*([values[key] for key in groups[end]] for end in (a, b)))
        if groups[a] is not groups[b] and not any(starmap(_are_two_lines, ends)):
            join((a, b))
    return [sorted(group) for key, group in groups.items() if len(group) > 1 and key == min(group)]


def of_one_model(products: Collection[int], values: Mapping[int, Values]) -> list[int]:
    """Those of a seller's group that share a word with most of it. Some send one id for all."""
    words = {key: set(_words(values[key][TITLE].text)) for key in products if key in values}
    uses = Counter(word for own in words.values() for word in own)
    return [key for key, own in words.items() if any(2 * uses[word] > len(words) for word in own)]


def axes_of(members: Mapping[int, Values], stated: Sequence[Collection[int]]) -> dict[int, Values]:
    """Each member's values on the axes. Those that are `stated` to be variants are told apart by
    any attribute, or else by their titles.
    """
    own = {key: dict(values) for key, values in members.items()}
    pairs = {pair for some in stated for pair in combinations(sorted(own.keys() & some), 2)}

    def varies(name: str) -> bool:
        keys = {values[name].key for values in own.values() if name in values}
        return any(conflict(*two) for two in combinations(keys, 2))

    def told_by(names: Sequence[str]) -> set[tuple[int, int]]:
        return {(a, b) for a, b in pairs if differ(own[a], own[b], names)}

    axes = list(filter(varies, AXES))
    pairs -= told_by(axes)
    others = sorted({name for values in own.values() for name in values}.difference(_NO_AXES))
    for _ in range(_MOST_FURTHER_AXES):
        best = max(others, key=lambda name: len(told_by([name])), default=None) if pairs else None
        if best and (told := told_by([best])):
            axes.append(best)
            pairs -= told
    if pairs and not axes:
        axes.append(WORDING)
        titles = {key: _words(values[TITLE].text) for key, values in own.items()}
        shared = set.intersection(*map(set, titles.values()))
        for key, words in titles.items():
            if rest := {word: text for word, text in words.items() if word not in shared}:
                own[key][WORDING] = Value(" ".join(sorted(rest)), " ".join(rest.values()))
    _spell_alike(own.values(), axes)
    return {key: {n: values[n] for n in axes if n in values} for key, values in own.items()}


def choose_ids(
    groups: Sequence[Sequence[int]], claims: Sequence[Mapping[int, str]]
) -> list[str | None]:
    """An id goes to the group with most of the products that claim it. The first claims count
    first. None where a new one is needed.
    """
    ids: list[str | None] = [None] * len(groups)
    taken = set()
    for claimed in claims:
        votes = Counter(
            (place, claimed[key])
            for place, group in enumerate(groups)
            for key in group
            if claimed.get(key)
        )
        for (place, family), _ in votes.most_common():
            if ids[place] is None and family not in taken:
                ids[place] = family
                taken.add(family)
    return ids


def _spell_alike(members: Collection[dict[str, Value]], axes: Sequence[str]) -> None:
    """A selector must not offer both "Black" and "Preto"."""
    for name in axes:
        first: dict[str, Value] = {}
        for values in members:
            if name in values:
                values[name] = first.setdefault(values[name].key, values[name])


def _words(title: str) -> dict[str, str]:
    return {fold(word): word for word in _WORD.findall(title)}
