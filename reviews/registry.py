"""The kinds of queue. Each engine registers its own at start-up."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar, runtime_checkable

from django.utils.functional import Promise

from access.models import User
from reviews.models import Decision, ReviewItem
from reviews.stamps import Stamp
from reviews.summaries import Summary

T = TypeVar("T")


@dataclass(frozen=True)
class Verdict:
    """A possible answer. The keys k (skip), u (undo) and r (retry) belong to the page.

    One without a key gets no button in the bar: the item's template offers it, with a detail.
    Details are keys of rows, except the one named by `typed`, which is a line of text.
    One that `abstains` closes the item without deciding it, and gives way to any later decision.
    In a second review, one that only says more than another `agrees_with` it.
    """

    name: str
    label: str | Promise
    key: str
    typed: str = ""
    abstains: bool = False
    agrees_with: str = ""


class Moot(Exception):
    """Nothing is left to ask about the item."""


class Queue(Protocol):
    """How one kind of item is shown, and what deciding it does.

    In `answered_once` a queue may name verdicts and details that get no second review. It may
    set `has_grid` to False or a `grid_size`, and name in `grid_tools` a template with its answers
    that have no key. `desk_tools` names one with further buttons for the desk's bar.
    With `surprising(decisions)` it may name answers that always get a second review.
    With `word_answer(decision)` it may say in a history what the verdict alone does not.
    """

    @property
    def kind(self) -> str: ...

    @property
    def title(self) -> str | Promise: ...

    @property
    def verdicts(self) -> Sequence[Verdict]: ...

    @property
    def template(self) -> str: ...

    @property
    def lock(self) -> str:
        """The named lock taken before anything else by whatever changes this queue."""

    def present(self, item: ReviewItem) -> dict[str, Any]:
        """The context of the template, for the curator to whom the item is leased.

        Under "ruled_out" it may name verdicts that make no sense for this item, and under
        "together" list the items that are on screen to be answered with it. On `Moot` the
        desk withdraws the item; on `Refused` it gives the reason, and waits.
        """

    def summarise(self, items: Sequence[ReviewItem]) -> dict[int, Summary]:
        """Each item in a few words, by its key, in a fixed number of queries."""

    def apply(self, decisions: Sequence[Decision]) -> None:
        """Carry the decisions out, in their transaction. `Refused` rolls them all back."""

    def revert(self, decision: Decision) -> None:
        """Undo what `apply` did. The decision is already superseded and its item open."""


@runtime_checkable
class HasScreens(Protocol):
    """A queue that can ask about an item and those around it at once, with an answer for each."""

    def present_screen(self, item: ReviewItem, curator: User) -> dict[str, Any] | None:
        """As `Queue.present`, with its templates under "screen" and "screen_answers".

        None to show the item alone.
        """

    def settle_screen(
        self, item: ReviewItem, curator: User, rows: Sequence[str], seen: Mapping[int, Stamp]
    ) -> list[Decision]:
        """Record the rows that still stand as one batch, the item's first. Safe to repeat."""


@runtime_checkable
class LocksInParts(Protocol):
    """A queue whose answers need not all wait for one another."""

    def lock_around(self, offer_ids: Collection[int], work: Callable[[], T]) -> T:
        """Do `work`, which answers questions about these offers, in a transaction.

        It may be rolled back and called again.
        """


# The kind of sellers' appeals. A history shows with each the decisions that it led to.
APPEALS = "appeals"

_queues: dict[str, Queue] = {}


def register(queue: Queue) -> None:
    _queues[queue.kind] = queue


def queue_for(kind: str) -> Queue:
    return _queues[kind]


def queues() -> list[Queue]:
    return list(_queues.values())


def verdict_label(queue: Queue, name: str) -> str:
    return str(next((each.label for each in queue.verdicts if each.name == name), name))
