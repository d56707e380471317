"""Curators' standing answers, as the pages list them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.utils.translation import gettext_lazy

from catalog.models import Offer
from recall import names
from recall.answers import edge_tags, pair_offers
from recall.tags import Tag
from reviews.models import Decision
from reviews.selectors import standing_decisions

MOST_SHOWN = 200
_WORDS = {
    names.KEEP: gettext_lazy("Kept"),
    names.BAN: gettext_lazy("Banned"),
    names.RENAME: gettext_lazy("Renamed"),
    names.CONFIRM: gettext_lazy("Confirmed"),
    names.REJECT: gettext_lazy("Rejected"),
    names.SAME: gettext_lazy("Same meaning"),
}


class Answer(NamedTuple):
    decision: Decision
    # One tag or two, or the other product's offer.
    about: list[Tag] | Offer

    @property
    def word(self) -> str:
        return str(_WORDS[self.decision.verdict])

    @property
    def is_against(self) -> bool:
        return self.decision.verdict in (names.BAN, names.REJECT)


def answers_on_tag(tag: Tag) -> list[Answer]:
    """Those on the tag, its synonyms and their edges, newest first."""
    find = tag.ranker.index.vocabulary.find_key
    own = {tag.position, *(synonym.position for synonym in tag.synonyms())}
    subjects = {
        **{pk: [find(key)] for pk, key in _keys(names.TAG_QUEUE)},
        **{pk: [*map(find, edge_tags(key))] for pk, key in _keys(names.EDGE_QUEUE)},
    }
    about = {
        pk: [Tag(tag.ranker, each) for each in positions if each is not None]
        for pk, positions in subjects.items()
        if None not in positions and own.intersection(positions)
    }
    return [Answer(decision, about[decision.pk]) for decision in _newest(about)]


def answers_on_product(offer_keys: Collection[int]) -> list[Answer]:
    """Those on its likeness to other products, newest first."""
    others = {
        pk: outside.pop()
        for pk, key in _keys(names.PAIR_QUEUE)
        if len(outside := set(pair_offers(key)).difference(offer_keys)) == 1
    }
    decisions = _newest(others)
    offers = Offer.objects.select_related("product").in_bulk([others[d.pk] for d in decisions])
    return [Answer(d, offers[others[d.pk]]) for d in decisions if others[d.pk] in offers]


def _keys(kind: str) -> Iterable[tuple[int, str]]:
    return standing_decisions(kind).values_list("pk", "item__key")


def _newest(keys: Iterable[int]) -> list[Decision]:
    decisions = Decision.objects.filter(pk__in=sorted(keys)[-MOST_SHOWN:])
    return list(decisions.select_related("curator").order_by("-pk"))
