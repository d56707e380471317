"""The stored automatic merges of some offers: which of them hold, and what a grouping adds."""

from collections.abc import Callable, Collection
from datetime import datetime

import numpy as np
from django.db.models import Case, F, Max, QuerySet, When
from django.utils import timezone

from catalog.models import Offer
from common.arrays import Flags, Ints, positions
from common.bulk import batches, insert_rows, update_rows
from engines.versions.models import ModelVersion
from engines.versions.selectors import versions
from jobs.locks import lock
from matcher import names
from matcher.core.clustering.partitions import in_both, part_sizes, without
from matcher.core.clustering.standing import (
    Marks,
    linked_only_by,
    with_new_merges,
    with_pair_inside,
)
from matcher.core.graph import Graph
from matcher.grouping.rules import AppliedRules
from matcher.models import Merge, OfferState
from matcher.store.offers import Offers, numbers_of
from matcher.store.pair_table import OFFERS_AT_ONCE
from reviews.history.undoing import is_in_bulk_undo
from reviews.models import UNDONE, Decision, Source

_SEEN = ("content", "vetoed", "checks")
_ROW = np.dtype(
    [("merge_at", float), *((n, np.int64) for n in ("id", "offer", "label", *_SEEN, "suspended"))]
)
_REVISIONS = np.dtype([(name, np.int64) for name in ("revision", "repricings", "scored")])
# So many undone answers count even where no model learned them: they also move scores and
# thresholds.
MANY, GOOD_PART = 10, 0.1


