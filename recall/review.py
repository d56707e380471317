"""The three queues. An answer has no table of its own: it counts once the build is restamped."""

from collections.abc import Sequence
from typing import Any

from catalog.text import has_control_character
from jobs.errors import Refused
from recall import builds, names
from reviews.models import Decision, ReviewItem
from reviews.registry import Verdict
from reviews.summaries import Summary


class _NetworkQueue:
    lock = names.LOCK

    def apply(self, decisions: Sequence[Decision]) -> None:
        builds.restamp()

    def revert(self, decision: Decision) -> None:
        builds.restamp()


class EdgeQueue(_NetworkQueue):
    kind = names.EDGE_QUEUE
    title = "Related tags?"
    verdicts = (
        Verdict(names.CONFIRM, "Confirm", "y"),
        Verdict(names.REJECT, "Reject", "n"),
        Verdict(names.SAME, "Same meaning", "s"),
    )
    template = "recall/edge_item.html"

    def present(self, item: ReviewItem) -> dict[str, Any]:
        from recall.presentation import present_edge

        return present_edge(item)

    def summarise(self, items: Sequence[ReviewItem]) -> dict[int, Summary]:
        from recall.item_summaries import summarise_edges

        return summarise_edges(items)


class TagQueue(_NetworkQueue):
    kind = names.TAG_QUEUE
    title = "A useful tag?"
    verdicts = (
        Verdict(names.KEEP, "Keep", "y"),
        Verdict(names.BAN, "Ban", "n"),
        Verdict(names.RENAME, "Rename", "", typed="name"),
    )
    template = "recall/tag_item.html"

    def present(self, item: ReviewItem) -> dict[str, Any]:
        from recall.presentation import present_tag

        return present_tag(item)

    def summarise(self, items: Sequence[ReviewItem]) -> dict[int, Summary]:
        from recall.item_summaries import summarise_tags

        return summarise_tags(items)

    def apply(self, decisions: Sequence[Decision]) -> None:
        for decision in decisions:
            if decision.verdict == names.RENAME:
                _check_name(decision.detail.get("name"))
        super().apply(decisions)


class PairQueue(_NetworkQueue):
    kind = names.PAIR_QUEUE
    title = "Similar products?"
    verdicts = (Verdict(names.CONFIRM, "Confirm", "y"), Verdict(names.REJECT, "Reject", "n"))
    template = "recall/pair_item.html"

    def present(self, item: ReviewItem) -> dict[str, Any]:
        from recall.presentation import present_pair

        return present_pair(item)

    def summarise(self, items: Sequence[ReviewItem]) -> dict[int, Summary]:
        from recall.item_summaries import summarise_products

        return summarise_products(items)


def _check_name(name: object) -> None:
    from recall.core.words import LONGEST_NAME, name_key

    if not isinstance(name, str) or not name.strip():
        raise Refused("Type the tag’s new name.")
    if len(name) > LONGEST_NAME:
        raise Refused(f"A name may have {LONGEST_NAME} characters; this one has {len(name):,}.")
    if has_control_character(name) or not name_key(name):
        raise Refused("A name is one line, with a letter or a digit in it.")


QUEUES = (EdgeQueue(), TagQueue(), PairQueue())
