"""Tags, edges and pairs of products in a few words."""

from collections.abc import Sequence
from dataclasses import replace

from django.urls import reverse
from django.utils.translation import ngettext

from recall.answers import edge_tags, pair_offers
from recall.builds import NotBuilt
from recall.serving.current import current_ranker
from recall.serving.tags import Tag
from reviews.models import ReviewItem
from reviews.summaries import Subject, Summary, summarise_pairs


def summarise_edges(items: Sequence[ReviewItem]) -> dict[int, Summary]:
    return _summarise({item.pk: edge_tags(item.key) for item in items})


def summarise_tags(items: Sequence[ReviewItem]) -> dict[int, Summary]:
    return _summarise({item.pk: (item.key,) for item in items})


def summarise_products(items: Sequence[ReviewItem]) -> dict[int, Summary]:
    pairs = summarise_pairs({item.pk: pair_offers(item.key) for item in items})
    return {
        item: replace(pair, is_moot=len({side.url for side in pair.subjects}) < 2)
        for item, pair in pairs.items()
    }


def _summarise(keys: dict[int, tuple[str, ...]]) -> dict[int, Summary]:
    """A tag that no build has is known by its key alone."""
    try:
        ranker = current_ranker()
    except NotBuilt:
        return {item: Summary(tuple(map(Subject, own))) for item, own in keys.items()}

    def summary(own: tuple[str, ...]) -> Summary:
        positions = {key: ranker.index.vocabulary.find_key(key) for key in own}
        tags = {key: Tag(ranker, at) for key, at in positions.items() if at is not None}
        meanings = {tag.head.position for tag in tags.values() if not tag.is_banned}
        subjects = tuple(_tag_subject(tags[key]) if key in tags else Subject(key) for key in own)
        return Summary(subjects, is_moot=len(meanings) < len(own))

    return {item: summary(own) for item, own in keys.items()}


def _tag_subject(tag: Tag) -> Subject:
    count = tag.product_count
    note = ngettext("%(count)s product", "%(count)s products", count) % {"count": count}
    return Subject(tag.name, reverse("tag", query={"key": tag.key}), note)
