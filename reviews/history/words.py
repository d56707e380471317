"""Decisions as a list shows them, in a fixed number of queries for each queue."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils.translation import gettext

from catalog.models import Category
from reviews.models import SET_ASIDE, Decision, ReviewItem, Source
from reviews.registry import Queue, queue_for, verdict_label
from reviews.summaries import Summary


@dataclass(frozen=True)
class Told:
    """A decision in words. For an undo, the answer is the one that it undid."""

    decision: Decision
    queue: Queue
    summary: Summary
    answer: str
    place: str  # the category that the answer names, if any

    @property
    def author(self) -> str:
        return author(self.decision)

    @property
    def undo(self) -> Decision | None:
        return getattr(self.decision, "superseded_by", None)

    @property
    def fate(self) -> str:
        """Why it is no longer in force; empty while it is."""
        if self.undo is None:
            return ""
        if self.undo.source == Source.SYSTEM:
            return gettext("Asked again, because its subject changed")
        if self.undo.source == Source.APPEAL:
            return gettext("Set aside by %(name)s in an appeal") % {"name": author(self.undo)}
        if SET_ASIDE in self.undo.detail:
            return gettext("Replaced by a later decision of %(name)s") % {"name": author(self.undo)}
        return gettext("Undone by %(name)s") % {"name": author(self.undo)}


def author(decision: Decision) -> str:
    if decision.curator:
        return decision.curator.get_username()
    return gettext("An imported file") if decision.source == Source.FILE else "Sortiment"


def summarise(items: Iterable[ReviewItem]) -> dict[int, Summary]:
    """Items of any queues."""
    by_kind = defaultdict(list)
    for item in items:
        by_kind[item.kind].append(item)
    return {
        pk: summary
        for kind, own in by_kind.items()
        for pk, summary in queue_for(kind).summarise(own).items()
    }


def tell(decisions: QuerySet[Decision]) -> list[Told]:
    loaded = list(
        decisions.select_related("item", "curator", "supersedes", "superseded_by__curator")
    )
    summaries = summarise(decision.item for decision in loaded)
    answers = [decision.supersedes or decision for decision in loaded]
    places = {answer.detail.get("category") for answer in answers} - {None}
    paths = dict(Category.with_retired.filter(pk__in=places).values_list("pk", "path"))
    told = []
    for decision, answer in zip(loaded, answers, strict=True):
        queue = queue_for(decision.item.kind)
        worded = _worded(queue, answer, paths)
        place = paths.get(answer.detail.get("category", 0), "")
        told.append(Told(decision, queue, summaries[decision.item_id], worded, place))
    return told


def _worded(queue: Queue, answer: Decision, paths: dict[int, str]) -> str:
    if hasattr(queue, "word_answer") and (own_words := queue.word_answer(answer)):
        return str(own_words)
    label = verdict_label(queue, answer.verdict)
    typed = next((each.typed for each in queue.verdicts if each.name == answer.verdict), "")
    detail = answer.detail.get(typed) or paths.get(answer.detail.get("category", 0))
    return f"{label} → {detail}" if detail else label
