"""Finding tags and shoppers."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
from django.db.models import Case, Count, Max, QuerySet, When
from django.utils.translation import gettext_lazy, pgettext_lazy

from recall.answers import load_curation
from recall.core.graph.network import BANNED
from recall.core.scoring.ranking import Ranker
from recall.core.tags.words import name_key
from recall.models import MICROSECONDS, Action, Shopper, ShopperEvent
from recall.serving.summaries import ProductList

STATES = {
    "": gettext_lazy("All tags"),
    "banned": pgettext_lazy("tags", "Banned"),
    "dropped": pgettext_lazy("tags", "Dropped"),
    "renamed": pgettext_lazy("tags", "Renamed"),
    "synonyms": gettext_lazy("With synonyms"),
}


class Activity(NamedTuple):
    name: str
    events: int
    latest: datetime | None


class Act(NamedTuple):
    action: str
    at: datetime


def search_tags(ranker: Ranker, query: str, state: str) -> list[int]:
    """By part of their own name or a curator's. The one so named is first, then the commonest."""
    network, vocabulary = ranker.network, ranker.index.vocabulary
    renamed = {
        tag: name_key(name)
        for key, name in load_curation().names.items()
        if (tag := vocabulary.find_key(key)) is not None
    }
    tags = np.argsort(-vocabulary.product_counts.astype(int), kind="stable")
    heads = network.heads[tags]
    if state == "banned":
        tags = tags[heads == BANNED]
    elif state == "dropped":
        tags = tags[network.is_dropped[tags]]
    elif state == "renamed":
        tags = tags[np.isin(tags, list(renamed))]
    elif state == "synonyms":
        tags = tags[np.isin(heads, heads[(heads != tags) & (heads != BANNED)])]
    found: list[int] = tags.tolist()
    if not query:
        return found
    if not (part := name_key(query)):
        return []
    named = network.find(query)
    found = [
        tag
        for tag in found
        if tag == named or part in vocabulary.keys[tag] or part in renamed.get(tag, "")
    ]
    return sorted(found, key=lambda tag: tag != named)


def search_shoppers(query: str) -> QuerySet[Shopper]:
    """The one of exactly this name first."""
    found = Shopper.objects.filter(name__icontains=query)
    return found.order_by(Case(When(name=query, then=0), default=1), "name")


def activities(shoppers: Sequence[Shopper]) -> list[Activity]:
    events = ShopperEvent.objects.filter(shopper__in=shoppers).values_list("shopper")
    totals = events.annotate(count=Count("pk"), latest=Max("at")).order_by()
    found = {key: (count, _moment(latest)) for key, count, latest in totals}
    return [Activity(shopper.name, *found.get(shopper.pk, (0, None))) for shopper in shoppers]


def shopper_events(name: str) -> QuerySet[ShopperEvent, tuple[int, str, int]]:
    """Product, action and time, newest first."""
    events = ShopperEvent.objects.filter(shopper__name=name).order_by("-at", "-pk")
    return events.values_list("offer__product", "action", "at")


def history(events: Sequence[tuple[int, str, int]]) -> ProductList:
    return ProductList.of(
        [(key, Act(str(Action(action).label), _moment(at))) for key, action, at in events]
    )


def _moment(microseconds: int) -> datetime:
    return datetime.fromtimestamp(microseconds // MICROSECONDS, UTC)
