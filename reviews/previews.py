"""What moving a threshold would do, in terms that all engines share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from heapq import nsmallest
from typing import Any, NamedTuple

from django.db.models import Case, Count, Q, QuerySet, When

from catalog.models import Category, Offer

EXAMPLES = 5


class Tally(NamedTuple):
    right: int = 0
    total: int = 0


class Example(NamedTuple):
    score: float
    subjects: Sequence[Any]  # one or two offers, or two tags as (key, name)


@dataclass(frozen=True)
class Change:
    count: int = 0
    examples: Sequence[Example] = ()
    # Of pairs that merge or come apart: the products that this changes, as a run counts them.
    products: int | None = None


@dataclass(frozen=True)
class Evidence:
    """How often what scores at least the threshold is right."""

    answers: Tally
    # The answers between the saved threshold and this one.
    between: Tally
    audits: Tally | None = None
    # The mean score of what nobody has answered, where scores are probabilities.
    estimate: float | None = None


@dataclass(frozen=True)
class Preview:
    changes: dict[str, Change] = field(default_factory=dict)
    # Too much would change to plan it, so decisions and other checks are left out of the counts.
    by_score_alone: bool = False
    # Earlier changes that the worker has yet to apply are counted too.
    includes_pending: bool = False
    # The published products that would change, and all of them, if the run would await approval.
    to_approve: tuple[int, int] | None = None


def offer_change(changed: Sequence[tuple[float, Sequence[int]]], *, near: float) -> Change:
    """Of scores with their offers' ids. The examples are those nearest the threshold."""
    nearest = nsmallest(EXAMPLES, changed, key=lambda each: (abs(each[0] - near), each[1]))
    return Change(len(changed), offer_examples(nearest))


def offer_examples(scored: Sequence[tuple[float, Sequence[int]]]) -> list[Example]:
    ids = [pk for _, subjects in scored for pk in subjects]
    offers = Offer.objects.select_related("seller", "product").in_bulk(ids)
    return [Example(score, [offers[pk] for pk in subjects]) for score, subjects in scored]


def tally(rows: QuerySet[Any], *, right: Q) -> Tally:
    return Tally(**rows.aggregate(right=Count("pk", filter=right), total=Count("pk")))


def between(score: str, one: float, other: float) -> Q:
    return Q(**{f"{score}__gte": min(one, other), f"{score}__lt": max(one, other)})


def count_in_bins(rows: QuerySet[Any], score: str, edges: Sequence[float]) -> list[int]:
    """The last bin includes its upper edge."""
    below = (When(**{f"{score}__lt": edge}, then=n) for n, edge in enumerate(edges[1:-1]))
    binned = rows.annotate(bin=Case(*below, default=len(edges) - 2)).order_by()
    counts = dict(binned.values_list("bin").annotate(n=Count("*")))
    return [counts.get(n, 0) for n in range(len(edges) - 1)]


def all_places() -> list[int | None]:
    return [None, *Category.objects.values_list("pk", flat=True)]


def in_places(field_name: str, places: Iterable[int | None]) -> Q:
    """None stands for having no category."""
    wanted = set(places)
    listed = Q(**{f"{field_name}__in": wanted - {None}})
    return listed | Q(**{field_name: None}) if None in wanted else listed
