"""The three queues. An answer has no table of its own: it counts once the build is restamped."""

from collections.abc import Sequence
from typing import Any

from recall import builds, names
from reviews.models import Decision, ReviewItem
from reviews.registry import Verdict


class _NetworkQueue:
    lock = names.LOCK

    def present(self, item: ReviewItem) -> dict[str, Any]:
        return {}

    def apply(self, decisions: Sequence[Decision]) -> None:
        builds.restamp()

    def revert(self, decision: Decision) -> None:
        builds.restamp()


class EdgeQueue(_NetworkQueue):
    kind = names.EDGE_QUEUE
    title = "Related tags?"
    verdicts = (
        Verdict(names.CONFIRM, "Related", "c"),
        Verdict(names.REJECT, "Not related", "x"),
        Verdict(names.SAME, "Same meaning", "s"),
    )
    template = "recall/edge_item.html"


class TagQueue(_NetworkQueue):
    kind = names.TAG_QUEUE
    title = "A useful tag?"
    verdicts = (
        Verdict(names.KEEP, "Keep", "c"),
        Verdict(names.BAN, "Ban", "x"),
        Verdict(names.RENAME, "Rename", ""),
    )
    template = "recall/tag_item.html"


class PairQueue(_NetworkQueue):
    kind = names.PAIR_QUEUE
    title = "Similar products?"
    verdicts = (Verdict(names.CONFIRM, "Similar", "c"), Verdict(names.REJECT, "Not similar", "x"))
    template = "recall/pair_item.html"


QUEUES = (EdgeQueue(), TagQueue(), PairQueue())
