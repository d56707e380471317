"""The three queues. An answer has no table of its own: it counts once the build is restamped."""

from collections.abc import Sequence
from typing import Any

from django.utils.formats import number_format
from django.utils.translation import gettext, gettext_lazy

from catalog.text import has_control_character
from common.errors import Refused
from recall import builds, names
from reviews.models import Decision, ReviewItem
from reviews.registry import Verdict
from reviews.summaries import Summary


class _NetworkQueue:
    lock = names.LOCK

    def summarise(self, items: Sequence[ReviewItem]) -> dict[int, Summary]:
        from recall.review.presentation import summarise_tags

        return summarise_tags(items)

    def apply(self, decisions: Sequence[Decision]) -> None:
        builds.restamp()

    def revert(self, decision: Decision) -> None:
        builds.restamp()


class EdgeQueue(_NetworkQueue):
    kind = names.EDGE_QUEUE
    title = gettext_lazy("Related tags?")
    verdicts = (
        Verdict(names.CONFIRM, gettext_lazy("Confirm"), "y"),
        Verdict(names.REJECT, gettext_lazy("Reject"), "n"),
        Verdict(names.SAME, gettext_lazy("Same meaning"), "s"),
    )
    template = "recall/edge_item.html"

    def present(self, item: ReviewItem) -> dict[str, Any]:
        from recall.review.presentation import present_edge

        return present_edge(item)


class TagQueue(_NetworkQueue):
    kind = names.TAG_QUEUE
    title = gettext_lazy("A useful tag?")
    verdicts = (
        Verdict(names.KEEP, gettext_lazy("Keep"), "y"),
        Verdict(names.BAN, gettext_lazy("Ban"), "n"),
        Verdict(names.RENAME, gettext_lazy("Rename"), "", typed="name"),
    )
    template = "recall/tag_item.html"

    def present(self, item: ReviewItem) -> dict[str, Any]:
        from recall.review.presentation import present_tag

        return present_tag(item)

    def apply(self, decisions: Sequence[Decision]) -> None:
        for decision in decisions:
            if decision.verdict == names.RENAME:
                _check_name(decision.detail.get("name"))
        super().apply(decisions)


class PairQueue(_NetworkQueue):
    kind = names.PAIR_QUEUE
    title = gettext_lazy("Similar products?")
    verdicts = (
        Verdict(names.CONFIRM, gettext_lazy("Confirm"), "y"),
        Verdict(names.REJECT, gettext_lazy("Reject"), "n"),
    )
    template = "recall/pair_item.html"
    grid_size = 8

    def present(self, item: ReviewItem) -> dict[str, Any]:
        from recall.review.presentation import present_pair

        return present_pair(item)

    def summarise(self, items: Sequence[ReviewItem]) -> dict[int, Summary]:
        from recall.review.presentation import summarise_products

        return summarise_products(items)


def _check_name(name: object) -> None:
    from recall.core.tags.words import LONGEST_NAME, name_key

    if not isinstance(name, str) or not name.strip():
        raise Refused(gettext("Type the tag’s new name."))
    if len(name) > LONGEST_NAME:
        raise Refused(
            gettext("A name may have %(most)s characters; this one has %(length)s.")
            % {"most": LONGEST_NAME, "length": number_format(len(name), force_grouping=True)}
        )
    if has_control_character(name) or not name_key(name):
        raise Refused(gettext("A name is one line, with a letter or a digit in it."))


QUEUES = (EdgeQueue(), TagQueue(), PairQueue())