class StandingMerges:
    """`offers` are whole products. `undone` are those named by answers that were just undone."""

    def __init__(
        self, offers: Offers, graph: Graph, applied: AppliedRules, *, undone: Collection[int] = ()
    ) -> None:
        self._offers, self._graph, self._applied = offers, graph, applied
        rows, revisions = _read(offers.ids)
        at = positions(offers.ids, rows["offer"])
        # These rested on a `merge_at` that has been raised or cleared, or on undone answers.
        lapsed = rows["merge_at"] < applied.merge_at[at]
        self._lapsed, self._lapsed_at, self._rows = rows["id"][lapsed], at[lapsed], rows[~lapsed]
        self._marks = Marks(at[~lapsed], self._rows["label"])
        under_stricter = self._rows["merge_at"] > applied.merge_at[self._marks.offers]
        self._current = ~np.isin(self._marks.labels, self._marks.labels[under_stricter])

        self._content = revisions["revision"] - revisions["repricings"]
        self._checks = applied.check_fingerprints(revisions["revision"])
        self._unscored = (revisions["scored"] > 0) & (revisions["scored"] < revisions["revision"])
        self._whole = self._marks.clusters(offers.products)
        self._clusters = self._rejoined = without(self._whole, self._leaving())
        if undone:
            among = np.isin(offers.products, offers.products[np.isin(offers.ids, list(undone))])
            self._rejoined = self._marks.rejoined(self._clusters, among)

    def plan(self, plan_groups: Callable[..., Ints]) -> Ints:
        """The groups that `plan_groups` forms when it starts from the merges that stand."""
        stored = self._rows["checks"]
        changed = (stored != Merge.UNCHECKED) & (stored != self._checks[self._marks.offers])
        layers = [without(self._clusters, self._offers_of(changed)), self._clusters, self._rejoined]
        current = self._marks.select(self._current).clusters(self._offers.products)
        if current.max(initial=0) > self._whole.max(initial=0):
            # `merge_at` was lowered. It gives all that it would have given from the start.
            layers.append(plan_groups(standing=[in_both(each, current) for each in layers]))
        return plan_groups(standing=layers)

    def lapsed_since(self) -> dict[int, datetime]:
        """For each product with merges that have lapsed, when the first of them was made."""
        first: dict[int, datetime] = {}
        for batch in batches(self._lapsed.tolist(), OFFERS_AT_ONCE):
            rows = Merge.objects.filter(pk__among=batch).values_list("offer__product", "made_at")
            for product, made_at in rows:
                first[product] = min(made_at, first.get(product, made_at))
        return first

    def follow(self, groups: Ints) -> None:
        """Keep clusters distinct that `groups` bring into one product, so that they can part."""
        strays = np.flatnonzero(self._marks.strays(self._rejoined, groups))
        if len(strays):
            origins = in_both(self._marks.labels, self._rejoined[self._marks.offers])[strays]
            self._marks.labels[strays] = labels = _new_labels(origins)
            rows = zip(self._rows["id"][strays].tolist(), labels.tolist(), strict=True)
            update_rows(Merge, ["label"], rows)

    def record(self, groups: Ints, *, known: Ints, frozen: Flags, answer: int | None) -> None:
        """Let the merges stand that a run, or else an `answer`, makes by forming `groups`.

        `known` are the groups by answers and imports. Scores do not place the `frozen` offers.
        """
        graph, applied, marks = self._graph, self._applied, self._marks
        strong = applied.strong & ~(frozen[graph.left] & frozen[graph.right])
        if answer:
            # Until the next run, what is together without a merge may rest on an undone answer.
            strong &= self._offers.products[graph.left] != self._offers.products[graph.right]
            if not (strong & (groups[graph.left] == groups[graph.right])).any():
                return
        else:
            for batch in batches(self._lapsed[~frozen[self._lapsed_at]].tolist(), OFFERS_AT_ONCE):
                Merge.objects.filter(pk__among=batch).delete()
        clusters = with_new_merges(
            graph, applied.merge_scores, strong, clusters=self._rejoined, known=known, groups=groups
        )
        seen = np.c_[self._content, with_pair_inside(graph, clusters, applied.vetoed), self._checks]
        stored = np.column_stack([self._rows[name] for name in _SEEN])
        behind = (stored != seen[marks.offers]).any(axis=1)
        behind &= ~(frozen | self._unscored)[marks.offers]
        ids = self._rows["id"][behind].tolist()
        update_rows(Merge, _SEEN, zip(ids, *_columns(seen[marks.offers[behind]]), strict=True))

        merged, labels = part_sizes(clusters) > 1, marks.select(self._current).commonest(clusters)
        if (nameless := merged & (labels == 0)).any():
            labels[nameless] = _new_labels(clusters[nameless])
        new = merged & ~self._offers_of(marks.labels == labels[marks.offers])
        columns = (each[new].tolist() for each in (self._offers.ids, labels, applied.merge_at))
        now = timezone.now()
        insert_rows(
            Merge,
            ["offer_id", "label", "merge_at", *_SEEN, "made_at", "answer_id"],
            ((*row, now, answer) for row in zip(*columns, *_columns(seen[new]), strict=True)),
        )

    def _leaving(self) -> Flags:
        """The offers with evidence against their merge, which the scores now place anew."""
        rows, graph, applied = self._rows, self._graph, self._applied
        edited = (rows["content"] != self._content[self._marks.offers]) & (rows["vetoed"] == 0)
        variants = self._offers_of(edited) & with_pair_inside(graph, self._whole, applied.vetoed)
        suspended = self._offers_of(rows["suspended"] > 0)
        return variants | linked_only_by(graph, self._whole, applied.strong, offers=suspended)

    def _offers_of(self, rows: Flags) -> Flags:
        found = np.zeros(len(self._offers.ids), bool)
        found[self._marks.offers[rows]] = True
        return found


def forget_merges_during(decisions: Collection[int]) -> set[int]:
    """End the merges that formed during these answers, and return their offers."""
    offer_ids: set[int] = set()
    for batch in batches(decisions):
        merges = Merge.objects.filter(answer__in=batch)
        offer_ids.update(merges.values_list("offer", flat=True))
        merges.delete()
    return offer_ids


