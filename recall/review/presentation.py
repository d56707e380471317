"""What the desk shows of an edge, a tag and a pair of products."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.urls import reverse
from django.utils.translation import ngettext

from catalog.models import Offer
from recall import names
from recall.answers import edge_tags, pair_offers
from recall.builds import NotBuilt
from recall.core.scoring.ranking import Ranker
from recall.core.tags.words import LONGEST_NAME
from recall.serving.current import curated, current_ranker
from recall.serving.shelf import Card
from recall.serving.summaries import ProductList, summaries
from recall.serving.tags import EVIDENCE_WORDS, MENTIONED_FROM, Tag, tag_with_key, tags_of_offer
from reviews.models import ReviewItem
from reviews.registry import Moot
from reviews.summaries import Subject, Summary, summarise_pairs

EDGE_EXAMPLES = 3
SHARED_EXAMPLES = 3
TAG_EXAMPLES = 7
NEIGHBOURS_SHOWN = 8
TAGS_SHOWN = 16
BRIDGES_SHOWN = 3


def present_edge(item: ReviewItem) -> dict[str, Any]:
    ranker = _ranker_for(item)
    one, other = (_live_tag(key, ranker) for key in edge_tags(item.key))
    if one.head == other.head:
        raise Moot
    evidence = sorted(one.evidence(other).items(), key=lambda found: -found[1])
    both = one.products(SHARED_EXAMPLES, also=other)
    return {
        "sides": [(tag, _examples(tag, shown=both)) for tag in (one, other)],
        "both": ProductList.of_cards(both),
        "weight": _weight(one, other),
        "evidence": [
            (EVIDENCE_WORDS[name], strength)
            for name, strength in evidence
            if strength >= MENTIONED_FROM
        ],
    }


def present_tag(item: ReviewItem) -> dict[str, Any]:
    tag = _live_tag(item.key, _ranker_for(item))
    return {
        "tag": tag,
        "examples": ProductList.of_cards(tag.products(TAG_EXAMPLES)),
        "neighbours": [neighbour.tag for neighbour in tag.neighbours(NEIGHBOURS_SHOWN)],
        "synonyms": tag.synonyms(),
        "longest_name": LONGEST_NAME,
    }


def present_pair(item: ReviewItem) -> dict[str, Any]:
    offers = pair_offers(item.key)
    products = dict(Offer.objects.filter(pk__in=offers).values_list("pk", "product"))
    found = summaries(products.values())
    if len(found) < 2:
        raise Moot
    sides = [found[products[offer]] for offer in offers]
    left, right = map(tags_of_offer, offers)
    shared = [tag for tag in left if tag in right]
    own = [[tag for tag in tags if tag not in shared] for tags in (left, right)]
    return {
        "sides": sides,
        "has_photo": any(side.photo for side in sides),
        "has_price": any(side.best for side in sides),
        "shared": shared[:TAGS_SHOWN],
        "shared_count": len(shared),
        "own_tags": [tags[: max(TAGS_SHOWN - len(shared), TAGS_SHOWN // 2)] for tags in own],
        "bridges": _bridges(*own),
    }


def _ranker_for(item: ReviewItem) -> Ranker:
    """A second review must not show what the first answer did."""
    ranker = current_ranker()
    return curated(ranker.index, without=[item.first_answer_id]) if item.first_answer_id else ranker


def _live_tag(key: str, ranker: Ranker) -> Tag:
    tag = tag_with_key(key, ranker)
    if tag is None or tag.is_banned:
        raise Moot
    return tag


def _examples(tag: Tag, *, shown: list[Card]) -> ProductList:
    """Other products than those already shown, as far as it has others."""
    cards = sorted(tag.products(EDGE_EXAMPLES + len(shown)), key=shown.__contains__)
    return ProductList.of_cards(cards[:EDGE_EXAMPLES])


def _weight(one: Tag, other: Tag) -> float:
    return float(one.ranker.network.weights[one.head.position, other.head.position])


def _bridges(left: list[Tag], right: list[Tag]) -> list[tuple[Tag, Tag]]:
    """The strongest edges from the one product's main tags to the other's."""
    pairs = [(one, other) for one in left[:TAGS_SHOWN] for other in right[:TAGS_SHOWN]]
    weighted = sorted(((_weight(*pair), pair) for pair in pairs), key=lambda each: -each[0])
    return [pair for weight, pair in weighted[:BRIDGES_SHOWN] if weight]


def summarise_products(items: Sequence[ReviewItem]) -> dict[int, Summary]:
    pairs = summarise_pairs({item.pk: pair_offers(item.key) for item in items})
    return {
        item: replace(pair, is_moot=len({side.url for side in pair.subjects}) < 2)
        for item, pair in pairs.items()
    }


def summarise_tags(items: Sequence[ReviewItem]) -> dict[int, Summary]:
    """Of edges or of single tags. A tag that no build has is known by its key alone."""
    keys = {
        item.pk: edge_tags(item.key) if item.kind == names.EDGE_QUEUE else (item.key,)
        for item in items
    }
    try:
        ranker = current_ranker()
    except NotBuilt:
        return {item: Summary(tuple(map(Subject, own))) for item, own in keys.items()}

    def summary(own: tuple[str, ...]) -> Summary:
        tags = {key: tag for key in own if (tag := tag_with_key(key, ranker))}
        meanings = {tag.head.position for tag in tags.values() if not tag.is_banned}
        subjects = tuple(_tag_subject(tags[key]) if key in tags else Subject(key) for key in own)
        return Summary(subjects, is_moot=len(meanings) < len(own))

    return {item: summary(own) for item, own in keys.items()}


def _tag_subject(tag: Tag) -> Subject:
    count = tag.product_count
    note = ngettext("%(count)s product", "%(count)s products", count) % {"count": count}
    return Subject(tag.name, reverse("tag", query={"key": tag.key}), note)
