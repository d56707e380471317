"""How the offers of one product settle a field. No database here."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from catalog.attributes.values import Value
from catalog.models import Choice, Offer

# A published value gives way to one that is this many times as good.
CLEARLY_BETTER = 1.25

Rank = Callable[[Offer], int]


@dataclass
class Option:
    """One value, in any spelling, and the offers that state it."""

    key: str
    text: str
    rank: int  # of its best source; the lowest wins
    offers: list[Offer] = field(default_factory=list)
    spellings: Counter[str] = field(default_factory=Counter)
    score: float = 0

    @property
    def sellers(self) -> list[str]:
        return list(dict.fromkeys(offer.seller.name for offer in self.offers))


@dataclass
class Field:
    name: str
    options: list[Option]  # the best first
    # None if nothing is published, or a value that a curator typed.
    winner: Option | None
    choice: Choice | None = None

    @property
    def text(self) -> str:
        if self.winner:
            return self.winner.text
        return self.choice.value if self.choice else ""

    @property
    def others(self) -> list[Option]:
        return [option for option in self.options if option is not self.winner]


def gather(stated: Iterable[tuple[Offer, Value]], rank: Rank) -> list[Option]:
    """Each scores a vote for every seller, and is spelled as most of its best sources spell it."""
    options: dict[str, Option] = {}
    voted = set()
    for offer, (key, text) in stated:
        own = rank(offer)
        if (option := options.get(key)) is None:
            option = options[key] = Option(key, text, own)
        if own < option.rank:
            option.rank, option.spellings = own, Counter()
        option.offers.append(offer)
        is_new = (key, offer.seller_id) not in voted
        voted.add((key, offer.seller_id))
        option.score += is_new
        if own == option.rank:
            option.spellings[text] += is_new
    for option in options.values():
        if len(option.spellings) > 1:
            option.text = usual_spelling(option.spellings)
    return list(options.values())


def usual_spelling(uses: Counter[str]) -> str:
    """Capitals alone, or none, are often the habit of a seller's system, and count half."""
    return max(uses, key=lambda text: uses[text] * (1 if _is_in_one_case(text) else 2.1))


def settle(
    name: str,
    options: list[Option],
    *,
    published: str | None,
    choice: Choice | None = None,
    to_beat: Callable[[float], float] = lambda score: CLEARLY_BETTER * score,
) -> Field:
    """The best option, unless it is not clearly better than the one that is published.

    `to_beat` gives what it must score more than, from the score of that one.
    """
    if len(options) > 1:
        options.sort(key=lambda option: (option.rank, -option.score))
    if choice:
        chosen = (o for o in options if choice.value in o.spellings or choice.value == o.key)
        if (winner := next(chosen, None)) and choice.value in winner.spellings:
            winner.text = choice.value
        return Field(name, options, winner, choice)
    winner = options[0] if options else None
    standing = next((option for option in options if published in option.spellings), None)
    if winner and standing and published:
        if standing.rank == winner.rank and winner.score <= to_beat(standing.score):
            winner = standing
        if winner is standing and _is_in_one_case(published) <= _is_in_one_case(standing.text):
            standing.text = published
    return Field(name, options, winner)


def _is_in_one_case(text: str) -> bool:
    return text.isupper() or text.islower()
