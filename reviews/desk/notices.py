"""What was done to what, in a line."""

from collections import Counter
from collections.abc import Sequence

from django.utils.text import Truncator
from django.utils.translation import gettext, ngettext

from reviews.history.words import tell
from reviews.models import Decision, ReviewItem
from reviews.registry import Queue, verdict_label
from reviews.summaries import Summary

LONGEST_NAME = 48


def saved(decisions: Sequence[Decision]) -> str:
    return gettext("Saved: %(answer)s") % {"answer": _answer(decisions)}


def undone(decisions: Sequence[Decision]) -> str:
    return gettext("Undone: %(answer)s") % {"answer": _answer(decisions)}


def skipped(queue: Queue, item: ReviewItem, count: int) -> str:
    text = gettext("Skipped until the rest is done: %(subject)s")
    return text % {"subject": subject_of(queue, item, count)}


def unskipped(queue: Queue, item: ReviewItem, count: int = 1) -> str:
    answer = f"{gettext('Skip')} · {subject_of(queue, item, count)}"
    return gettext("Undone: %(answer)s") % {"answer": answer}


def dropped(queue: Queue, item: ReviewItem | None) -> str:
    if item is None:
        return gettext("That answer was not saved. Undo again for the one before it.")
    text = gettext("Undone: the answer that was not saved · %(subject)s")
    return text % {"subject": subject_of(queue, item)}


def subject_of(queue: Queue, item: ReviewItem, count: int = 1) -> str:
    """`count` includes the items that went with it."""
    return _named(queue.summarise([item])[item.pk], count)


def _answer(decisions: Sequence[Decision]) -> str:
    [first] = tell(Decision.objects.filter(pk=decisions[0].pk))
    counts = Counter(decision.verdict for decision in decisions)
    answer = first.answer
    if len(counts) > 1:
        worded = (f"{verdict_label(first.queue, name)} ({n})" for name, n in counts.items())
        answer = ", ".join(worded)
    return f"{answer} · {_named(first.summary, len(decisions))}"


def _named(summary: Summary, count: int) -> str:
    texts = (Truncator(each.text).chars(LONGEST_NAME, "…") for each in summary.subjects)
    name = " ↔ ".join(f"“{text}”" for text in texts)
    if count <= 1:
        return name
    text = ngettext("%(name)s and %(count)d more", "%(name)s and %(count)d more", count - 1)
    return text % {"name": name, "count": count - 1}
