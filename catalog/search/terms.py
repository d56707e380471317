"""What a typed query asks of an offer's search text."""

import re
from collections.abc import Iterable

from django.db.models import Q

from catalog.text import MOST_SEARCH_WORDS, fold

# The spellings of one word. Any of them will do.
Term = tuple[str, ...]

_GAP = re.compile(r"""[\s;"“”„«»()\[\]{}!?|、。]+|,(?![0-9])|(?<![0-9]),""")
# The last two are part of "c++" and "c#".
_WITHOUT_ENDS = re.compile(r"[^\W_](?:.*[^\W_])?[+#]*")
_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
_MEASURE = re.compile(rf"({_NUMBER.pattern})([a-z]+)")
# So few letters are found almost anywhere, so they count only beside their number.
_SHORT = 2
# After a space, other letters are a word of their own, as in "tv 55 lg".
_UNIT = re.compile(r"[kmgt]b|[cdm]?l|[km]?[gwv]|[ckm]?m|hz|ah|oz|lb|mp|k")


def read_words(query: str) -> list[str]:
    """Without the punctuation around them, unless there is nothing else."""
    text = fold(query)
    words = [found[0] for part in _GAP.split(text) if (found := _WITHOUT_ENDS.search(part))]
    return (words or text.split())[:MOST_SEARCH_WORDS]


def read_terms(words: Iterable[str]) -> list[Term]:
    """A measure gives the same terms with a space before its unit as without."""
    parts: list[str] = []
    for word in words:
        if measure := _MEASURE.fullmatch(word):
            number, unit = measure.groups()
            parts += [f"{number}-{unit}"] if len(unit) <= _SHORT else [number, unit]
        elif parts and _NUMBER.fullmatch(parts[-1]) and _UNIT.fullmatch(word):
            parts[-1] += f"-{word}"
        else:
            parts.append(word)
    return [_spellings(part) for part in parts]


def holding(terms: Iterable[Term], field: str = "search_text") -> Q:
    def has(text: str) -> Q:
        return Q((f"{field}__contains", text))

    wanted = Q()
    for term in terms:
        if len(term) > 1:
            # Most texts fail this first test, and so cost no more than for one spelling.
            wanted &= has(_shared(term))
        wanted &= Q(*map(has, term), _connector=Q.OR)
    return wanted


def _spellings(word: str) -> Term:
    # Search texts have no hyphens.
    spellings = {word.replace("-", gap) for gap in ("", " ")}
    for marks, choices in (("['’]", ("'", "’", "")), ("(?<=[0-9])[.,](?=[0-9])", (".", ","))):
        spellings = {re.sub(marks, mark, each) for each in spellings for mark in choices}
    return tuple(sorted(each.strip() or word for each in spellings))


def _shared(term: Term) -> str:
    pieces = (piece for each in term for piece in re.split("[ '’.,]", each))
    return max((p for p in pieces if all(p in each for each in term)), key=len, default="")
