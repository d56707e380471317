"""Doubtful pairs in a few words."""

from collections.abc import Sequence
from dataclasses import replace

from matcher.review.differences import mark_differences
from reviews.models import ReviewItem
from reviews.summaries import Subject, Summary, summarise_pairs


def summarise_matches(items: Sequence[ReviewItem]) -> dict[int, Summary]:
    pairs = {item.pk: (item.payload["left"], item.payload["right"]) for item in items}
    return {
        pk: Summary((_marked(*pair.subjects), _marked(*reversed(pair.subjects))))
        for pk, pair in summarise_pairs(pairs).items()
    }


def _marked(one: Subject, other: Subject) -> Subject:
    spans = mark_differences(one.text, other.text)
    return replace(one, marked=tuple((span.text, span.differs) for span in spans))
