"""Curators' standing answers, as the pages list them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext_lazy

from access.models import User
from catalog.models import Offer
from recall import names
from recall.answers import edge_tags, pair_offers
from recall.serving.tags import Tag
from reviews.models import Decision
from reviews.selectors import hidden_from, standing_decisions

MOST_SHOWN = 200
_HIDDEN = gettext_lazy("Hidden until its second review")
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
    is_hidden: bool

    @property
    def word(self) -> str:
        return str(_HIDDEN if self.is_hidden else _WORDS[self.decision.verdict])

    @property
    def tone(self) -> str:
        if self.is_hidden:
            return "accent"
        return "bad" if self.decision.verdict in (names.BAN, names.REJECT) else "good"


def answers_on_tag(tag: Tag, reader: User) -> list[Answer]:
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
    return [Answer(d, about[d.pk], hidden) for d, hidden in _newest(about, reader)]


def answers_on_product(offer_keys: Collection[int], reader: User) -> list[Answer]:
    """Those on its likeness to other products, newest first."""
    others = {
        pk: outside.pop()
        for pk, key in _keys(names.PAIR_QUEUE)
        if len(outside := set(pair_offers(key)).difference(offer_keys)) == 1
    }
    decisions = _newest(others, reader)
    offers = Offer.objects.select_related("product").in_bulk([others[d.pk] for d, _ in decisions])
    return [
        Answer(d, offers[others[d.pk]], hidden) for d, hidden in decisions if others[d.pk] in offers
    ]


def _keys(kind: str) -> Iterable[tuple[int, str]]:
    return standing_decisions(kind).values_list("pk", "item__key")


def _newest(keys: Iterable[int], reader: User) -> list[tuple[Decision, bool]]:
    """Each with whether it is hidden from the reader."""
    decisions = Decision.objects.filter(pk__in=sorted(keys)[-MOST_SHOWN:])
    marked = decisions.annotate(is_hidden=Exists(hidden_from(reader).filter(pk=OuterRef("pk"))))
    return [(each, each.is_hidden) for each in marked.select_related("curator").order_by("-pk")]
