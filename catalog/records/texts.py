"""Which of a product's titles and descriptions is the best. No database here."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import groupby

import regex
from rapidfuzz.distance import OSA

from catalog.attributes.units import measures
from catalog.records.votes import Option
from catalog.words import fold, parts

# What sellers say of the deal, in the two languages of the pages. The rest is listed or learned.
_DEALS = (
    "free shipping|free delivery|fast shipping|fast delivery|next day delivery|best price|"
    "lowest price|special offer|hot sale|in stock|buy now|frete gr[aá]tis|"
    "envio imediato|envio r[aá]pido|entrega r[aá]pida|pronta entrega|menor pre[cç]o|"
    "melhor pre[cç]o|(?:super |mega )?promo[cç][aã]o|(?:super|mega) oferta|"
    "oferta(?=!)|imperd[ií]vel|queima de estoque|(?:com |c/ ?)?nota fiscal|sem juros|sale(?=!)"
)
_DECORATION = r"[\s\-–—|,.;:+/*!()\[\]\p{So}\ufe0f]*"
_LOUD = regex.compile(r"[!*]|[\p{So}--[°®™©]]", regex.V1)
_DAMAGED = re.compile(r"\.\.\.$|…$|\ufffd|_|Ã[\x80-\xbf]|&#?\w+;|[a-z]\([A-Z]|\w\?\w")
_CONTACT = re.compile(
    r"https?://|www\.|\w@\w+\.\w|whats ?app|(?:\(\d{2,3}\) ?|\b\d{3}-)\d{3,5}-\d{4}\b", re.I
)

# A word that several sellers use is worth the root of their share, less this.
AGREED_FROM = 0.3
# Of words that no other seller has, so many make a title more complete, and more make it longer.
MOST_OWN_WORDS = 6
LONG_TITLE = 100
# In words that all sellers agree on.
TITLE_MARGIN, FLAW, AMOUNT = 0.6, 0.8, 0.4
SHORTEST_ABBREVIATION, MOST_ALIKE = 3, 30
ENOUGH_WORDS, READ_CHARACTERS = 80, 2000


@lru_cache(maxsize=256)
def _talk(listed: tuple[str, ...]) -> tuple[regex.Pattern[str], regex.Pattern[str]]:
    """Finds sales talk anywhere, and at a title's ends."""
    phrases = "|".join([_DEALS, *map(regex.escape, sorted(listed, key=len, reverse=True))])
    one = rf"(?<![\w-])(?:{phrases})(?![\w])"
    run = rf"(?:{one}{_DECORATION})+"
    ends = rf"^{_DECORATION}{run}(?<![(\[])|(?<![(\[])[\s\-–—|,;:+/*!(\[\p{{So}}]{{1,12}}{run}$"
    return regex.compile(one, regex.I), regex.compile(ends, regex.I)


def without_sales_talk(title: str, listed: tuple[str, ...]) -> str:
    """Only at its ends, and only if a name is left. `listed` is what admins call sales talk."""
    anywhere, at_the_ends = _talk(listed)
    if not anywhere.search(title):  # the quick way for most
        return title
    rest = at_the_ends.sub("", title).strip()
    return rest if rest.count("(") == rest.count(")") and len(rest.split()) > 1 else title


