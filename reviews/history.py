"""Decisions as a list shows them, in a fixed number of queries for each queue."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext

from access.models import User
from catalog.models import Category
from reviews.models import UNDONE, Decision, ReviewItem, Source
from reviews.registry import Queue, queue_for, verdict_label
from reviews.summaries import Summary

PARTS_SHOWN = 36


@dataclass(frozen=True)
class Told:
    """A decision in words. For an undo, the answer is the one that it took back."""

    decision: Decision
    queue: Queue
    summary: Summary
    answer: str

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
        return gettext("Taken back by %(name)s") % {"name": author(self.undo)}


@dataclass(frozen=True)
class Answer:
    """What was given with one press: a decision, or a batch."""

    parts: list[Told]  # the first few, beginning with those still in force
    size: int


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
    places = Category.with_retired.filter(
        pk__in={a.detail.get("category") for a in answers} - {None}
    )
    paths = dict(places.values_list("pk", "path"))
    told = []
    for decision, answer in zip(loaded, answers, strict=True):
        queue = queue_for(decision.item.kind)
        worded = _worded(queue, answer, paths)
        told.append(Told(decision, queue, summaries[decision.item_id], worded))
    return told


def answers_by(curator: User, kind: str = "") -> QuerySet[Decision]:
    """The first decision of each answer, newest first. An appeal stands for all that it led to."""
    earlier_in_batch = Decision.objects.filter(batch=OuterRef("batch"), pk__lt=OuterRef("pk"))
    given = Decision.objects.filter(~Exists(earlier_in_batch), curator=curator)
    given = given.exclude(verdict=UNDONE).exclude(source=Source.APPEAL)
    return (given.filter(item__kind=kind) if kind else given).order_by("-created_at", "-pk")


def whole_answers(firsts: Sequence[Decision]) -> list[Answer]:
    together = Q(pk__in=[first.pk for first in firsts]) | Q(
        batch__in=[first.batch for first in firsts if first.batch]
    )
    rows = Decision.objects.filter(together).order_by("pk")
    # By item, since a decision that was set aside can have been recorded anew.
    given: dict[object, dict[int, tuple[bool, int]]] = defaultdict(dict)
    for pk, batch, item, undo in rows.values_list("pk", "batch", "item", "superseded_by"):
        given[batch or pk][item] = (undo is not None, pk)
    groups = [sorted(given[first.batch or first.pk].values()) for first in firsts]
    shown = Decision.objects.filter(pk__in=[pk for each in groups for _, pk in each[:PARTS_SHOWN]])
    told = {each.decision.pk: each for each in tell(shown)}
    return [Answer([told[pk] for _, pk in each[:PARTS_SHOWN]], len(each)) for each in groups]


def _worded(queue: Queue, answer: Decision, paths: dict[int, str]) -> str:
    if hasattr(queue, "word_answer") and (own_words := queue.word_answer(answer)):
        return str(own_words)
    label = verdict_label(queue, answer.verdict)
    typed = next((each.typed for each in queue.verdicts if each.name == answer.verdict), "")
    detail = answer.detail.get(typed) or paths.get(answer.detail.get("category", 0))
    return f"{label} → {detail}" if detail else label