def _read(offer_ids: Ints) -> tuple[np.ndarray, np.ndarray]:
    """The offers' merges, and each offer's revisions."""
    suspended = Case(When(offer__seller__suspended_at__gt=F("made_at"), then=1), default=0)
    vetoed = Case(When(vetoed=True, then=1), default=0)
    merges = Merge.objects.order_by("offer", "pk").values_list(
        "merge_at", "pk", "offer", "label", "content", vetoed, "checks", suspended
    )
    offers = Offer.objects.order_by("pk").values_list(
        "revision", "repricings", "match_state__revision"
    )
    rows = numbers_of(merges, "offer", offer_ids, _ROW)
    return rows, numbers_of(offers, "pk", offer_ids, _REVISIONS)


def _new_labels(parts: Ints) -> Ints:
    """An unused label for each part. The caller holds `membership.LOCK`, or shares it."""
    lock("matcher.merge-labels")
    last = Merge.objects.aggregate(last=Max("label"))["last"] or 0
    return np.asarray(last + 1 + np.unique(parts, return_inverse=True)[1])


def _columns(seen: Ints) -> tuple[list[int], list[bool], list[int]]:
    return seen[:, 0].tolist(), (seen[:, 1] > 0).tolist(), seen[:, 2].tolist()


def lapse_merges_resting_on(undone: Decision) -> None:
    """Let the next run decide again about the merges that lose their support with this answer.

    Every answer moves the model a little, so one undo among many answers must unsettle nothing. A
    merge lapses when most of what its model had newly learned is undone, or a good part of the
    answers that were recent when it was made.
    """
    later = Merge.objects.filter(made_at__gt=undone.created_at).exclude(merge_at=Merge.LAPSED)
    if not (moments := list(later.values_list("made_at", flat=True).distinct())):
        return
    models = versions(names.DECISION_MODEL).exclude(activated_at=None)
    trained = models.filter(created_at__gt=undone.created_at).last()
    at = np.array([moment.timestamp() for moment in moments])
    learned = at > (trained.created_at.timestamp() if trained else np.inf)
    lapsing = learned
    if not is_in_bulk_undo(undone):
        given, gone = _count_answers(at, since=models.filter(created_at__lte=undone.created_at))
        lapsing = (learned & (2 * gone > given)) | (gone >= np.maximum(MANY, GOOD_PART * given))
    for batch in batches(moments[index] for index in np.flatnonzero(lapsing)):
        merges = later.filter(made_at__in=batch)
        OfferState.objects.filter(offer__in=merges.values("offer")).update(grouped=False)
        merges.update(merge_at=Merge.LAPSED)


def _count_answers(at: np.ndarray, *, since: QuerySet[ModelVersion]) -> tuple[np.ndarray, ...]:
    """Of the answers since the newest of these models: how many were in force at each moment, and
    how many of those have been undone. A split, an appeal or a grid is one answer.
    """
    decisions = Decision.objects.filter(item__kind=names.QUEUE).exclude(verdict=UNDONE)
    decisions = decisions.exclude(source=Source.SECOND).exclude(superseded_by__source=Source.SYSTEM)
    if model := since.first():
        decisions = decisions.filter(created_at__gte=model.created_at)
    columns = "batch", "item", "created_at", "superseded_by__created_at"
    # What was set aside and came back has a later row, with its first date.
    spans = {
        batch or (item, start): (_seconds(start), _seconds(end))
        for batch, item, start, end in decisions.order_by("pk").values_list(*columns)
    }
    starts, ends = np.array(list(spans.values())).reshape(-1, 2).T
    ended = np.searchsorted(np.sort(ends), at)
    began = (np.searchsorted(np.sort(each), at) for each in (starts, starts[ends < np.inf]))
    return tuple(count - ended for count in began)


def _seconds(moment: datetime | None) -> float:
    return moment.timestamp() if moment else np.inf
