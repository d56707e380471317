"""Which of a product's titles and descriptions is the best. No database here."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import pairwise

import regex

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
_DAMAGED = re.compile(r"\.\.\.$|…$|\ufffd|_|Ã[\x80-\xbf]|&#?\w+;")
_CONTACT = re.compile(r"https?://|www\.|\w@\w+\.\w|whats ?app|\(\d\d\) ?\d{4,5}-\d{4}", re.I)

# A word that fewer of the sellers use than this takes away from a title.
AGREED_SHARE = 0.25
# Of words that no other seller has, so many make a title more complete, and more make it longer.
MOST_OWN_WORDS = 6
LONG_TITLE = 100
# In words that all sellers agree on.
TITLE_MARGIN, FLAW = 0.5, 0.8
SHORTEST_ABBREVIATION = 3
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
    words = [_words(option.text) for option in titles]
    sellers: dict[str, set[int]] = defaultdict(set)
    for option, own in zip(titles, words, strict=True):
        for word in own:
            sellers[word].update(offer.seller_id for offer in option.offers)
    count = len(set().union(*sellers.values())) or 1
    in_full = _abbreviations(sellers)
    for short, word in in_full.items():
        sellers[word] = sellers[short] = sellers[word] | sellers[short]

    for option, own in zip(titles, words, strict=True):
        text, score, alone = option.text, 0.0, 0
        talk = {word for phrase in _talk(listed)[0].findall(text) for word in _words(phrase)}
        for word, uses in own.items():
            # One seller's two titles do not agree with each other.
            worth = len(sellers[word]) / max(count, 2) - AGREED_SHARE
            alone += len(sellers[word]) == 1
            if word in talk or word in learned:
                worth = -FLAW
            elif len(sellers[word]) == 1 and alone > MOST_OWN_WORDS:
                worth = -abs(worth)
            score += worth - abs(worth) * 0.4 * (word in in_full) - (uses - 1) * AGREED_SHARE
        score -= max(len(text) - LONG_TITLE, 0) / 25
        score -= FLAW * min(len(_LOUD.findall(text)) + len(_DAMAGED.findall(text)), 3)
        if text.isupper():
            score -= FLAW + 0.2 * abs(score)
        elif text.islower():
            score -= FLAW
        option.score = score


def title_to_beat(score: float) -> float:
    return score + max(TITLE_MARGIN, 0.1 * score)


def score_descriptions(descriptions: Sequence[Option], title: str) -> None:
    """The fullest that is about the product, and not about its seller."""
    named = _words(title).keys()
    for option in descriptions:
        text = option.text[:READ_CHARACTERS]
        words = _words(text).keys()
        score = min(len(words - named), ENOUGH_WORDS) * (1 + 0.1 * min(option.score - 1, 5))
        score *= 0.5 + len(words & named) / max(len(named), 1)
        flaws = len(_talk(())[0].findall(text)) + 3 * bool(_CONTACT.search(text))
        option.score = score * 0.7 ** min(flaws + 2 * text.isupper() + ("!!" in text), 8)


@lru_cache(maxsize=20_000)
def _words(text: str) -> Counter[str]:
    return Counter(parts(fold(text)))


def _abbreviations(words: Collection[str]) -> dict[str, str]:
    """Each word that begins another, as "choc", with that one."""
    ordered = sorted(word for word in words if word.isalpha())
    return {
        short: word
        for short, word in pairwise(ordered)
        if len(short) >= SHORTEST_ABBREVIATION and word.startswith(short)
    }
