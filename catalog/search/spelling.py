"""What a query that finds nothing probably meant, by the words of the offers themselves."""

import re
from collections import Counter
from collections.abc import Sequence

from django.db.models import Q, QuerySet

from catalog.models import Offer
from catalog.search import index
from catalog.search.terms import holding, read_terms, read_words

# One letter more or less makes almost any shorter word into another.
SHORTEST, LONGEST = 4, 30
# Each can take a pass over the catalog.
MOST_TRIED = 3
TEXTS_READ = 50
_PIECE = re.compile(r"[0-9]+(?:[.,][0-9]+)?|[^\W\d_]+")


def respell(offers: QuerySet[Offer], words: Sequence[str]) -> list[str] | None:
    """Words that one of the offers holds. No digit is changed: that would be another product."""
    # A lone word is known to find nothing.
    unknown = [word for word in words if len(words) == 1 or not _is_held(offers, [word])]
    if not unknown:
        # A slip can make another word, or one that some seller has mistyped too.
        tried = sorted(words, key=len, reverse=True)[:MOST_TRIED]
        return next(filter(None, (_mended(offers, words, [word]) for word in tried)), None)
    return _mended(offers, words, unknown) if len(unknown) <= MOST_TRIED else None


def _mended(
    offers: QuerySet[Offer], words: Sequence[str], doubted: Sequence[str]
) -> list[str] | None:
    beside, meant = [word for word in words if word not in doubted], {}
    for word in doubted:
        find = _one_slip_away if word.isalpha() else _taken_apart
        if not (found := find(offers, word, beside)):
            return None
        meant[word] = found
        beside += found
    return [new for word in words for new in meant.get(word, [word])]


def _taken_apart(offers: QuerySet[Offer], word: str, beside: Sequence[str]) -> list[str]:
    """As "iphone13" or "usb/hdmi", where the offers have a space."""
    pieces = _PIECE.findall(word)
    if len(pieces) == 2 and _is_held(offers, [*beside, "-".join(pieces)]):
        return pieces
    # The pieces of a code or an id would be found all over the catalog.
    are_words = len(pieces) > 1 and all(piece.isalpha() and len(piece) > 2 for piece in pieces)
    return pieces if are_words and _is_held(offers, [*beside, *pieces]) else []


def _one_slip_away(offers: QuerySet[Offer], word: str, beside: Sequence[str]) -> list[str]:
    """The commonest such word, in the offers that hold the others."""
    if not SHORTEST <= len(word) <= LONGEST:
        return []
    # One slip leaves one of these whole, and they are far quicker to look for.
    halves = (word[: len(word) // 2], word[len(word) // 2 + 1 :])
    terms, slips = [*read_terms(beside), halves], _slips(word)

    def near(field: str) -> Q:
        return holding(terms, field) & Q((f"{field}__regex", f"(^|[^a-z])({slips})($|[^a-z])"))

    texts = index.matching(offers, near, field="search_text", most=TEXTS_READ)
    whole = re.compile(rf"(?<![^\W\d_])(?=\w)(?:{slips})(?<=\w)(?![^\W\d_])")
    counts = Counter(found for text in texts for found in set(whole.findall(text)) - {word})
    return read_words(max(sorted(counts), key=counts.__getitem__, default=""))


def _slips(word: str) -> str:
    """A pattern for the word with a letter wrong, added or left out, or two changed round."""
    cuts = [(word[:at], word[at:]) for at in range(len(word))]
    return "|".join(
        [
            *(f"{head}[^0-9]?{tail}" for head, tail in [*cuts, (word, "")]),
            *(f"{head}[^0-9]?{tail[1:]}" for head, tail in cuts),
            *(f"{head}{tail[1]}{tail[0]}{tail[2:]}" for head, tail in cuts[:-1]),
        ]
    )


def _is_held(offers: QuerySet[Offer], words: Sequence[str]) -> bool:
    terms = read_terms(words)
    return bool(index.matching(offers, lambda f: holding(terms, f), field="pk", most=1))
