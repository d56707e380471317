"""The open items of the three queues, as tables."""

from collections.abc import Callable, Iterator

from catalog.exports import ExportTable
from catalog.selectors import offer_names
from common.bulk import batches
from recall import names
from recall.answers import edge_tags, pair_offers
from recall.serving.current import current_ranker
from reviews.selectors import open_items


def edge_table(limit: int) -> ExportTable:
    keys = _open_keys(names.EDGE_QUEUE, limit)
    tags = _tag_names([tag for key in keys for tag in edge_tags(key)])
    return ("left_tag", "right_tag"), zip(tags[::2], tags[1::2], strict=True)


def tag_table(limit: int) -> ExportTable:
    return ("tag",), ((name,) for name in _tag_names(_open_keys(names.TAG_QUEUE, limit)))


def pair_table(limit: int) -> ExportTable:
    def lines() -> Iterator[tuple[str, ...]]:
        for pairs in batches(map(pair_offers, _open_keys(names.PAIR_QUEUE, limit))):
            named = offer_names({offer for pair in pairs for offer in pair})
            yield from ((*named[left], *named[right]) for left, right in pairs)

    return ("left_seller", "left_id", "right_seller", "right_id"), lines()


QUEUE_TABLES: dict[str, Callable[[int], ExportTable]] = {
    names.EDGE_QUEUE: edge_table,
    names.TAG_QUEUE: tag_table,
    names.PAIR_QUEUE: pair_table,
}


def _open_keys(kind: str, limit: int) -> list[str]:
    return list(open_items(kind).values_list("key", flat=True)[:limit])


def _tag_names(keys: list[str]) -> list[str]:
    if not keys:  # as before the first build
        return []
    network = current_ranker().network
    tags = map(network.vocabulary.find_key, keys)
    return [key if tag is None else network.label(tag) for key, tag in zip(keys, tags, strict=True)]