def score_titles(
    titles: Sequence[Option], listed: tuple[str, ...], learned: Collection[str]
) -> None:
    """Words that other sellers have too count most. Sales talk, shouting and damage take away."""
    words = [words_of(option.text) for option in titles]
    uses = Counter(word for own in words for word in own)
    in_full = _in_full(uses)
    sellers: dict[str, set[int]] = defaultdict(set)
    for option, own in zip(titles, words, strict=True):
        for word in own:
            sellers[in_full[word]].update(offer.seller_id for offer in option.offers)
    # One seller's two titles do not agree with each other.
    count = max(len(set().union(*sellers.values())), 2)

    amounts = [word for word in sellers if not (word.isalpha() or word.isdigit())]
    amount = max(amounts, key=lambda word: (len(sellers[word]), word), default=None)

    for option, own in zip(titles, words, strict=True):
        text, score, alone = option.text, AMOUNT * (amount in own), 0
        talk = {word for phrase in _talk(listed)[0].findall(text) for word in words_of(phrase)}
        for word, times in own.items():
            agreeing = len(sellers[in_full[word]])
            alone += agreeing == 1
            if word in talk:
                worth = -FLAW
            elif agreeing > 1:
                worth = max((agreeing / count) ** 0.5 - AGREED_FROM, 0)
                worth *= min(len(word) / len(in_full[word]), 1 if word == in_full[word] else 0.8)
            elif alone > MOST_OWN_WORDS or word in learned:
                worth = -AGREED_FROM
            else:
                worth = 1 / count - AGREED_FROM * (0.5 if len(word) > 3 and word.isalpha() else 0.8)
            score += worth - (times - 1) * AGREED_FROM
        score -= max(len(text) - LONG_TITLE, 0) / 25
        flaws = len(_LOUD.findall(text)) + len(_DAMAGED.findall(text)) + _is_cut(text, uses)
        score -= FLAW * min(flaws, 3)
        if text.isupper():
            score -= FLAW + 0.2 * abs(score)
        elif text.islower():
            score -= FLAW
        option.score = score


def _is_cut(title: str, uses: Counter[str]) -> bool:
    """Tills and feeds cut a title in the middle of a word, which other titles have whole."""
    last = fold(title.rpartition(" ")[2])
    if not last.isalpha() or len(last) < 2 or uses[last] != 1:
        return False
    return any(word != last and word.startswith(last) for word in uses)


def title_to_beat(score: float) -> float:
    return score + max(TITLE_MARGIN, 0.1 * score)


def has_contact(description: str) -> bool:
    """A page that all sellers share must not send shoppers to one of them."""
    return bool(_CONTACT.search(description))


def score_descriptions(descriptions: Sequence[Option], title: str) -> None:
    """The fullest that is about the product, and not about its seller."""
    named = words_of(title).keys()
    for option in descriptions:
        text = option.text[:READ_CHARACTERS]
        words = words_of(text).keys()
        score = min(len(words - named), ENOUGH_WORDS) * (1 + 0.1 * min(option.score - 1, 5))
        score *= 0.5 + len(words & named) / max(len(named), 1)
        flaws = len(_talk(())[0].findall(text))
        option.score = score * 0.7 ** min(flaws + 2 * text.isupper() + ("!!" in text), 8)


@lru_cache(maxsize=20_000)
def words_of(text: str) -> Counter[str]:
    """An amount is one word, however it is spelled."""
    rest, amounts = fold(text), []
    for measure, found in reversed(list(measures(rest))):
        amounts.append(measure.key)
        rest = f"{rest[: found.start()]} {rest[found.end() :]}"
    return Counter([*parts(rest), *amounts])


def _in_full(uses: Counter[str]) -> dict[str, str]:
    """For each word, the commonest that it is cut from or a misspelling of, or else itself."""
    found = {word: word for word in uses}
    spelled = [word for word in uses if word.isalpha() and len(word) >= SHORTEST_ABBREVIATION]
    for _, alike in groupby(sorted(spelled), key=lambda word: word[:2]):
        words = sorted(alike, key=lambda word: (-len(word), -uses[word]))[:MOST_ALIKE]
        for word in words:
            fuller = (
                other
                for other in words
                if (
                    len(other) > len(word)
                    and other.startswith(word)
                    and not _is_slip(other, word, uses)
                )
                or _is_slip(word, other, uses)
            )
            found[word] = max(fuller, key=uses.__getitem__, default=word)
    return {word: found[found[found[word]]] for word in found}


def _is_slip(word: str, meant: str, uses: Counter[str]) -> bool:
    return len(meant) > 4 and uses[word] < uses[meant] and OSA.distance(word, meant) == 1
